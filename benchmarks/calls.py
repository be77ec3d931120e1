"""Time every `core` function and every page, uncached, at small, default and large sizes."""

import asyncio
import io
from functools import partial

import numpy as np
import pandas as pd

import core
from core import DescentSettings, PolynomialSettings, TableSettings
from tests.support.protocol import connect_client
from tests.support.server import run_server

from .engine import measure_seconds

DESCENT_SIZES = {
    "Small": {"n_train": 25, "max_width": 90, "n_test": 300, "trials": 5},
    "Default": {},
    "Large": {"n_train": 235, "max_width": 1100, "n_test": 3100, "trials": 7},
}
POLYNOMIAL_SIZES = {
    "Small": {"degree": 2, "n_train": 6},
    "Default": {},
    "Large": {"degree": 93, "n_train": 270},
}
MODEL_SELECTION_SIZES = {
    "Small": {"n_train": 20},
    "Default": {},
    "Large": {"data": "cars", "folds": 20},
}
NETWORK_SIZES = {"Small": {"n_train": 250, "trials": 1}, "Default": {}, "Large": {"trials": 7}}
CLASSIFICATION_SIZES = {"Small": {"n_train": 30}, "Default": {}, "Large": {"n_train": 470}}
LEAKAGE_SIZES = {"Small": {"trials": 30}, "Default": {}, "Large": {"trials": 190}}
ROW_COUNTS = {"Small": 300, "Default": 20_000, "Large": 150_000}
FIXES = ["data", "ridge", "stop", "compare"]


def make_table(row_count):
    values = np.random.default_rng(0).normal(size=(row_count, 12)).round(3)
    return pd.DataFrame(values).add_prefix("c")


def read_and_fit_table(content):
    table = core.read_table(io.BytesIO(content))
    return core.table_descent(
        core.prepare_table(table, "c0", list(table.columns[1:])), TableSettings()
    )


def make_calls(size):
    settings, polynomial_settings = (
        DescentSettings(**DESCENT_SIZES[size]),
        PolynomialSettings(**POLYNOMIAL_SIZES[size]),
    )
    rng, data, workbook = np.random.default_rng(0), make_table(ROW_COUNTS[size]), io.BytesIO()
    data.to_excel(workbook, index=False, engine="xlsxwriter")
    train, test = (
        rng.normal(size=(n, settings.max_width + 1)) for n in (settings.n_train, settings.n_test)
    )
    descent_function_names = [
        "double_descent",
        "singular_values",
        "effective_parameters",
        "infinite_width",
        "error_parts",
        "more_data",
        "regularisation",
        "early_stopping",
        "compare_fixes",
    ]
    return {
        **{name: partial(getattr(core, name), settings) for name in descent_function_names},
        **{
            f"peak_switch, {s}": partial(core.peak_switch, settings, s)
            for s in ("weak", "exact", "seen")
        },
        "spectrum": partial(core.spectrum, settings, settings.max_width),
        "prediction_slice": partial(core.prediction_slice, settings, settings.max_width),
        "theory": partial(core.theory, DescentSettings(**DESCENT_SIZES[size], features="gaussian")),
        "polynomial": lambda: core.polynomial(polynomial_settings).by_degree,
        "network": partial(core.network, core.NetworkSettings(**NETWORK_SIZES[size])),
        "classify": partial(core.classify, core.ClassifySettings(**CLASSIFICATION_SIZES[size])),
        **{
            f"leakage, {case}": partial(
                core.leakage, core.LeakageSettings(case, **LEAKAGE_SIZES[size])
            )
            for case in ("peek", "repeats")
        },
        "bias_variance": partial(core.bias_variance, polynomial_settings),
        "cross_validate": partial(
            core.cross_validate, *rng.random((2, ROW_COUNTS[size] // 10)), 15, 10
        ),
        "fit_polynomial": partial(
            core.fit_polynomial,
            *rng.random((2, polynomial_settings.n_train)),
            polynomial_settings.degree,
        ),
        "width_errors": partial(
            core.width_errors, train[:, 1:], train[:, 0], test[:, 1:], test[:, 0]
        ),
        "CSV to table_descent": partial(read_and_fit_table, data.to_csv(index=False).encode()),
        "xlsx to table_descent": partial(read_and_fit_table, workbook.getvalue()),
    }


def benchmark_core_calls():
    calls = {size: make_calls(size) for size in DESCENT_SIZES}
    for name, warm_up in calls["Small"].items():
        warm_up()
        row = {"Call": name}
        for size in DESCENT_SIZES:
            core.clear_cache()
            row[size] = f"{1000 * measure_seconds(calls[size][name]):,.0f} ms"
        yield row


def benchmark_pages():
    pages = {
        "polynomial_overfitting?others=1": POLYNOMIAL_SIZES,
        "bias_and_variance?": POLYNOMIAL_SIZES,
        **{
            f"choosing_a_model?step={step}": MODEL_SELECTION_SIZES
            for step in ("folds", "tries", "many")
        },
        **dict.fromkeys(
            ["double_descent?", "singular_values?", "singular_values?weak=1", "noise_comparison?"],
            DESCENT_SIZES,
        ),
        **{f"three_fixes?fix={fix}": DESCENT_SIZES for fix in FIXES},
        **{f"three_fixes?model=polynomial&fix={fix}": POLYNOMIAL_SIZES for fix in FIXES},
        "double_descent?view=axis": DESCENT_SIZES,
        **{
            f"classification?model={model}": CLASSIFICATION_SIZES
            for model in ("neighbours", "tree", "forest")
        },
        **{f"leakage?case={case}": LEAKAGE_SIZES for case in ("peek", "repeats", "future")},
        "neural_network?view=widen": NETWORK_SIZES,
        "your_data?table=concrete": DESCENT_SIZES,
    }

    async def measure_cold_and_cached(server, url):
        async with connect_client(server, url) as client:
            query = client.client_state.query_string
            client.client_state.query_string = f"{query}&trials=1&seed=0"
            # Warm up: import the page's modules, and skip the delay on a session's first figure.
            await client.load_page()
            client.client_state.query_string = query
            return [
                *await client.load_page(),
                min([(await client.load_page()).page for _ in range(3)]),
            ]

    with run_server() as server:
        for index, (page, sizes) in enumerate(pages.items(), 1):
            row = {"Page": page.rstrip("?")}
            for size, settings in sizes.items():
                query = "".join(f"&{name}={value}" for name, value in settings.items())
                times = asyncio.run(
                    measure_cold_and_cached(
                        server, f"{page}{query}&seed={1000 * index + 300 * len(row)}"
                    )
                )
                row[size] = " / ".join(f"{1000 * duration:,.0f}" for duration in times)
            yield row
