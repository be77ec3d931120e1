"""Reference script for the three-fixes lesson.

`settings.counts`, `.sizes`, `.method` and `.values` define the grid to sweep.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import (
    compute_mse,
    fit_least_squares,
    is_reliable,
    iter_with_progress,
)
from app.lessons.common.reference.polynomials import make_polynomial_features, sample_points
from app.lessons.common.reference.random_features import make_dataset

RIDGE_STRENGTHS = [0.0] + [
    float(f"{mantissa}e{exponent}") for exponent in range(-10, 2) for mantissa in (1, 3)
]

# Maps "train", "validation" and "test" to features and labels.
Splits = dict[str, tuple[np.ndarray, np.ndarray]]


def fit_gradient_descent(x: np.ndarray, y: np.ndarray, step_count: float) -> np.ndarray:
    """Return the weights after `step_count` steps of gradient descent from zero, in closed form."""
    left_vectors, singular_values, right_vectors = np.linalg.svd(x, full_matrices=False)
    # Each step removes this fraction of the remaining residual along each singular vector.
    rate = np.minimum((singular_values / singular_values.max(initial=1e-100)) ** 2, 1 - 2.0**-53)
    converged_fraction = -np.expm1(step_count * np.log1p(-rate))  # 1 - (1 - rate) ** step_count
    gains = converged_fraction / np.maximum(singular_values, 1e-100)
    return gains * (y @ left_vectors) @ right_vectors


def make_trial_datasets(settings: SimpleNamespace, example_count: int) -> list[Splits]:
    """Return each trial's splits, with `example_count` training examples."""
    if settings.model == "features":
        split_sizes = {"train": example_count, "validation": 500, "test": settings.n_test}
        return [
            {split: make_dataset(settings, seed, split, n) for split, n in split_sizes.items()}
            for seed in range(settings.seed, settings.seed + settings.trials)
        ]
    is_stratified = settings.placement == "spread"
    points = {
        "train": sample_points(settings, settings.seed, example_count, is_stratified),
        "validation": sample_points(settings, settings.seed + 1000, 60),
        "test": sample_points(settings, settings.seed + 2000, 2000),
    }
    splits = {
        split: (make_polynomial_features(inputs, max(settings.sizes), settings.basis)[:, 1:], y)
        for split, (inputs, y) in points.items()
    }
    return [splits]  # A polynomial has a single trial.


def fit_and_score(
    splits: Splits, size: int, method: str, value: float, is_polynomial: bool
) -> list[Any]:
    """Fit the first `size` features. Return each split's error, then the fit's reliability.

    `value` is the step count if `method` is "steps", and the ridge strength if it is "ridge".
    A polynomial has an intercept and is scored by RMSE. Random features are scored by MSE.
    """
    x, y = splits["train"][0][:, :size], splits["train"][1]
    x_mean, y_mean, ridge_scale = np.zeros(x.shape[1]), 0.0, 1.0
    if is_polynomial:  # Remove the intercept by projecting out the constant vector.
        x_mean, y_mean, ridge_scale = x.mean(axis=0), y.mean(), len(y) / (len(y) - 1)
        centring_basis = np.linalg.svd(np.ones((len(y), 1)))[0][:, 1:].T
        x, y = centring_basis @ x, centring_basis @ y
    if method == "steps":
        w, reliable = fit_gradient_descent(x, y, value), True
    else:
        ridge = ridge_scale * value
        w, reliable = fit_least_squares(x, y, ridge), is_reliable(x, ridge)
    errors = [
        compute_mse(features[:, :size] - x_mean, w, labels - y_mean)
        for features, labels in splits.values()
    ]
    return [*np.power(errors, 0.5 if is_polynomial else 1), reliable]


def sweep_grid(
    settings: SimpleNamespace, example_count: int, method: str, values: Sequence[float]
) -> Iterator[dict[str, Any]]:
    """Yield one CSV row of medians over trials for each pair of `settings.sizes` and `values`."""
    datasets = make_trial_datasets(settings, example_count)
    is_polynomial = settings.model == "polynomial"
    grid = list(product(settings.sizes, values))
    for size, value in iter_with_progress(grid, f"With {example_count} examples, fit"):
        scores = [fit_and_score(splits, size, method, value, is_polynomial) for splits in datasets]
        *errors, reliable = np.median(scores, axis=0)
        row = {"examples": example_count, "size": size, method: value}
        row |= {f"{split}_error": error for split, error in zip(datasets[0], errors, strict=True)}
        yield row | {"reliable": reliable >= 0.5}


def compare_fixes(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield each fix's row with the lowest validation error, preferring reliable fits."""
    large_example_count = max(
        4 * settings.sizes[0], 2 * settings.n_train, 20 if settings.model == "features" else 300
    )
    candidates = {
        "none": sweep_grid(settings, settings.n_train, "ridge", [0.0]),
        "more data": sweep_grid(settings, large_example_count, "ridge", [0.0]),
        "regularisation": sweep_grid(settings, settings.n_train, "ridge", RIDGE_STRENGTHS),
        "stopping early": sweep_grid(settings, settings.n_train, "steps", settings.values),
    }
    for fix, rows in candidates.items():
        best = min(rows, key=lambda row: (not row["reliable"], row["validation_error"]))
        steps = best.pop("steps", 0.0)
        yield {"fix": fix, "examples": 0, "size": 0, "ridge": 0.0} | best | {"steps": steps}


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield the CSV rows for `settings.fix`."""
    if settings.fix == "compare":
        yield from compare_fixes(settings)
        return
    for example_count in settings.counts:
        for row in sweep_grid(settings, example_count, settings.method, settings.values):
            if settings.fix == "data":  # This fix has no hyperparameter to validate.
                del row["validation_error"]
            yield row
