"""Error decomposition, peak switches, theory and the three fixes, against reference solvers."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import core
from app.lessons.three_fixes.regularisation import select_best_ridge_by_size
from core import DescentSettings, PolynomialSettings
from core.data.random_features import Trial
from core.experiments.extrema import get_point_at
from core.experiments.fixes import predict_after_steps
from tests.support import reference_solvers

SMALL_SETTINGS = DescentSettings(n_train=12, max_width=75, n_test=100, trials=1, seed=3, noise=0.4)
TRAIN, TEST = reference_solvers.make_default_dataset(3, n_test=100)


def add_label_noise(examples, count=None):
    x, clean, unit_noise = examples
    return x[:count], (clean + SMALL_SETTINGS.noise * unit_noise)[:count]


@pytest.mark.parametrize("ridge", [0, 1e-3])
def test_error_parts_sum_to_the_expected_error(ridge):
    """Noise of ±√n on one label at a time has the same mean and covariance as normal noise."""
    parts = core.error_parts(replace(SMALL_SETTINGS, ridge=ridge))
    (x, clean, _), (x_test, clean_test, _) = TRAIN, TEST
    perturbations = SMALL_SETTINGS.noise * np.sqrt(12) * np.vstack([np.eye(12), -np.eye(12)])
    for width in range(1, 76):
        fits = [
            reference_solvers.solve_least_squares(x[:12, :width], clean[:12] + e, ridge)
            for e in [0, *perturbations]
        ]
        noisy = [
            reference_solvers.compute_mse(x_test, w, clean_test + e)
            for w in fits[1:]
            for e in (-0.4, 0.4)
        ]
        total = (parts.floor + parts.clean + parts.added)[0, width - 1]
        assert total == approx(np.mean(noisy), rel=1e-8)
        assert parts.clean[0, width - 1] == approx(
            reference_solvers.compute_mse(x_test, fits[0], clean_test)
        )
    assert sum(parts.shares().values()) == approx(np.ones(75))


@pytest.mark.parametrize(("switch", "error"), [("weak", 0.52), ("exact", 0), ("seen", 0.005)])
def test_each_switch_removes_the_peak(switch, error):
    curve = core.peak_switch(DescentSettings(max_width=100), switch)
    assert get_point_at(curve, 100).value == approx(error, 0.04)


def test_weak_switch_equals_a_truncated_pseudo_inverse():
    curve, (x, y) = core.peak_switch(SMALL_SETTINGS, "weak", 0.07), add_label_noise(TRAIN, 12)
    for width, error in zip(curve.x, curve.median, strict=True):
        w = np.linalg.pinv(x[:, :width], rcond=0.07) @ y
        assert error == approx(reference_solvers.compute_mse(TEST[0], w, add_label_noise(TEST)[1]))


@pytest.mark.parametrize("trials", [100, pytest.param(400, marks=pytest.mark.slow)])
def test_gaussian_features_match_the_theory(trials):
    settings = DescentSettings(
        features="gaussian", n_train=40, max_width=120, n_test=100, trials=trials, noise=0.2
    )
    theory, test = core.theory(settings).set_index("width"), core.descent_curves(settings).test
    is_far_from_threshold = np.abs(test.x - 40) >= 10
    standard_error = test.trials.std(axis=0) / np.sqrt(trials)
    assert np.all(
        (np.abs(test.mean - theory.expected_test_mse) < 4 * standard_error)[is_far_from_threshold]
    )
    assert np.isinf(theory.expected_test_mse).to_numpy().nonzero()[0].tolist() == [38, 39, 40]
    unexplained_variance = sum(1 / j**2 for j in range(3, 121)) + 0.04
    assert theory.expected_test_mse[2] == approx(unexplained_variance * (1 + 2 / 37))

    measured = (
        core.singular_values(replace(settings, trials=trials // 10)).groupby("width").median()
    )
    measured = measured.loc[5:]  # The theoretical edges are asymptotic.
    for edge in ("smallest", "largest"):
        assert measured[edge].tolist() == approx(theory[edge][measured.index].tolist(), abs=0.95)


def test_theory_requires_gaussian_features_without_ridge():
    assert (
        core.theory(DescentSettings(features="gaussian", ridge=1e-3)).expected_test_mse.isna().all()
    )
    with pytest.raises(ValueError, match=r"^features "):
        core.theory(DescentSettings(features="relu"))


@pytest.mark.parametrize("features", ["gaussian", "relu"])
def test_datasets_are_nested_in_size(features):
    trial = Trial(DescentSettings(features=features, max_width=130, seed=5))
    small, large = (trial.sample_dataset("train", count) for count in (20, 150))
    assert large.compute_features(0, 130)[:, :20] == approx(small.compute_features(0, 130))
    assert large.labels[:, :20] == approx(small.labels)


def test_more_data_matches_separate_fits():
    for row in core.more_data(SMALL_SETTINGS, 20).summary().itertuples():
        x, y = add_label_noise(TRAIN, row.examples)
        w = reference_solvers.solve_least_squares(x[:, : row.size], y)
        assert row.test_error == approx(
            reference_solvers.compute_mse(TEST[0], w, add_label_noise(TEST)[1])
        )


def test_regularisation_matches_separate_fits_and_selects_on_validation():
    sweep, (x, y) = core.regularisation(SMALL_SETTINGS), add_label_noise(TRAIN, 12)
    table = sweep.summary()
    for row in table.itertuples():
        w = reference_solvers.solve_least_squares(x[:, : row.size], y, row.ridge)
        assert row.test_error == approx(
            reference_solvers.compute_mse(TEST[0], w, add_label_noise(TEST)[1])
        )
    selected_errors = table.loc[table.groupby("size").validation_error.idxmin()].test_error
    assert select_best_ridge_by_size(sweep).median.tolist() == selected_errors.tolist()
    assert (selected_errors.to_numpy() > table.groupby("size").test_error.min().to_numpy()).any()


def run_gradient_descent(x, y, steps):
    w, curvature = np.zeros(x.shape[1]), np.linalg.eigvalsh(2 * x.T @ x / len(x))[-1]
    for _ in range(steps):
        w -= 2 * x.T @ (x @ w - y) / len(x) / curvature
    return w


@pytest.mark.parametrize("width", [1, 5, 12, 40])
@pytest.mark.parametrize("steps", [1, 37, 5000])
def test_closed_form_matches_gradient_descent(width, steps):
    x, y = add_label_noise(TRAIN, 12)
    w = run_gradient_descent(x[:, :width], y, steps)
    row = core.early_stopping(SMALL_SETTINGS, width, steps).summary().set_index("steps").loc[steps]
    assert row.train_error == approx(reference_solvers.compute_mse(x, w, y), abs=1e-12)
    assert row.test_error == approx(
        reference_solvers.compute_mse(TEST[0], w, add_label_noise(TEST)[1])
    )


def test_polynomial_descent_fits_the_intercept_separately():
    settings = PolynomialSettings(degree=15)
    x, y = core.polynomial(settings).train
    terms = np.vander(2 * x - 1, 16, increasing=True)[:, 1:]
    terms -= terms.mean(axis=0)
    expected = y.mean() + terms @ run_gradient_descent(terms, y - y.mean(), 300)
    assert predict_after_steps(settings, 300, x) == approx(expected)


def test_early_stopping_matches_reference_values():
    errors = core.early_stopping(DescentSettings()).summary().set_index("steps").test_error
    assert errors[100] == approx(0.35, abs=0.005)
    assert errors[errors > 10].index.min() > 1e9


@pytest.mark.parametrize(
    "settings",
    [replace(SMALL_SETTINGS, trials=3), pytest.param(DescentSettings(), marks=pytest.mark.slow)],
    ids=["small", "default"],
)
def test_compare_fixes_agrees_with_each_fix(settings):
    table = core.compare_fixes(settings).set_index("fix")
    peak = get_point_at(core.descent_curves(settings).test, settings.n_train)
    assert table.test_error["none"] == approx(peak.value, 1e-3)
    if settings == DescentSettings():
        assert table.test_error["none"] == approx(15.59, 1e-3)
    more_data_curve = core.more_data(settings).curve("test", size=settings.n_train)
    assert table.test_error["more data"] == approx(more_data_curve.median[-1])
    stopping_table = core.early_stopping(settings).summary()
    best_steps = stopping_table.steps[stopping_table.validation_error.idxmin()]
    assert table.steps["stopping early"] == best_steps


def test_prediction_slice_matches_the_fitted_model():
    line, (x, y) = core.prediction_slice(SMALL_SETTINGS, 30), add_label_noise(TRAIN, 12)
    rng = np.random.default_rng(3)
    rng.uniform(size=(2100, 5))
    omega, phase = rng.standard_normal((400, 5))[:30], rng.uniform(0, 2 * np.pi, 30)
    inputs = np.column_stack([line.x, np.full((len(line.x), 4), 0.5)])
    expected = (
        np.sqrt(2)
        * np.cos(inputs @ omega.T + phase)
        @ reference_solvers.solve_least_squares(x[:, :30], y)
    )
    assert line.predictions[0] == approx(expected)
    assert line.truth == approx(np.sin(3 * line.x) + np.sin(1.5) + 0.25)
