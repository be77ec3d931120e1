"""Bias, variance and cross-validation, compared with published values and brute force."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.polynomial import Legendre

import core
from core import PolynomialSettings

# An Introduction to Statistical Learning, lab 5: mpg from horsepower, degrees 1 to 10.
ISLR_LOOCV_MSE = (
    "24.23151 19.24821 19.33498 19.42443 19.03321 18.97864 18.83305 18.96115 19.06863 19.49093"
)


def test_bias_and_variance_match_reference_values():
    table = core.bias_variance(PolynomialSettings()).set_index("degree").loc[[0, 1, 3, 5, 9]]
    assert list(table) == ["bias_squared", "variance", "noise", "total", "reliable"]
    bias, variance = (
        [0.6155, 0.3152, 0.007417, 2.338e-5, 9.771e-10],
        [0.004167, 0.00834, 0.02036, 0.03584, 1.693],
    )
    assert table.bias_squared.tolist() == pytest.approx(bias, rel=5e-4)
    assert table.variance.tolist() == pytest.approx(variance, rel=5e-4)


@pytest.mark.parametrize(("n_train", "degree"), [(40, 5), (6, 8)])
def test_total_error_matches_a_monte_carlo_estimate(n_train, degree):
    settings = PolynomialSettings(n_train=n_train, degree=degree, ridge=1e-3)
    x, grid = core.polynomial(settings).train[0], (np.arange(1000) + 0.5) / 1000
    labels = np.sin(2 * np.pi * x) + 0.25 * np.random.default_rng(0).normal(size=(8000, n_train))
    terms, grid_terms = (
        np.vander(2 * inputs - 1, degree + 1, increasing=True) for inputs in (x, grid)
    )
    normal_matrix = terms.T @ terms + np.diag([0] + [n_train * 1e-3] * degree)
    residuals = (grid_terms @ np.linalg.solve(normal_matrix, terms.T @ labels.T)).T - np.sin(
        2 * np.pi * grid
    )
    row = core.bias_variance(settings).iloc[degree]
    assert row.variance == pytest.approx(residuals.var(axis=0).mean(), rel=0.04)
    assert row.total == pytest.approx(np.mean(residuals**2) + 0.25**2, rel=0.02)


def test_leave_one_out_matches_islr():
    cars = core.sample_table("auto")
    table = core.cross_validate(cars.horsepower, cars.mpg, 10, len(cars))
    assert list(table) == ["degree", "mse", "standard_error", "reliable"]
    assert table.mse[1:].tolist() == pytest.approx(
        list(map(float, ISLR_LOOCV_MSE.split())), abs=1e-5
    )


@pytest.mark.parametrize("folds", [2, 7, 30])
def test_cross_validation_matches_numpy(folds):
    x, y = np.random.default_rng(1).normal(size=(2, 30)) * [[10], [1]] + [[2000], [0]]
    table = core.cross_validate(x, y, 6, folds, seed=3)
    groups = np.array_split(np.random.default_rng(3).permutation(30), folds)
    for degree, row in table.iterrows():
        squared_errors = [
            (Legendre.fit(np.delete(x, g), np.delete(y, g), degree)(x[g]) - y[g]) ** 2
            for g in groups
        ]
        standard_error = np.std([errors.mean() for errors in squared_errors], ddof=1) / np.sqrt(
            folds
        )
        assert (row.mse, row.standard_error) == pytest.approx(
            (np.hstack(squared_errors).mean(), standard_error)
        )


def predict_exactly(u, y, degree, ridge, u_new):
    """Solve the normal equations in rational arithmetic, and predict at `u_new`."""
    terms = np.array([[Fraction(a) ** k for k in range(degree + 1)] for a in [*u, u_new]])
    terms, new_terms = terms[:-1], terms[-1]
    penalty = np.diag([Fraction(0)] + [len(u) * Fraction(ridge)] * degree)
    rows = np.column_stack([terms.T @ terms + penalty, terms.T @ [Fraction(b) for b in y]])
    for k in range(degree + 1):
        pivot = rows[k] / rows[k, k]
        rows = rows - np.outer(rows[:, k], pivot)
        rows[k] = pivot
    return float(new_terms @ rows[:, -1])


@pytest.mark.parametrize("ridge", [0, 1e-9, 0.1])
@pytest.mark.parametrize("last_x", [1.5, 40])
def test_leave_one_out_is_accurate_at_high_leverage(last_x, ridge):
    x, y = np.random.default_rng(2).random((2, 14))
    x[-1], x[0] = last_x, x[1]
    u = 2 * (x - x.min()) / np.ptp(x) - 1
    predictions = [
        predict_exactly(np.delete(u, i), np.delete(y, i), 4, ridge, u[i]) for i in range(14)
    ]
    actual = core.cross_validate(x, y, 4, 14, ridge).mse[4]
    assert actual == pytest.approx(np.mean((predictions - y) ** 2), rel=1e-5)


def test_degrees_beyond_the_distinct_inputs_give_equal_errors():
    table = core.cross_validate([0, 0, 1, 1, 2, 2], [0, 1, 0, 2, 0, 3], 7, 6)
    # Each prediction is the label of the other point with the same x.
    assert table.mse[2:].tolist() == pytest.approx([(1 + 4 + 9) / 3] * 6)


@pytest.mark.parametrize(
    ("overrides", "argument_name"),
    [
        ({"folds": 6}, "folds"),
        ({"folds": 1}, "folds"),
        ({"y": [1, 2, np.nan, 4, 5]}, "y"),
        ({"x": [1], "y": [1]}, "x"),
        ({"max_degree": -1}, "max_degree"),
        ({"seed": "a"}, "seed"),
    ],
)
def test_invalid_argument_is_named_in_the_error(overrides, argument_name):
    with pytest.raises(ValueError, match=f"^{argument_name} must"):
        core.cross_validate(
            **{"x": range(5), "y": range(5), "max_degree": 2, "folds": 2} | overrides
        )
