"""Split and encode a table. Scales and categories are learned from the training rows only."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, BoolArray, IntArray
from ..tables.column_selection import MAX_CATEGORIES
from ..tables.preprocessing import Prepared
from .lazy_dataset import FeatureFunction
from .random_features import make_cosine_features

MAX_TEST_ROW_COUNT = 2000
RIPPLE_AMPLITUDE, RIPPLE_FREQUENCY = 0.3, 1e5


def count_training_rows(table: Prepared, requested_count: int) -> int:
    """Return the training size, leaving a quarter for testing, or one row for leave-one-out."""
    return len(table.y) - 1 if table.is_small else min(requested_count, 3 * len(table.y) // 4)


def split_rows(
    table: Prepared, seed: int, requested_count: int, max_held_out_count: int
) -> tuple[IntArray, IntArray]:
    """Return training and held-out indices. A larger training set extends a smaller one."""
    order = np.random.default_rng(seed).permutation(len(table.y))
    train_count = count_training_rows(table, requested_count)
    return order[:train_count], order[train_count:][::-1][:max_held_out_count]


def make_earlier_rows_mask(table: Prepared) -> BoolArray:
    """Mask the rows below the only input's top quartile. Equal inputs are never separated."""
    x = table.x[:, 0]
    return np.asarray((x < np.sort(x)[3 * len(x) // 4]) | (x == x.min()))


def make_splits(
    table: Prepared, seed: int, requested_count: int, max_held_out_count: int
) -> list[tuple[IntArray, IntArray]]:
    """Return one random split, or for a small table every leave-one-out split."""
    if not table.is_small:
        return [split_rows(table, seed, requested_count, max_held_out_count)]
    all_rows = np.arange(len(table.y))
    return [(np.delete(all_rows, row), row) for row in all_rows[:, None]]


def encode_inputs(table: Prepared, train: IntArray) -> Array:
    """Standardise numeric columns and one-hot encode the most frequent categories, in every row."""
    x_train = table.x[train]
    x = (table.x - x_train.mean(axis=0)) / np.where(
        np.ptp(x_train, axis=0), x_train.std(axis=0), np.inf
    )
    if table.categorical.any():
        columns: list[Array | BoolArray] = list(x.T[:, :, None])
        for j in np.flatnonzero(table.categorical).tolist():
            codes, counts = np.unique(x_train[:, j], return_counts=True)
            common = codes[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]]
            columns[j] = table.x[:, j, None] == np.sort(common)
        x = np.hstack(columns, dtype=float)
    # Rounding turns inputs that differ only in their last digits into exact duplicates.
    return np.asarray(x.clip(-1e4, 1e4, out=x).round(5, out=x))


def make_table_features(
    input_count: int, seed: int, width: int, frequency_scale: float, with_ripple: bool
) -> Callable[[Array], FeatureFunction]:
    """Sample features that are a smooth cosine plus, if `with_ripple`, a high-frequency ripple.

    Real rows can be very close together. To interpolate them, smooth features alone need large
    oscillations at any width, often beyond float64 precision.

    The returned function maps inputs (n_rows, input_count) to their `FeatureFunction`.
    """
    coefficients = np.random.default_rng([seed, 1]).standard_normal((width, 2, input_count + 1))
    # With this variance, the phases are effectively uniform modulo 2π.
    coefficients[..., -1] *= 100
    coefficients[..., :-1] *= [[frequency_scale], [RIPPLE_FREQUENCY]]
    coefficients /= 2 * np.pi  # In place, because the array is large when there are many inputs.

    def bind_inputs(x: Array) -> FeatureFunction:
        rows = np.vstack([x.T, np.ones(len(x))])
        smooth, ripple = (make_cosine_features(rows, coefficients[:, part]) for part in range(2))
        if not with_ripple:
            return smooth
        return lambda feature_slice, examples: (
            smooth(feature_slice, examples) + RIPPLE_AMPLITUDE * ripple(feature_slice, examples)
        )

    return bind_inputs
