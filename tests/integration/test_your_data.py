"""Test the Your data page on the sample tables."""

import numpy as np
import pytest
from pytest import approx

import core
from tests.support.app_driver import AppDriver


@pytest.mark.parametrize(
    ("table", "linear_error", "expected_text"),
    [
        ("penguins", None, "A straight line wins"),
        pytest.param("auto", 0.20, "The widest model wins", marks=pytest.mark.slow),
        pytest.param("concrete", 0.43, "Repeated inputs count once", marks=pytest.mark.slow),
    ],
)
def test_sample_table_shows_double_descent(table, linear_error, expected_text):
    page = AppDriver("your_data", table=table)
    assert expected_text in page.text
    assert page.result.analysis.peak.x == page.result.analysis.threshold
    assert "comes down again" in page.text
    assert "CC" in page.text
    assert linear_error is None or page.csv.straight_line[0] == approx(linear_error, abs=0.01)


def test_single_input_polynomial_uses_the_original_units():
    page = AppDriver("your_data", table="auto", columns="weight", degree=1, points=294)
    frame, train = page.get_sent_table("axes0").iloc[0], page.get_layer_table("Training points")
    assert (frame.x_title, frame.y_title, frame.x0, frame.x1) == (
        "Weight",
        "Miles per gallon",
        1613,
        5140,
    )
    residuals = np.polyval(np.polyfit(train.x, train.y, 1), train.x) - train.y
    assert float(page.metrics["Training error"]) == approx(
        np.sqrt(np.mean(residuals**2)), abs=0.005
    )
    assert (
        "the threshold moves to degree 2"
        in AppDriver("your_data", table="auto", columns="cylinders").text
    )


@pytest.mark.slow
def test_held_out_predictions_scatter_at_the_threshold_and_converge_beyond_it():
    page = AppDriver("your_data", table="auto", trials=1, n_train=100)
    assert page.text.partition("## What happened\n\n")[2].startswith("Yes, double descent happens")
    threshold_points = page.get_layer_table("Held-out rows")
    wide_points = page.set_widget("Chosen width", 400).get_layer_table("Held-out rows")
    rmse = float(page.metrics["Typical miss"].split()[0])
    assert np.sqrt(np.mean((wide_points.x - wide_points.y) ** 2)) == approx(rmse, rel=0.2)
    assert np.std(threshold_points.x - threshold_points.y) > 2 * rmse
    assert set(wide_points.x) <= set(core.sample_table("auto").mpg)
    regularised = AppDriver("your_data", table="auto", trials=2, ridge=0.1)
    assert regularised.text.partition("## What happened\n\n")[2].startswith("No, ")


@pytest.mark.slow
def test_single_input_offers_leave_one_out_and_cross_validation():
    page = AppDriver("your_data", table="auto", columns="horsepower")
    assert "Only 15 of the 392 rows are for training" in page.text
    link = next(e.proto for e in page.app.get("page_link") if "Cross-validate" in e.proto.label)
    assert link.query_string == "data=auto&predict=mpg&column=horsepower"
    errors = page.click("Train on all 392 rows").csv.validation_rmse ** 2
    assert errors[1:4].tolist() == approx([24.23151, 19.24821, 19.33498])  # James et al.

    folds = AppDriver("choosing_a_model", data="auto", predict="mpg", column="horsepower", folds=5)
    data = folds.result.data
    assert folds.csv.mse.tolist() == approx(core.cross_validate(data.x, data.y, 10, 5, seed=64).mse)
    assert (
        folds.get_sent_table("axes0").x_title[0] == "Horsepower"
        and "300 of the table's 392" in folds.text
    )
    assert "erased" in AppDriver("choosing_a_model", data="upload", predict=2, column=1).text
