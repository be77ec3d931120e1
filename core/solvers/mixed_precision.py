"""Compute test errors in float32 wherever that preserves five significant digits.

Rounding changes a prediction by about 1e-7 times the length of each step in weight space. The total
must be small relative to the residuals, at every width of a segment and every noise level. Segments
that fail this test are recomputed in float64. `test_precision.py` searches for counterexamples.
"""

import numpy as np

from ..arrays import Array
from ..data.lazy_dataset import LazyDataset
from .least_squares_path import PathSegment
from .scoring import (
    accumulate_gram_matrices,
    bound_error_ratio,
    compute_residual_grams,
    get_reliability,
    iter_running_sums,
    make_batches,
)

# Limit on step length × magnitude of the rounded values / typical residual.
MAX_AMPLIFICATION = 130
ABORT_AMPLIFICATION = 2000  # Above this amplification, the following segments also fail.
# With fewer examples, rounding errors do not average out and the speed-up is small.
MIN_EXAMPLE_COUNT = 1000


@np.errstate(over="ignore", invalid="ignore")  # An overflow fails the amplification test.
def compute_residual_grams_mixed_precision(
    segments: list[PathSegment], dataset: LazyDataset
) -> Array:
    """Return `compute_residual_grams`, of shape (n_widths, 2, 2), using float32 where accurate."""
    n_samples, reliable = dataset.labels.shape[1], get_reliability(segments)
    if not (dataset.float32_features and n_samples >= MIN_EXAMPLE_COUNT and reliable.all()):
        return compute_residual_grams(segments, dataset)
    grams, last_failed_number = np.zeros((len(reliable), 2, 2)), 0
    float32_dataset = LazyDataset(dataset.float32_features.feature_function, dataset.labels)
    for batch in make_batches(segments, n_samples):
        labels = dataset.labels[:, batch]
        running_sums = iter_running_sums(segments, float32_dataset, batch, labels)
        for segment_number, sums in enumerate(running_sums, 1):
            segment, segment_grams = sums.segment, sums.compute_grams()
            direction_norms = np.sqrt(np.vecdot(segment.directions, segment.directions))
            step_lengths = segment.step_sizes * direction_norms
            initial_gram = segment.initial_weights @ segment.initial_weights.T
            step_grams = accumulate_gram_matrices(initial_gram, step_lengths) * labels.shape[1]
            rounded_grams = dataset.float32_features.magnitude**2 * step_grams + labels @ labels.T
            squared_amplification = bound_error_ratio(rounded_grams, segment_grams)
            if not squared_amplification < ABORT_AMPLIFICATION**2:
                return compute_residual_grams(segments, dataset)
            if squared_amplification > MAX_AMPLIFICATION**2:
                last_failed_number = max(last_failed_number, segment_number)
            grams[segment.widths] += segment_grams / n_samples
    if last_failed_number:
        recomputed = compute_residual_grams(segments[:last_failed_number], dataset)
        grams[: len(recomputed)] = recomputed
    return grams
