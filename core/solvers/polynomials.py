"""Fit polynomials of every degree. The intercept is excluded from the penalty and the norm."""

import numpy as np

from ..arrays import Array, BoolArray
from .least_squares_path import fit_least_squares_path
from .scoring import compute_all_weights, get_reliability


def fit_all_degrees(terms: Array, labels: Array, ridge: float) -> tuple[Array, BoolArray]:
    """Fit every degree from 0 to n_terms - 1.

    Parameters
    ----------
    terms : ndarray of shape (n_terms, n_samples)
        Basis functions, with the constant term first.
    labels : ndarray of shape (n_label_sets, n_samples)
    ridge : float

    Returns
    -------
    weights : ndarray of shape (n_label_sets, n_degrees, n_terms)
    reliable : ndarray of bool, shape (n_degrees,)
    """
    label_mean = labels.mean(axis=1, keepdims=True)
    segments = fit_least_squares_path(terms[1:], labels - label_mean, ridge, centred=True)
    weights = compute_all_weights(segments)
    intercept = label_mean - weights @ terms[1:].mean(axis=1)
    return np.concatenate([intercept[..., None], weights], axis=2), get_reliability(segments)
