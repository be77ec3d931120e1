"""Fit least squares at every width from a few shared QR factorisations.

The weights of adjacent widths differ by one step: a direction in weight space times a step size. Up
to the interpolation threshold, each step adds a feature. Beyond it, features are processed in
blocks: the block's widest model is fitted first, and each step removes a feature.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..arrays import Array, BoolArray, IntArray
from .equations import MAX_CONDITION_NUMBER, make_independent_equations
from .factorisations import MIN_RELATIVE_DAMPING, compute_qr, compute_qr_r, solve_transposed

MIN_BLOCK_SIZE = 48
# A `PROBE_SCALE` of 1/√16 would be unbiased. 0.4 overestimates the condition number.
PROBE_COUNT, PROBE_SCALE = 16, 0.4


@dataclass(frozen=True)
class PathSegment:
    """The fits of consecutive widths, in local coordinates.

    The `n_local` coordinates are those carried over from the previous segment, followed by the
    features in `feature_range`. The weights of fit j are `initial_weights` plus the first j steps.
    """

    feature_range: tuple[int, int]
    widths: IntArray  # Shape (n_steps + 1,).
    reliable: BoolArray  # Shape (n_steps + 1,).
    initial_weights: Array  # Shape (n_label_sets, n_local).
    directions: Array  # Shape (n_steps, n_local).
    step_sizes: Array  # Shape (n_label_sets, n_steps).
    # Shape (n_carried, n_local). None carries over every local coordinate.
    projection: Array | None
    # True if `directions` are orthonormal in weight space, and orthogonal to `initial_weights`.
    is_orthonormal: bool = False

    @property
    def new_feature_count(self) -> int:
        return self.feature_range[1] - self.feature_range[0]


def fit_least_squares_path(
    features: Array, labels: Array, ridge: float = 0.0, centred: bool = False
) -> list[PathSegment]:
    """Minimise mean((Xw - y)²) + ridge·‖w‖² for each number of leading features, from 0 up.

    If several weight vectors interpolate the labels, the minimum-norm one is returned.

    Parameters
    ----------
    features : ndarray of shape (width, n_samples)
    labels : ndarray of shape (n_label_sets, n_samples)
    ridge : float, default 0.0
    centred : bool, default False
        Allow for an unpenalised intercept, which the caller computes.

    Returns
    -------
    list of PathSegment
        Segments that cover widths 0 to `width`. The functions in `scoring` evaluate them.
    """
    penalty = np.sqrt(features.shape[1] * ridge)
    features, labels = make_independent_equations(features, labels, centred)
    width, n_samples = features.shape
    threshold = min(width, n_samples) or width
    # `feature_norms[i]` is the Frobenius norm of the first i + 1 features, including the penalty.
    feature_norms = np.sqrt(np.cumsum(np.vecdot(features, features)) + penalty**2)
    feature_norms = np.maximum(
        feature_norms, MIN_RELATIVE_DAMPING * feature_norms.max(initial=0) or 1
    )
    damping = np.maximum(penalty, MIN_RELATIVE_DAMPING * feature_norms)

    segments = [
        _fit_underparameterised_segment(
            features[:threshold], labels, damping[:threshold], feature_norms[:threshold]
        )
    ]
    if threshold == width:
        return segments
    carried_features, is_damped = features[:threshold], bool(ridge) or not segments[0].reliable[-1]
    if is_damped:  # A ridge is equivalent to one extra indicator feature per example.
        carried_features = np.vstack([damping[threshold - 1] * np.eye(n_samples), carried_features])
    block_size = max(n_samples, MIN_BLOCK_SIZE)
    for start in range(threshold, width, block_size):
        segment, carried_features = _fit_overparameterised_segment(
            carried_features, features, labels, start, start + block_size, feature_norms
        )
        segments.append(replace(segment, is_orthonormal=not is_damped))
    return segments


def _fit_underparameterised_segment(
    features: Array, labels: Array, damping: Array, feature_norms: Array
) -> PathSegment:
    """Fit widths up to the threshold. Each leading block of R solves a narrower model."""
    width = len(features)
    penalties = np.eye(width + len(labels), width) * damping
    stacked = np.hstack([penalties, np.vstack([features, labels])]).T
    r = compute_qr_r(stacked)[:width]
    directions = solve_transposed(r[:, :width], np.eye(width))
    condition = feature_norms * np.sqrt(np.cumsum(np.vecdot(directions, directions)))
    return PathSegment(
        feature_range=(0, width),
        widths=np.arange(width + 1),
        reliable=np.append(True, condition < MAX_CONDITION_NUMBER),
        initial_weights=np.zeros((len(labels), width)),
        directions=directions,
        step_sizes=r[:, width:].T,
        projection=None,
    )


def _fit_overparameterised_segment(
    carried_features: Array,
    features: Array,
    labels: Array,
    start: int,
    stop: int,
    feature_norms: Array,
) -> tuple[PathSegment, Array]:
    """Fit widths `stop` down to `start + 1`, and compress features up to `stop` to a square.

    Removing a feature adds the constraint that its weight is zero. With the constraints ordered
    last feature first, larger leading blocks of R solve narrower models, so an ill-conditioned
    narrow model cannot affect a wider one.
    """
    stop = min(stop, len(features))
    n_samples, step_count = labels.shape[1], stop - start - 1
    local_features = np.vstack([carried_features, features[start:stop]])
    zero_weight_constraints = np.eye(step_count, len(local_features))[:, ::-1]
    # The transpose is in Fortran order, as LAPACK requires.
    q, r = compute_qr(np.vstack([local_features.T, zero_weight_constraints]).T)
    np.fill_diagonal(r, np.where(r.diagonal() == 0, MIN_RELATIVE_DAMPING, r.diagonal()))
    basis = q[len(carried_features) - n_samples :].T  # Drop the ridge's indicator features.

    # Fitting random probe labels estimates the pseudoinverse's norm, and so the condition number.
    fit_coefficients = solve_transposed(
        r[:n_samples, :n_samples], np.hstack([labels.T, _make_probe_labels(n_samples)])
    )
    constraint_coefficients = solve_transposed(
        r[n_samples:, n_samples:], -r[:n_samples, n_samples:].T @ fit_coefficients
    )
    label_set_count = len(labels)
    probe_fits = fit_coefficients[:, label_set_count:]
    probe_steps = constraint_coefficients[:, label_set_count:]
    squared_norm_increments = np.append(np.sum(probe_fits**2), np.vecdot(probe_steps, probe_steps))
    pseudoinverse_norms = np.sqrt(np.cumsum(squared_norm_increments))
    widths = np.arange(stop, start, -1)
    segment = PathSegment(
        feature_range=(start, stop),
        widths=widths,
        reliable=feature_norms[widths - 1] * pseudoinverse_norms < MAX_CONDITION_NUMBER,
        initial_weights=fit_coefficients[:, :label_set_count].T @ basis[:n_samples],
        directions=basis[n_samples:],
        step_sizes=constraint_coefficients[:, :label_set_count].T,
        projection=basis[:n_samples] if stop < len(features) else None,
    )
    return segment, r[:n_samples, :n_samples]


@lru_cache(4)
def _make_probe_labels(n_samples: int) -> Array:
    return np.random.default_rng(0).standard_normal((n_samples, PROBE_COUNT)) * PROBE_SCALE
