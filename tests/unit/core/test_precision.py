"""Scoring the test set in float32 keeps five significant digits."""

from dataclasses import replace

import numpy as np
import pytest

import core
from core.data.random_features import Trial
from core.solvers.least_squares_path import fit_least_squares_path
from core.solvers.mixed_precision import compute_residual_grams_mixed_precision
from core.solvers.scoring import compute_residual_grams, evaluate_at_noise

SETTING_VALUES = {
    "n_train": [5, 10, 30, 60, 100, 150],
    "max_width": [100, 400, 700],
    "frequency": [0.3, 0.5, 0.7, 1, 1.5, 3, 10, 100],
    "inputs": [1, 2, 3, 4, 5, 8, 20],
    "ridge": [0, 0, 0, 1e-8, 1e-5, 1e-3, 1],
    "n_test": [1000, 2000, 5000],
    "target": ["sines", "linear", "step", "bump"],
    "features": ["fourier", "fourier", "relu", "gaussian"],
}


def compute_max_relative_error(seed):
    """Compare with float64, which other tests compare with exact arithmetic."""
    rng = np.random.default_rng(seed)
    overrides = {name: values[rng.integers(len(values))] for name, values in SETTING_VALUES.items()}
    settings = core.DescentSettings(**overrides, seed=seed)
    train, test = (
        Trial(settings).sample_dataset(role, getattr(settings, f"n_{role}"))
        for role in ("train", "test")
    )
    fits = fit_least_squares_path(
        train.compute_features(0, settings.max_width), train.labels, settings.ridge
    )
    mixed_precision, double_precision = (
        compute_residual_grams_mixed_precision(fits, test),
        compute_residual_grams(fits, replace(test, float32_features=None)),
    )
    if (mixed_precision == double_precision).all():
        return 0
    worst_case_noise = np.abs(double_precision[:, 0, 1] / double_precision[:, 1, 1])
    noises = 0, 0.05, 0.3, 1, 100, worst_case_noise
    return max(
        np.abs(
            evaluate_at_noise(mixed_precision, n) / evaluate_at_noise(double_precision, n) - 1
        ).max()
        for n in noises
    )


@pytest.mark.parametrize("count", [10, pytest.param(400, marks=pytest.mark.slow)])
def test_relative_error_is_below_1e_5_for_random_settings(count):
    relative_errors = np.array([compute_max_relative_error(seed) for seed in range(count)])
    assert relative_errors.max() < 1e-5
    # Enough of the cases must use float32 for the check above to be meaningful.
    assert (relative_errors > 0).mean() > 0.4
