"""Estimate the selection bias in the best validation error of a search over many models.

Each sample has two held-out sets of equal size. Each is the validation set once, while the other is
the test set. With one model both averages therefore cover the same errors, so any gap between them
is caused by the selection. The lesson's sealed test points are not used.
"""

import numpy as np

from core.arrays import Array, ArrayDict
from core.data.polynomial_sample import TRUE_CURVES
from core.experiments.array_api import compute_span
from core.experiments.cross_validation import make_scaled_powers

from .dataset import MAX_DEGREE, ChoosingSettings, make_dataset

SAMPLE_COUNT = 100
RIDGE_STRENGTHS = np.logspace(-10, -0.5, 20)
MODEL_COUNT = len(RIDGE_STRENGTHS) * MAX_DEGREE


def _make_samples(
    settings: ChoosingSettings, point_count: int, rng: np.random.Generator
) -> list[Array]:
    """Return features (samples, points, MAX_DEGREE), without the constant, and their labels."""
    if settings.data == "cars":
        cars = make_dataset(settings)
        rows = np.array([rng.permutation(len(cars.x))[:point_count] for _ in range(SAMPLE_COUNT)])
        x, y, span = cars.x[rows], cars.y[rows], compute_span(cars.x)
    else:
        x, span = rng.random((SAMPLE_COUNT, point_count)), (0.0, 1.0)
        y = TRUE_CURVES[settings.target](x) + settings.noise * rng.standard_normal(x.shape)
    return [make_scaled_powers(x.ravel(), MAX_DEGREE, span)[1:].T.reshape(*x.shape, -1), y]


def _compute_residuals(features: Array, y: Array, train_count: int) -> Array:
    """Fit every model to the first `train_count` points, and return the residuals of the rest.

    `features` has shape (samples, points, MAX_DEGREE), `y` (samples, points), and the result
    (samples, MODEL_COUNT, points - train_count). The fits are many and small, so each NumPy call is
    batched over all samples.
    """
    features, y = (
        array - array[:, :train_count].mean(axis=1, keepdims=True) for array in (features, y)
    )
    residuals = []
    for degree in range(1, MAX_DEGREE + 1):
        left_vectors, singular_values, right_vectors = np.linalg.svd(
            features[:, :train_count, :degree], full_matrices=False
        )
        gains = singular_values[:, None] / (
            singular_values[:, None] ** 2 + train_count * RIDGE_STRENGTHS[:, None]
        )
        weights = (gains * (y[:, None, :train_count] @ left_vectors)) @ right_vectors
        residuals.append(weights @ features[:, train_count:, :degree].mT - y[:, None, train_count:])
    return np.concatenate(residuals, axis=1)


def compute_search_errors(settings: ChoosingSettings, _table: None) -> ArrayDict:
    """Return the mean validation and test MSE of the best model so far, in shape (MODEL_COUNT,)."""
    rng, held_out_count = np.random.default_rng([settings.seed, 1]), settings.n_train // 4
    features, y = _make_samples(settings, settings.n_train + held_out_count, rng)
    squared_residuals = _compute_residuals(features, y, settings.n_train - held_out_count) ** 2
    errors = squared_residuals.reshape(SAMPLE_COUNT, MODEL_COUNT, 2, held_out_count).mean(axis=3)
    shuffled_errors = np.array([rng.permutation(model_errors) for model_errors in errors])
    is_best_so_far = shuffled_errors == np.minimum.accumulate(shuffled_errors, axis=1)
    winner_indices = np.maximum.accumulate(is_best_so_far * np.arange(MODEL_COUNT)[:, None], axis=1)
    # Use the geometric mean, because a few outliers would dominate the arithmetic mean.
    return {
        name: np.exp(
            np.log(np.take_along_axis(model_errors, winner_indices, 1) + 1e-300).mean(axis=(0, 2))
        )
        for name, model_errors in (
            ("validation_mse", shuffled_errors),
            ("test_mse", shuffled_errors[..., ::-1]),
        )
    }
