"""k-nearest-neighbour votes for every k, from one sort of the distances."""

import numpy as np

from ..arrays import Array, BoolArray, IntArray


def compute_squared_distances(queries: Array, points: Array) -> Array:
    """Map `queries` (n_queries, 2) and `points` (n_points, 2) to (n_queries, n_points)."""
    dx, dy = (np.subtract.outer(queries[:, n], points[:, n]) for n in range(2))
    dx *= dx
    dx += np.square(dy, out=dy)
    return np.asarray(dx)


def _compute_sort_keys(queries: Array, points: Array, labels: BoolArray) -> IntArray:
    """Return squared distances (n_queries, n_points) as int64, with the label in the lowest bit.

    Sorting values is far faster than an argsort. Of two equidistant points, class 0 sorts first.
    """
    sort_keys = compute_squared_distances(queries, points).view(np.int64)
    sort_keys &= ~1
    sort_keys |= labels
    return sort_keys


def count_neighbour_votes(queries: Array, points: Array, labels: BoolArray) -> IntArray:
    """Count the labels of 1 among the k nearest `points`, in shape (n_queries, n_points).

    Column j is for k = j + 1.
    """
    sort_keys = _compute_sort_keys(queries, points, labels)
    sort_keys.sort(axis=1)
    sorted_labels = sort_keys.astype(np.int16) & 1
    return np.asarray(sorted_labels.cumsum(axis=1, dtype=np.int16))


def query_neighbours(
    queries: Array, points: Array, labels: BoolArray, k: int
) -> tuple[IntArray, Array]:
    """Return each query's votes for class 1 among its `k` nearest points, and the kth distance."""
    sort_keys = _compute_sort_keys(queries, points, labels)
    sort_keys.partition(k - 1, axis=1)
    return (sort_keys[:, :k] & 1).sum(axis=1), np.sqrt((sort_keys[:, k - 1] & ~1).view(np.float64))
