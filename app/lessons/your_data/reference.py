"""Fit polynomials or random Fourier features to a table.

Each item of `settings.rows` is a target followed by its inputs.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import (
    compute_mse,
    fit_least_squares,
    is_reliable,
    iter_trial_seeds,
    iter_with_progress,
)
from app.lessons.common.reference.polynomials import fit_with_intercept, make_polynomial_features
from app.lessons.common.reference.width_errors import summarise_by_width


def make_splits(
    settings: SimpleNamespace, seed: int, requested_train_count: int | None, max_test_count: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return (train_indices, test_indices) for one random split, or for leave-one-out.

    Leave-one-out is used if `requested_train_count` is None or there are fewer than 20 rows.
    """
    order = np.random.default_rng(seed).permutation(len(settings.rows))
    if requested_train_count is None or len(order) < 20:
        return [(order[order != index], np.array([index])) for index in order]
    train_count = min(requested_train_count, 3 * len(order) // 4)
    return [(order[:train_count], order[train_count:][::-1][:max_test_count])]


def merge_duplicate_rows(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the first index, the mean label and the count of each distinct row of `x`."""
    _, first_indices, group_indices, counts = np.unique(
        x, return_index=True, return_inverse=True, return_counts=True, axis=0
    )
    return first_indices, np.bincount(group_indices.ravel(), y) / counts, counts


def encode_inputs(
    settings: SimpleNamespace, x: np.ndarray, train_indices: np.ndarray
) -> np.ndarray:
    """Standardise numeric inputs, and one-hot encode the 20 commonest categories of the others.

    `x` has shape (rows, inputs). Statistics come from the rows at `train_indices` only.
    """
    columns = []
    for values, is_categorical in zip(x.T, settings.categorical, strict=True):
        train_values = values[train_indices]
        if is_categorical:
            codes, counts = np.unique(train_values, return_counts=True)
            commonest_codes = codes[np.argsort(-counts, kind="stable")[:20]]
            columns += [values == code for code in np.sort(commonest_codes)]
        else:
            scale = train_values.std() if np.ptp(train_values) else np.inf
            columns.append((values - train_values.mean()) / scale)
    return np.column_stack(columns).astype(float).clip(-1e4, 1e4).round(5)


def make_fourier_features(settings: SimpleNamespace, seed: int, x: np.ndarray) -> np.ndarray:
    """Return smooth waves, each with a faint, very fast ripple that tells close rows apart."""
    rng = np.random.default_rng([seed, 1])
    normal_samples = rng.standard_normal((settings.max_width, 2, x.shape[1] + 1))
    projections = np.einsum("ri,wki->krw", x, normal_samples[..., :-1])
    phases = 100 * normal_samples[..., -1].T
    frequency = settings.frequency / np.sqrt(len(settings.categorical))
    smooth = np.cos(frequency * projections[0] + phases[0])
    ripple = np.cos(1e5 * projections[1] + phases[1])
    return np.sqrt(2) * (smooth + 0.3 * settings.ripple * ripple)


def evaluate_split(
    settings: SimpleNamespace, seed: int, train_indices: np.ndarray, test_indices: np.ndarray
) -> tuple[list[list[float]], float]:
    """Return [train MSE, test MSE, weight norm, reliable] by width, and a linear fit's test MSE."""
    data = np.array(settings.rows)
    x = encode_inputs(settings, data[:, 1:], train_indices)
    y = (data[:, 0] - data[train_indices, 0].mean()) / data[:, 0].std()
    features = make_fourier_features(settings, seed, x)
    first_indices, mean_labels, counts = merge_duplicate_rows(x[train_indices], y[train_indices])
    weighted_features = features[train_indices[first_indices]] * np.sqrt(counts)[:, None]
    ridge = settings.ridge * len(train_indices) / len(first_indices)
    results = []
    for width in range(1, settings.max_width + 1):
        design_matrix = weighted_features[:, :width]
        w = fit_least_squares(design_matrix, mean_labels * np.sqrt(counts), ridge)
        train_mse = compute_mse(features[train_indices], w, y[train_indices])
        test_mse = compute_mse(features[test_indices], w, y[test_indices])
        weight_norm = float(np.linalg.norm(w))
        results.append([train_mse, test_mse, weight_norm, is_reliable(design_matrix, ridge)])
    x -= x[train_indices].mean(axis=0)
    linear_weights = np.linalg.lstsq(x[train_indices], y[train_indices], rcond=1e-5)[0]
    return results, compute_mse(x[test_indices], linear_weights, y[test_indices])


def run_table_trial(settings: SimpleNamespace, seed: int) -> tuple[np.ndarray, float]:
    """Return the results of `evaluate_split`, averaged over the splits for `seed`."""
    splits = make_splits(settings, seed, settings.n_train, max_test_count=2000)
    split_results = (evaluate_split(settings, seed, *split) for split in splits)
    results, linear_errors = zip(*split_results, strict=True)
    train_mse, test_mse, weight_norm, reliable = np.transpose(results)
    rms_weight_norm = np.sqrt(np.mean(weight_norm**2, axis=1))
    columns = [train_mse.mean(axis=1), test_mse.mean(axis=1), rms_weight_norm, reliable.all(axis=1)]
    return np.column_stack(columns), np.mean(linear_errors)


def compute_table_polynomial_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield one CSV row for each polynomial degree, for a table with one numeric input."""
    y, x = np.array(settings.rows).T
    train_count = None if settings.every_row else settings.points
    splits = make_splits(settings, settings.seed, train_count, max_test_count=400)
    if settings.latest:
        order = np.random.default_rng(settings.seed).permutation(len(y))
        is_earlier = ((x < np.sort(x)[3 * len(x) // 4]) | (x == x.min()))[order]
        splits = [(order[is_earlier][: settings.points], order[~is_earlier][:400])]
    fit_indices = splits[0][0] if len(splits) == 1 else np.arange(len(y))
    x_train = x[fit_indices]
    scaled_x = (x - (x_train.max() + x_train.min()) / 2) / (np.ptp(x_train) / 2 or 1)

    def evaluate_fit(
        powers: np.ndarray, train_indices: np.ndarray, test_indices: np.ndarray
    ) -> tuple[float, bool]:
        first_indices, mean_labels, counts = merge_duplicate_rows(
            x[train_indices], y[train_indices]
        )
        row_weights = np.sqrt(counts)
        design_matrix = powers[train_indices[first_indices]] * row_weights[:, None]
        ridge = settings.ridge * len(train_indices) / len(first_indices)
        w, reliable = fit_with_intercept(design_matrix, mean_labels * row_weights, ridge)
        reliable = reliable and np.abs(powers[test_indices]).max() < 1e14
        return compute_mse(powers[test_indices], w, y[test_indices]), reliable

    degrees = range(max(settings.degree, settings.max_degree) + 1)
    for degree in iter_with_progress(degrees, "Degree"):
        powers = make_polynomial_features(scaled_x, degree, "powers")
        results = [evaluate_fit(powers, *split) for split in [(fit_indices, fit_indices), *splits]]
        (train_mse, *validation_mses), reliable_flags = zip(*results, strict=True)
        yield {
            "degree": degree,
            "train_rmse": np.sqrt(train_mse),
            "validation_rmse": np.sqrt(np.mean(validation_mses)),
            "reliable": all(reliable_flags),
        }


def compute_table_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Return the CSV rows: by degree for one numeric input, and otherwise by width."""
    if settings.categorical == [False]:
        return compute_table_polynomial_rows(settings)
    trials = (run_table_trial(settings, seed) for seed in iter_trial_seeds(settings))
    results, linear_errors = zip(*trials, strict=True)
    linear_error = np.median(linear_errors)
    return (row | {"straight_line": linear_error} for row in summarise_by_width(list(results)))
