"""Effective parameters and infinite width, compared with reference values and NumPy."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

import core
from core import DescentSettings
from core.data.random_features import Trial
from core.experiments.complexity import compute_reference_errors


def test_defaults_match_reference_values():
    effective = core.effective_parameters(DescentSettings()).groupby("width").effective.median()
    expected = {10: 11.13, 30: 45.87, 60: 224.9, 90: 2658, 100: 176_510, 110: 6823, 400: 868.5}
    assert effective[list(expected)].to_dict() == pytest.approx(expected, rel=5e-4)
    limit = core.infinite_width(DescentSettings())
    assert limit.reliable.all()
    assert list(limit[["test_mse", "effective"]].median()) == pytest.approx([0.1221, 349.7], 5e-4)
    assert compute_reference_errors(DescentSettings()) == pytest.approx((0.442, 0.122), abs=5e-4)


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"ridge": 1e-3},
        {"features": "relu"},
        {"features": "gaussian"},
        {"frequency": 0.1},
        {"inputs": 2},
    ],
    ids=str,
)
def test_effective_parameters_match_the_pseudo_inverse(overrides):
    settings = DescentSettings(n_train=20, max_width=90, n_test=300, trials=1, **overrides)
    x, x_test = (
        Trial(settings).sample_dataset(*role).compute_features(0, 90).T
        for role in (("train", 20), ("test", 300))
    )
    for _, width, effective in core.effective_parameters(settings).itertuples(index=False):
        padded = np.vstack([x[:, :width], np.sqrt(20 * settings.ridge) * np.eye(width)])
        smoother_matrix = x_test[:, :width] @ np.linalg.pinv(padded)[:, :20]
        assert effective == pytest.approx(20 * np.sum(smoother_matrix**2) / 300, rel=1e-3)


def test_infinite_width_is_the_kernel_interpolant_and_the_limit_of_wide_models():
    settings = DescentSettings(
        n_train=20, max_width=20_000, n_test=200, frequency=1.5, ridge=1e-3, trials=1
    )
    trial = Trial(settings)
    (x, y), (x_test, y_test) = (
        (
            trial.sample_variable(f"{role} inputs", n, 5),
            [1, 0.05] @ trial.sample_dataset(role, n).labels,
        )
        for role, n in (("train", 20), ("test", 200))
    )
    kernel = RBFInterpolator(x, y, kernel="gaussian", epsilon=1.5 / 2**0.5, degree=-1)
    (limit,) = core.infinite_width(settings).test_mse
    assert limit == pytest.approx(np.mean((kernel(x_test) - y_test) ** 2))
    assert core.double_descent(settings).test_mse.iloc[-1] == pytest.approx(limit, rel=0.05)


BATCHED_CALLS = {
    "double_descent": lambda settings: core.double_descent(settings).test_mse,
    "effective_parameters": lambda settings: core.effective_parameters(settings).effective,
    "infinite_width": lambda settings: core.infinite_width(settings)[["test_mse", "effective"]],
    "error_parts": lambda settings: core.error_parts(settings).added,
    "regularisation": lambda settings: core.regularisation(settings).errors["test"],
    "early_stopping": lambda settings: core.early_stopping(settings).errors["test"],
    "compare_fixes": lambda settings: core.compare_fixes(settings).test_error,
    "more_data": lambda settings: core.more_data(settings).errors["test"],
    "weak": lambda settings: core.peak_switch(settings, "weak").trials,
    "exact": lambda settings: core.peak_switch(settings, "exact").trials,
}


def measure_peak_bytes(call):
    core.clear_cache()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", BATCHED_CALLS)
def test_peak_memory_excludes_a_full_test_matrix(name, monkeypatch):
    """An added test example must cost less than one float64 for each training example."""
    monkeypatch.setattr("core.solvers.scoring.BATCH_VALUE_COUNT", 100_000)
    # Run inline, because each new worker thread makes a large temporary allocation.
    monkeypatch.setattr("core.work.scheduler.MIN_QUEUED_JOB_SECONDS", np.inf)
    settings = DescentSettings(n_train=100, max_width=120, trials=1)
    small, large = (
        measure_peak_bytes(partial(BATCHED_CALLS[name], replace(settings, n_test=n_test)))
        for n_test in (2000, 10_000)
    )
    assert (large - small) / 8000 < 8 * settings.n_train


@pytest.mark.parametrize("name", BATCHED_CALLS)
def test_results_are_independent_of_the_batch_size(name, monkeypatch):
    settings = DescentSettings(n_train=20, max_width=50, n_test=301, trials=1)
    expected = np.asarray(BATCHED_CALLS[name](settings))
    core.clear_cache()
    monkeypatch.setattr("core.solvers.scoring.BATCH_VALUE_COUNT", 1000)
    assert np.asarray(BATCHED_CALLS[name](settings)) == pytest.approx(expected, rel=1e-4)
    core.clear_cache()


def test_ill_conditioned_kernel_is_flagged():
    assert not core.infinite_width(DescentSettings(inputs=1, trials=3)).reliable.any()
    with pytest.raises(ValueError, match="features must be fourier"):
        core.infinite_width(DescentSettings(features="relu"))
