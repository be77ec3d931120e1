"""Reference script for the double-descent experiment: errors at every width, and two baselines."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import compute_mse, fit_least_squares
from app.lessons.common.reference.random_features import make_dataset, sample_variable
from app.lessons.common.reference.width_errors import compute_width_rows


def compute_gaussian_kernel(rows: np.ndarray, columns: np.ndarray, frequency: float) -> np.ndarray:
    """Return the kernel of infinitely many Fourier features, of shape (len(rows), len(columns))."""
    squared_distances = np.sum((rows[:, None] - columns) ** 2, axis=2)
    return np.exp(-(frequency**2) / 2 * squared_distances)


def compute_baseline_errors(settings: SimpleNamespace, seed: int) -> tuple[float, float, bool]:
    """Return the linear and the infinite-width test MSE, and whether the latter is reliable."""
    x = sample_variable(seed, "train inputs", settings.n_train, settings.inputs)
    x_test = sample_variable(seed, "test inputs", settings.n_test, settings.inputs)
    _, y = make_dataset(settings, seed, "train", settings.n_train)
    _, y_test = make_dataset(settings, seed, "test", settings.n_test)

    coefficients = fit_least_squares(x - x.mean(axis=0), y - y.mean(), ridge=0)
    linear_mse = compute_mse(x_test - x.mean(axis=0), coefficients, y_test - y.mean())

    train_kernel = compute_gaussian_kernel(x, x, settings.frequency)
    test_kernel = compute_gaussian_kernel(x_test, x, settings.frequency)
    kernel_mse = compute_mse(test_kernel, fit_least_squares(train_kernel, y, ridge=0), y_test)
    return linear_mse, kernel_mse, np.linalg.cond(train_kernel) < 1e12


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield one CSV row for each width. Every row repeats the two baseline errors."""
    seeds = range(settings.seed, settings.seed + settings.trials)
    baselines = [compute_baseline_errors(settings, seed) for seed in seeds]
    linear_mse, kernel_mse, reliable = np.transpose(baselines)
    has_kernel_limit = settings.features == "fourier" and np.mean(reliable) >= 0.5
    for row in compute_width_rows(settings):
        yield row | {
            "straight_line": np.nan if settings.features == "gaussian" else np.median(linear_mse),
            "infinite_width": np.median(kernel_mse) if has_kernel_limit else np.nan,
        }
