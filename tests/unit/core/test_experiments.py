"""The public functions: sampling, agreement with reference solvers, and argument checks."""

import dataclasses
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from core import DescentSettings, PolynomialSettings
from core.data.random_features import Trial
from core.experiments.spread import Spread
from tests.support import reference_solvers

SMALL_SETTINGS = DescentSettings(n_train=20, max_width=60, n_test=50, trials=3, features="gaussian")
MASKED = np.ma.array([1, 2, 3], mask=[False, True, False])


@pytest.mark.parametrize("seed", range(6))
def test_smaller_settings_use_a_prefix_of_the_default_sample(seed):
    rng = np.random.default_rng(seed)
    sizes = {"n_train": int(rng.integers(5, 60)), "n_test": 150, "inputs": seed % 5 + 1}
    sizes["frequency"] = rng.uniform(2, 6)
    ridge, noise = (1e-4 if sizes["inputs"] < 3 or seed % 2 else 0), rng.uniform()
    settings = DescentSettings(**sizes, ridge=ridge, noise=noise, seed=seed, trials=1)
    (x, clean, unit_noise), (x_test, clean_test, unit_noise_test) = (
        reference_solvers.make_default_dataset(seed, **sizes)
    )
    y, y_test = clean + noise * unit_noise, clean_test + noise * unit_noise_test
    for row in core.double_descent(settings).merge(core.singular_values(settings)).itertuples():
        features = x[:, : row.width]
        w, inverse = (
            reference_solvers.solve_least_squares(features, y, ridge),
            reference_solvers.solve_least_squares(features, np.eye(len(y)), ridge),
        )
        assert row.test_mse == approx(reference_solvers.compute_mse(x_test, w, y_test), rel=1e-7)
        assert row.weight_norm == approx(np.linalg.norm(w), rel=1e-7)
        assert row.largest == approx(np.linalg.norm(features, 2))
        assert row.noise_weight_change == approx(noise**2 * np.sum(inverse**2), rel=1e-6)
        assert ridge or row.rank == np.linalg.matrix_rank(features)


@pytest.mark.parametrize("variable_name", ["train inputs", "frequencies", "test inputs"])
def test_larger_samples_extend_smaller_ones(variable_name):
    trial = Trial(DescentSettings(seed=7))
    small, large = (
        trial.sample_variable(variable_name, 2100, 7),
        trial.sample_variable(variable_name, 2500, 12),
    )
    assert (large[:2100, :7] == small).all()
    assert len(np.unique(large)) == large.size


def test_spectrum_matches_numpy_svd():
    (x, _, _), _ = reference_solvers.make_default_dataset(100)
    actual = core.spectrum(DescentSettings(), 137).trials[0]
    assert actual == approx(np.linalg.svd(x[:, :137], compute_uv=False))


def test_quartiles_match_numpy_and_reliability_needs_half_the_trials():
    values = np.random.default_rng(0).random((6, 3))
    spread = Spread(np.arange(3), values, np.arange(6)[:, None] < np.array([2, 3, 4]))
    for share in (0.25, 0.5, 0.75):
        assert spread.quantile(share) == approx(np.quantile(values, share, axis=0))
    assert spread.reliable.tolist() == [False, True, True]


def test_best_degree_is_reliable_and_ties_choose_the_lowest():
    assert core.polynomial(PolynomialSettings(noise=0, target="linear")).best_degree == 1
    result = core.polynomial(PolynomialSettings(degree=100, n_train=300))
    assert not result.reliable
    assert np.isfinite(result.by_degree.validation_rmse).all()
    assert result.by_degree.reliable[result.best_degree]


def test_sizes_beyond_the_ui_ranges_are_accepted():
    actual = core.double_descent(DescentSettings(n_train=7, max_width=4000, trials=1, noise=1.234))
    assert actual.width.tolist() == list(range(1, 4001))
    assert actual.reliable.all()


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("noise", lambda: DescentSettings(noise=float("nan"))),
        ("n_train", lambda: DescentSettings(n_train=-3)),
        ("n_train", lambda: DescentSettings(n_train=2.5)),
        ("max_width", lambda: DescentSettings(max_width=10**400)),
        ("trials", lambda: DescentSettings(trials=True)),
        ("target", lambda: DescentSettings(target=["sines"])),
        ("seed", lambda: PolynomialSettings(seed="4")),
        ("ridge", lambda: PolynomialSettings(ridge=-1)),
        ("settings", lambda: core.double_descent(PolynomialSettings())),
        ("settings", lambda: core.polynomial(None)),
        ("width", lambda: core.spectrum(DescentSettings(), 401)),
        ("train_labels", lambda: core.width_errors([[1], [2]], [1], [[1]], [1])),
        ("test_features", lambda: core.width_errors([[1]], [1], [[1, 2]], [1])),
        ("train_features", lambda: core.width_errors([[np.inf]], [1], [[1]], [1])),
        ("degree", lambda: core.fit_polynomial([1, 2], [1, 2], -1)),
        ("y", lambda: core.fit_polynomial([1, 2], ["a", "b"], 1)),
        ("x", lambda: core.fit_polynomial([1, 10**400], [1, 2], 1)),
        ("y", lambda: core.fit_polynomial([1, 2, 3], MASKED, 1)),
        ("y", lambda: core.fit_polynomial([1, 2], pd.array([1, None]), 1)),
        ("x", lambda: core.fit_polynomial([1, 2], [1, 2], 1).predict(MASKED)),
        ("train_features", lambda: core.width_errors([MASKED], [1], [[1, 2, 3]], [1])),
        ("test_features", lambda: core.width_errors([[1]], [1], MASKED[:, None], [1, 2, 3])),
        ("code", lambda: core.homework_seed(1001)),
        ("share", lambda: core.spectrum(SMALL_SETTINGS, 5).quantile(50)),
        ("share", lambda: core.spectrum(SMALL_SETTINGS, 5).quantile(-0.1)),
    ],
)
def test_invalid_argument_is_named_in_the_error(name, call):
    with pytest.raises(ValueError, match=rf"^{name} "):
        call()


