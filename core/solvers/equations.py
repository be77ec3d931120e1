"""Reduce training examples to independent equations with the same least-squares solution."""

import numpy as np

from ..arrays import Array

# A fit is reliable below this condition number. The estimates are biased upwards, so the limit is
# between 1e12 (always reliable) and 1e14 (never reliable).
MAX_CONDITION_NUMBER = 5e13


def make_independent_equations(
    features: Array, labels: Array, centred: bool = False
) -> tuple[Array, Array]:
    """Merge duplicate examples, and optionally eliminate the intercept.

    Duplicates become one example, weighted by their count. Otherwise rounding would make them
    differ slightly, and the model would fit that difference.

    Parameters
    ----------
    features : ndarray of shape (width, n_samples)
    labels : ndarray of shape (n_label_sets, n_samples)
    centred : bool, default False
        Also drop the equation that an unpenalised intercept would satisfy.

    Returns
    -------
    features : ndarray of shape (width, n_equations)
    labels : ndarray of shape (n_label_sets, n_equations)
    """
    scale = np.ones(features.shape[1])
    if len(np.unique(features[:8].sum(axis=0))) < len(scale):  # Cheap test for duplicates.
        unique_features, group_indices, counts = np.unique(
            features, axis=1, return_inverse=True, return_counts=True
        )
        scale = np.sqrt(counts)
        features = unique_features * scale
        labels = (
            np.stack([np.bincount(group_indices.ravel(), label_set) for label_set in labels])
            / scale
        )
    if centred:
        return _project_out_constant(features, scale), _project_out_constant(labels, scale)
    return features, labels


def _project_out_constant(rows: Array, constant: Array) -> Array:
    """Map `constant` onto the first axis by a Householder reflection, and drop that axis."""
    householder_vector = constant / np.linalg.norm(constant)
    householder_vector[0] += 1
    return np.asarray(
        rows - np.outer(rows @ householder_vector, householder_vector / householder_vector[0])
    )[:, 1:]
