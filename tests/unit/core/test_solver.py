"""Properties of the least-squares path solver, on seeded random problems."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from pytest import approx

import core
from core.data.cosine import compute_cosine_in_place
from tests.support import reference_solvers


def make_problem(seed, row_count, width):
    rng = np.random.default_rng(seed)
    shapes = [(row_count, width), row_count, (30, width), 30]
    return [rng.standard_normal(shape) for shape in shapes]


def solve_in_row_space(x, y, ridge):
    """Call lstsq in an orthonormal basis that spans the rows of `x`, and so the solution.

    For a wide `x`, this is much faster than appending one ridge row per column.
    """
    basis, triangle = np.linalg.qr(x.T)
    return basis @ reference_solvers.solve_least_squares(triangle.T, y, ridge)


def assert_matches_lstsq(x, y, x_test, y_test, ridge=0.0, widths=None):
    actual = core.width_errors(x, y, x_test, y_test, ridge).set_index("width")
    solve = solve_in_row_space if ridge else reference_solvers.solve_least_squares
    rows = dict(zip(actual.index, actual.to_numpy().tolist(), strict=True))
    for width in widths or rows:
        w = solve(x[:, :width], y, ridge)
        expected = [
            reference_solvers.compute_mse(x, w, y),
            reference_solvers.compute_mse(x_test, w, y_test),
            np.linalg.norm(w),
            True,
        ]
        assert rows[width] == approx(expected, rel=1e-7, abs=1e-12), width


@pytest.mark.parametrize("ridge", [0, 1e-10, 1e-3, 100])
@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9), (9, 1), (40, 12), (20, 20), (20, 21), (7, 260), (55, 170)]
)
def test_tall_square_and_wide_problems_match_lstsq(shape, ridge):
    assert_matches_lstsq(*make_problem(sum(shape), *shape), ridge)


@pytest.mark.parametrize("ridge", [0, 1e-3])
def test_duplicate_rows_give_the_pseudo_inverse_solution(ridge):
    x, y, x_test, y_test = make_problem(1, 30, 90)
    x[18:] = x[np.arange(12) % 5]
    assert_matches_lstsq(x, y, x_test, y_test, ridge)


def test_rows_duplicated_only_at_small_widths_match_lstsq():
    x, y, x_test, y_test = make_problem(2, 12, 40)
    x[8:, :25] = x[:4, :25]
    assert_matches_lstsq(x, y, x_test, y_test, widths=[*range(1, 26), *range(29, 41)])


def test_singular_narrow_models_do_not_affect_wide_models():
    x, y, x_test, y_test = make_problem(3, 15, 80)
    x[:, 3:25] = x[:, :1]
    x[:, 30] = 0
    actual = core.width_errors(x, y, x_test, y_test)
    assert actual.reliable.tolist() == [True] * 3 + [False] * 34 + [True] * 43
    assert np.isfinite(actual.test_mse).all()
    assert_matches_lstsq(x, y, x_test, y_test, widths=range(38, 81))


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_extreme_feature_scales_match_lstsq(scale):
    x, y, x_test, y_test = make_problem(4, 10, 70)
    assert_matches_lstsq(x * scale, y, x_test * scale, y_test)


def test_large_label_offset_loses_no_precision():
    x, y, x_test, y_test = make_problem(5, 30, 10)
    x[:, 0] = x_test[:, 0] = 1
    unshifted = core.width_errors(x, y, x_test, y_test)
    shifted = core.width_errors(x, y + 1e8, x_test, y_test + 1e8)
    assert shifted.test_mse.tolist() == approx(unshifted.test_mse.tolist(), rel=1e-6)


def test_zero_features_predict_zero():
    _, y, x_test, y_test = make_problem(6, 5, 60)
    actual = core.width_errors(np.zeros((5, 60)), y, x_test, y_test)
    assert actual.test_mse.tolist() == approx([np.mean(y_test**2)] * 60)


def solve_positive_definite(matrix, right_hand_side):
    """Gauss-Jordan elimination in the arithmetic of the elements. It needs no pivoting."""
    rows = np.column_stack([matrix, right_hand_side])
    for k in range(len(rows)):
        pivot_row = rows[k] / rows[k, k]
        rows = rows - np.outer(rows[:, k], pivot_row)
        rows[k] = pivot_row
    return rows[:, -1]


def compute_exact_errors(*arrays):
    """Return the training and test MSE with 80 digits, enough to use the normal equations."""
    x, y, x_test, y_test = map(np.frompyfunc(Decimal, 1, 1), arrays)
    with localcontext(prec=80):
        if x.shape[1] <= len(x):
            w = solve_positive_definite(x.T @ x, x.T @ y)
        else:
            w = x.T @ solve_positive_definite(x @ x.T, y)
        return [float(r @ r / len(r)) for r in (x @ w - y, x_test @ w - y_test)]


@pytest.mark.parametrize("seed", range(8))
def test_ill_conditioned_fits_match_exact_arithmetic_or_are_flagged(seed):
    """Smooth features in one or two inputs cover the whole range of condition numbers."""
    inputs, frequency, row_count = [(1, 3.0, 14), (2, 0.25, 22), (1, 1.5, 12), (2, 0.1, 18)][
        seed % 4
    ]
    (x, clean, noise), (x_test, y_test, _) = reference_solvers.make_default_dataset(
        seed, row_count, 12, frequency, inputs
    )
    y = clean + 0.05 * noise * (seed < 6)
    actual = core.width_errors(x[:, :120], y, x_test[:, :120], y_test).set_index("width")
    assert np.isfinite(actual.to_numpy(float)).all()
    for width in [*range(2, row_count + 6), 35, row_count + 48, row_count + 49, 120]:
        condition, row = np.linalg.cond(x[:, :width]), actual.loc[width]
        assert row.reliable or condition > 1e12
        assert not row.reliable or condition < 1e14
        if condition <= 1e10:
            train, test = compute_exact_errors(x[:, :width], y, x_test[:, :width], y_test)
            assert row.train_mse == approx(train, rel=1e-5, abs=1e-10)
            assert row.test_mse == approx(test, rel=1e-5)


def test_interpolating_training_error_is_nonzero_rounding_error():
    errors = core.double_descent(core.DescentSettings(trials=1)).query("width >= 100").train_mse
    assert errors.between(1e-40, 1e-18).all()


@pytest.mark.parametrize("ridge", [0, 1e-3])
@pytest.mark.parametrize("degree", [0, 1, 4, 7, 8, 12, 70])
def test_fit_polynomial_handles_shifted_and_duplicate_inputs(degree, ridge):
    rng = np.random.default_rng(degree)
    u = np.append(np.linspace(-1, 1, 8), [1.0, 1.0])
    y, u_new = rng.standard_normal(10), rng.uniform(-1, 1, 20)
    expected = np.polynomial.polynomial.polyval(
        u_new, reference_solvers.fit_polynomial(u, y, degree, ridge)
    )
    fit = core.fit_polynomial(2000 + 30 * u, y + 50, degree, ridge)
    assert fit.reliable
    assert fit.predict(2000 + 30 * u_new) - 50 == approx(expected, abs=1e-8)


def test_fit_polynomial_with_one_distinct_x_predicts_the_mean():
    assert core.fit_polynomial([3, 3, 3], [1, 2, 6], 4).predict([0, 3]) == approx([3, 3])


def test_fast_cosine_matches_numpy():
    turns = np.random.default_rng(0).uniform(-3, 3, (100, 2000))
    expected = np.cos(2 * np.pi * (turns - np.rint(turns)))
    assert np.abs(compute_cosine_in_place(turns, 1.0) - expected).max() < 1e-14