def test_masked_array_without_masked_values_is_accepted():
    x = np.ma.array([1, 2, 3], mask=False)
    assert core.fit_polynomial(x, 2 * x, 1).predict(x) == approx([2, 4, 6])


def make_valid_arguments(name):
    """Return arguments for function `name`. Unlisted functions take only `SMALL_SETTINGS`."""
    x = np.random.default_rng(0).random((300, 2))
    table = core.prepare_table(pd.DataFrame(x, columns=["a", "b"]), "b", ["a"])
    table_arguments = {"table": table, "settings": core.TableSettings(trials=2)}
    return {
        "polynomial": {"settings": PolynomialSettings()},
        "network": {"settings": core.NetworkSettings(n_train=10, trials=1)},
        "classify": {"settings": core.ClassifySettings(n_train=10)},
        "leakage": {"settings": core.LeakageSettings(trials=2)},
        "infinite_width": {"settings": DescentSettings(trials=2)},
        "bias_variance": {"settings": PolynomialSettings()},
        "cross_validate": {"x": x[:, 0], "y": x[:, 1], "max_degree": 5, "folds": 10},
        "spectrum": {"settings": SMALL_SETTINGS, "width": 30},
        "prediction_slice": {"settings": SMALL_SETTINGS, "width": 30},
        "peak_switch": {"settings": SMALL_SETTINGS, "switch": "weak"},
        "fit_polynomial": {"x": x[:, 0], "y": x[:, 1], "degree": 40},
        "width_errors": dict.fromkeys(["train_features", "test_features"], x)
        | dict.fromkeys(["train_labels", "test_labels"], x[:, 0]),
        "table_descent": table_arguments,
        "table_polynomial": table_arguments,
        "sample_table": {"name": "auto"},
        "homework_seed": {"code": "s1001"},
    }.get(name, {"settings": SMALL_SETTINGS})


PUBLIC_FUNCTIONS = sorted(
    set(filter(str.islower, core.__all__)) - {"clear_cache", "read_table", "prepare_table"}
)


@pytest.mark.parametrize(
    "name", [*PUBLIC_FUNCTIONS, *filter(lambda n: n.endswith("Settings"), core.__all__)]
)
def test_every_argument_is_validated(name):
    call = getattr(core, name)
    valid_arguments = make_valid_arguments(name) if name in PUBLIC_FUNCTIONS else {}
    for argument in inspect.signature(call).parameters:
        for invalid_value in (
            object(),
            b"1",
            -1j,
            float("nan"),
            10**400,
            np.ma.masked,
            [[]] * 999,
            {1: 2},
        ):
            with pytest.raises(ValueError, match=rf"^{argument} .{{,200}}$"):
                call(**valid_arguments | {argument: invalid_value})


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow) if name == "network" else name
        for name in PUBLIC_FUNCTIONS
    ],
)
def test_results_have_short_reprs_and_can_be_pickled(name):
    arguments = pickle.loads(pickle.dumps(make_valid_arguments(name)))
    result = getattr(core, name)(**arguments)
    text = repr(result)
    assert repr(pickle.loads(pickle.dumps(result))) == text
    if dataclasses.is_dataclass(result):
        assert text.startswith(type(result).__name__)
        assert len(text) < 250
        assert "array" not in text


def test_repr_shows_shapes_and_ranges():
    spread = Spread(np.arange(1, 4), np.array([[2 / 3, 5, 1]]), np.ones((1, 3), bool))
    assert repr(spread) == "Spread(x=<3 from 1 to 3>, median=<3 from 0.6667 to 5>)"


@pytest.mark.slow
def test_core_does_not_import_streamlit():
    code = "import core, sys; print('streamlit' in sys.modules)"
    root = Path(core.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "False\n"
