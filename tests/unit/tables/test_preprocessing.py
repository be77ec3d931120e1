"""Test column selection and `prepare_table`."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from core.data.table_split import encode_inputs, split_rows
from core.tables.column_selection import find_unsuitable_columns
from tests.support.table_files import (
    CLEAN_TABLE,
    NORMAL_TABLE,
    PENGUINS_RAW_PATH,
    sample_quick_cases,
)

FAST_SETTINGS = core.TableSettings(n_train=20, max_width=40, trials=2)


def test_counter_column_is_kept_if_it_is_the_only_input_or_a_year():
    y = np.random.default_rng(0).random(30)
    assert find_unsuitable_columns(pd.DataFrame({"x": range(1, 31), "y": y})) == {}
    assert list(
        find_unsuitable_columns(pd.DataFrame({"n": range(30), "year": range(1990, 2020), "y": y}))
    ) == ["n"]


HEADERLESS_TABLE = CLEAN_TABLE.set_axis(["Column 1", "Column 2", "Column 3"], axis=1)


def test_identifier_columns_are_excluded_and_measurements_are_kept():
    rng = np.random.default_rng(0)
    shuffled, sizes = rng.permutation(24), rng.permutation(3000)[:24]
    table = CLEAN_TABLE.assign(
        pupil=1001 + shuffled, PupilID=sizes, year=1990 + shuffled, size=sizes
    )
    assert list(find_unsuitable_columns(table)) == ["pupil", "PupilID"]
    counts = {"Age": range(24), "cycle": np.arange(24) % 12, "Number of visitors": sizes}
    assert find_unsuitable_columns(CLEAN_TABLE.assign(**counts)) == {}
    assert find_unsuitable_columns(HEADERLESS_TABLE.assign(**{"Column 1": sizes})) == {}


def test_held_out_rows_do_not_affect_the_encoding():
    table = core.prepare_table(
        core.read_table(PENGUINS_RAW_PATH), "Body Mass (g)", ["Species", "Culmen Depth (mm)"]
    )
    train, test = split_rows(table, 1, 50, 2000)
    modified_x = table.x.copy()
    modified_x[test] = 99
    encoded = encode_inputs(table, train)[train]
    assert (encode_inputs(replace(table, x=modified_x), train)[train] == encoded).all()
    assert (encoded[:, -1].mean(), encoded[:, -1].std()) == approx((0, 1), abs=1e-5)
    assert not set(train) & set(test)


def test_inputs_accepts_any_iterable_of_names():
    expected = core.prepare_table(NORMAL_TABLE, "y", ["a", "b"])
    for inputs in NORMAL_TABLE.columns[:2], np.array(["a", "b"]), pd.Series(["a", "b"]), iter("ab"):
        assert core.prepare_table(NORMAL_TABLE, "y", inputs) == expected
    assert repr(expected) == "Prepared(rows=60, inputs=2)"


@pytest.mark.parametrize(
    ("names", "target", "inputs", "argument"),
    [
        ("aay", "y", ["a"], "table"),
        ("ayy", "y", ["a"], "table"),
        ("aby", "y", ["a", "a"], "inputs"),
        ("aby", "y", ["a", "y"], "inputs"),
        ("aby", "y", [["a"]], "inputs"),
        ("aby", "y", "ab", "inputs"),
        ("aby", "y", None, "inputs"),
        ("aby", ["y"], ["a"], "target"),
    ],
)
def test_invalid_argument_is_named_in_the_error(names, target, inputs, argument):
    with pytest.raises(ValueError, match=f"^{argument} "):
        core.prepare_table(NORMAL_TABLE.set_axis(list(names), axis=1), target, inputs)


@pytest.mark.parametrize("via_csv", sample_quick_cases([False, True], step=2))
@pytest.mark.parametrize("column", sample_quick_cases("ay", step=2))
@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e-99, 1e99, 1e160, 1e307])
def test_results_are_scale_invariant_within_the_magnitude_limits(scale, column, via_csv):
    def compute_errors(table):
        if via_csv:
            table = core.read_table(io.BytesIO(table.to_csv(index=False).encode()))
        descent = core.table_descent(core.prepare_table(table, "y", ["a", "b"]), FAST_SETTINGS)
        fit = core.table_polynomial(core.prepare_table(table, "y", ["a"]), FAST_SETTINGS)
        return [*descent.curves.test.median, *fit.validation_by_degree[:6] / table.y.abs().max()]

    scaled = NORMAL_TABLE.assign(**{column: NORMAL_TABLE[column] * scale})
    if 1e-100 < scale < 1e100:
        assert compute_errors(scaled) == approx(compute_errors(NORMAL_TABLE), rel=1e-6)
    else:
        with pytest.raises(ValueError, match=f"` {column} `.* too (large|small)"):
            compute_errors(scaled)
