"""Compute errors, weights and reliability from the segments of `fit_least_squares_path`.

Results are indexed by width, starting at 0. A Gram matrix here has shape (n_label_sets,
n_label_sets), and holds the inner products between the label sets' residuals or weights.
`evaluate_at_noise` reduces it to a squared error or norm at any noise level.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..arrays import FLOAT32, Array, BoolArray
from ..data.lazy_dataset import LazyDataset, make_dataset
from .factorisations import compute_qr_r
from .least_squares_path import PathSegment

# Expanding a square is fast, but loses precision when its terms cancel. The result is accepted if
# it is at least this fraction of the terms' magnitude, which leaves nine significant digits.
MIN_RESULT_RATIO = 1e-7
BATCH_VALUE_COUNT = 1_000_000
# In float32, the maximum ratio of a sum's terms to its result.
MAX_CANCELLATION_RATIO = 12


@dataclass(frozen=True)
class RunningSums:
    """A segment's values. Fit j's are `initial_values` plus the first j scaled `increments`."""

    segment: PathSegment
    rows: Array  # Shape (n_label_sets + n_steps, n_samples): `initial_values`, then `increments`.
    # The examples, in the coordinates carried over to the next segment.
    carried_features: Array

    @property
    def initial_values(self) -> Array:
        return self.rows[: len(self.segment.step_sizes)]

    @property
    def increments(self) -> Array:
        return self.rows[len(self.segment.step_sizes) :]

    def _compute_inner_products(self) -> tuple[Array, Array, Array]:
        """Return the inner products initial·initial, initial·increments, increments·increments."""
        label_set_count = len(self.initial_values)
        inner_products = (self.rows @ self.rows.T).astype(float, copy=False)
        return (
            inner_products[:label_set_count, :label_set_count],
            inner_products[:label_set_count, label_set_count:],
            inner_products[label_set_count:, label_set_count:],
        )

    def compute_values(self) -> Array:
        """Return every fit's values, in shape (n_label_sets, n_fits, n_samples)."""
        steps = self.segment.step_sizes[:, :, None] * self.increments
        return np.concatenate([self.initial_values[:, None], steps], axis=1).cumsum(axis=1)

    def compute_grams(self) -> Array:
        """Return the Gram matrices of `compute_values()`, usually without computing the values."""
        step_sizes = self.segment.step_sizes
        initial_gram, cross_products, increment_gram = self._compute_inner_products()
        mask = _make_upper_half_mask(len(increment_gram))
        # Inner product of each increment with the values at the midpoint of its step.
        midpoint_products = cross_products + step_sizes @ (increment_gram * mask)
        half_changes = step_sizes.T[:, :, None] * midpoint_products.T[:, None, :]
        changes = half_changes + half_changes.transpose(0, 2, 1)
        totals = np.concatenate([initial_gram[None], changes]).cumsum(axis=0)

        step_lengths = step_sizes.T * np.sqrt(increment_gram.diagonal())[:, None]
        if self.rows.dtype == FLOAT32:
            term_grams = accumulate_gram_matrices(np.diag(initial_gram.diagonal()), step_lengths.T)
            if bound_error_ratio(term_grams, totals) < MAX_CANCELLATION_RATIO:
                return totals
            return replace(self, rows=self.rows.astype(float)).compute_grams()
        initial_lengths = np.sqrt(initial_gram.diagonal())
        path_lengths = np.vstack([initial_lengths, np.abs(step_lengths)]).cumsum(axis=0)
        squared_norms = totals.diagonal(axis1=1, axis2=2)
        is_accurate = np.all(squared_norms >= MIN_RESULT_RATIO * path_lengths**2)
        return totals if is_accurate else compute_gram_matrices(self.compute_values())

    def sum_squared_values(self) -> Array:
        """Sum the squared values over examples and label sets, without forming Gram matrices."""
        step_sizes = self.segment.step_sizes
        initial_gram, cross_products, increment_gram = self._compute_inner_products()
        mask = _make_upper_half_mask(len(increment_gram))
        pairs = (step_sizes.T @ step_sizes) * increment_gram * mask  # No terms cancel.
        midpoint_products = np.sum(step_sizes * cross_products, axis=0) + pairs.sum(axis=0)
        return np.asarray(np.abs(np.append(initial_gram.trace(), 2 * midpoint_products).cumsum()))


def get_reliability(segments: list[PathSegment]) -> BoolArray:
    """Return whether each width's fit is well conditioned, in shape (n_widths,)."""
    reliable = np.empty(_count_widths(segments), dtype=bool)
    for segment in segments:
        reliable[segment.widths] = segment.reliable
    return reliable


def compute_residual_grams(segments: list[PathSegment], dataset: LazyDataset) -> Array:
    """Return mean residual Gram matrices, in shape (n_widths, n_label_sets, n_label_sets)."""
    label_set_count, n_samples = dataset.labels.shape
    totals: Array = np.zeros((_count_widths(segments), label_set_count, label_set_count))
    for examples in make_batches(segments, n_samples):
        for sums in iter_running_sums(segments, dataset, examples, dataset.labels[:, examples]):
            totals[sums.segment.widths] += sums.compute_grams() / n_samples
    return totals


def accumulate_gram_matrices(initial_gram: Array, step_lengths: Array) -> Array:
    """Return cumulative Gram matrices for orthogonal `step_lengths` (n_label_sets, n_steps)."""
    step_grams = compute_gram_matrices(step_lengths[:, :, None])
    return np.vstack([initial_gram[None], step_grams]).cumsum(axis=0)


def bound_error_ratio(numerators: Array, denominators: Array) -> float:
    """Bound the ratio between two stacks of (2, 2) Gram matrices, over all noise levels."""
    (a, b), (_, c) = denominators.transpose(1, 2, 0)
    traces = numerators[:, 0, 0] * c + numerators[:, 1, 1] * a - 2 * numerators[:, 0, 1] * b
    determinants = a * c - b * b
    return float((traces / determinants).max()) if (determinants > 0).all() else math.inf


def compute_mean_squared_predictions(segments: list[PathSegment], dataset: LazyDataset) -> Array:
    """Return the mean squared prediction, summed over the label sets, in shape (n_widths,)."""
    n_samples = dataset.labels.shape[1]
    totals: Array = np.zeros(_count_widths(segments))
    for examples in make_batches(segments, n_samples):
        for sums in iter_running_sums(segments, dataset, examples):
            totals[sums.segment.widths] += sums.sum_squared_values() / n_samples
    return totals


def compute_weight_grams(segments: list[PathSegment]) -> Array:
    """Return the weights' Gram matrices, by width. `evaluate_at_noise` reduces them to ‖w‖²."""
    label_set_count = len(segments[0].step_sizes)
    totals: Array = np.empty((_count_widths(segments), label_set_count, label_set_count))
    carried_features: Array = np.zeros((0, 0))
    for segment in segments:
        if segment.is_orthonormal:  # Squared lengths of orthogonal steps add.
            totals[segment.widths] = accumulate_gram_matrices(
                segment.initial_weights @ segment.initial_weights.T, segment.step_sizes
            )
            continue
        # Weight i equals the prediction for the i-th unit vector.
        rows, columns = carried_features.shape
        local_features = np.eye(
            rows + segment.new_feature_count, columns + segment.new_feature_count, columns - rows
        )
        local_features[:rows, :columns] = carried_features
        sums = _compute_running_sums(segment, local_features, 0)
        totals[segment.widths], carried_features = sums.compute_grams(), sums.carried_features
        if carried_features.shape[1] > 3 * len(
            carried_features
        ):  # An orthogonal transformation preserves norms and bounds the column count.
            carried_features = compute_qr_r(carried_features.T).T
    return totals


def predict_all_widths(segments: list[PathSegment], dataset: LazyDataset) -> Array:
    """Return every width's predictions, in shape (n_label_sets, n_widths, n_samples)."""
    predictions = np.empty(
        (len(segments[0].step_sizes), _count_widths(segments), dataset.labels.shape[1])
    )
    for sums in iter_running_sums(segments, dataset, slice(None)):
        predictions[:, sums.segment.widths] = sums.compute_values()
    return predictions


def compute_all_weights(segments: list[PathSegment]) -> Array:
    """Return every width's weights, zero-padded to (n_label_sets, n_widths, n_features)."""
    identity = np.eye(_count_widths(segments) - 1)
    return np.tril(predict_all_widths(segments, make_dataset(identity, identity)), -1)


def compute_gram_matrices(residuals: Array) -> Array:
    """Map (n_label_sets, n_models, n_samples) to (n_models, n_label_sets, n_label_sets)."""
    by_model = residuals.transpose(1, 0, 2)
    return np.asarray(np.vecdot(by_model[:, :, None], by_model[:, None]))


def compute_baseline_gram(train_labels: Array, test_labels: Array) -> Array:
    """Return the mean residual Gram matrix of predicting the mean of `train_labels`."""
    residuals = train_labels.mean(axis=1, keepdims=True) - test_labels
    return np.asarray(compute_gram_matrices(residuals[:, None])[0] / residuals.shape[1])


def evaluate_at_noise(grams: Array, noise: float | Array) -> Array:
    """Reduce `grams` (..., 2, 2), for clean labels and unit noise, to the square at `noise`.

    The result is quadratic in `noise`, so a new noise level needs no refit.
    """
    clean, cross_term, noisy = grams[..., 0, 0], grams[..., 0, 1], grams[..., 1, 1]
    total = clean + noise * (2 * cross_term + noise * noisy)
    return np.asarray(np.abs(total))  # Rounding can make the total negative.


def split_examples(example_count: int, values_per_example: int, min_size: int = 1) -> list[slice]:
    """Split examples into batches of about `BATCH_VALUE_COUNT` values, or `min_size` examples."""
    batch_count = math.ceil(example_count * max(values_per_example, 1) / BATCH_VALUE_COUNT)
    batch_size = max(math.ceil(example_count / batch_count), min_size)
    return [slice(start, start + batch_size) for start in range(0, example_count, batch_size)]


def make_batches(segments: list[PathSegment], n_samples: int) -> list[slice]:
    """Split `n_samples` examples into batches sized for the largest of `segments`."""
    return split_examples(n_samples, max(segment.initial_weights.shape[1] for segment in segments))


def iter_running_sums(
    segments: list[PathSegment], dataset: LazyDataset, examples: slice, labels: Array | float = 0
) -> Iterator[RunningSums]:
    """Yield predictions minus `labels` by segment. Projections keep the cost linear in width."""
    carried_features = None
    for segment in segments:
        local_features = dataset.compute_features(*segment.feature_range, examples)
        if carried_features is not None:
            local_features = np.vstack([carried_features, local_features])
        sums = _compute_running_sums(segment, local_features, labels)
        carried_features = sums.carried_features
        yield sums


def _compute_running_sums(
    segment: PathSegment, local_features: Array, labels: Array | float
) -> RunningSums:
    projection = [] if segment.projection is None else [segment.projection]
    coefficients = np.vstack(
        [segment.initial_weights, segment.directions, *projection], dtype=local_features.dtype
    )
    rows = coefficients @ local_features  # This product dominates the cost.
    label_set_count, step_count = segment.step_sizes.shape
    carried_features = rows[label_set_count + step_count :] if projection else local_features
    rows[:label_set_count] -= labels
    return RunningSums(segment, rows[: label_set_count + step_count], carried_features)


@lru_cache(4)
def _make_upper_half_mask(size: int) -> Array:
    """Return the mask M for which M * S plus its transpose equals S, for any symmetric S."""
    return np.tri(size).T - np.eye(size) / 2


def _count_widths(segments: list[PathSegment]) -> int:
    return segments[-1].feature_range[1] + 1
