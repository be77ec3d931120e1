"""Held-out residuals of polynomials of every degree.

`terms` has shape (n_degrees, n_samples), with the constant term first, and `y` has shape
(n_samples,). Residuals have shape (n_degrees, n_samples), and reliability flags (n_degrees,).
"""

import numpy as np

from ..arrays import Array, BoolArray, IntArray
from .factorisations import compute_qr
from .polynomials import fit_all_degrees

# The leave-one-out formula divides by 1 - leverage, and loses precision above this.
MAX_LEVERAGE = 0.99


def fit_excluding_rows(
    terms: Array, y: Array, rows: IntArray, ridge: float
) -> tuple[Array, BoolArray]:
    """Fit all examples except `rows`. Return weights (n_degrees, n_terms) and reliability."""
    weights, reliable = fit_all_degrees(
        np.delete(terms, rows, axis=1), np.delete(y, rows)[None], ridge
    )
    return weights[0], reliable


def compute_held_out_residuals(
    terms: Array, y: Array, folds: list[IntArray], ridge: float
) -> tuple[Array, BoolArray]:
    """Return each example's residual when its fold is held out, and each degree's reliability."""
    if len(folds) == len(y):
        residuals, reliable, high_leverage_rows = _compute_leave_one_out_residuals(terms, y, ridge)
        folds = list(high_leverage_rows[:, None])
    else:
        residuals, reliable = np.zeros(terms.shape), np.ones(len(terms), bool)
    for rows in folds:
        weights, fold_reliable = fit_excluding_rows(terms, y, rows, ridge)
        residuals[:, rows], reliable = weights @ terms[:, rows] - y[rows], reliable & fold_reliable
    return residuals, reliable


def _compute_leave_one_out_residuals(
    terms: Array, y: Array, ridge: float
) -> tuple[Array, BoolArray, IntArray]:
    """Return residuals / (1 - leverage) of one fit, reliability, and the rows needing a refit."""
    n_samples, y = len(y), y - y.mean()
    distinct_count = len(np.unique(terms[min(1, len(terms) - 1)]))
    # Without a ridge, terms beyond `distinct_count` do not change the fitted values.
    effective_term_count = len(terms) if ridge else min(len(terms), distinct_count)
    penalty = np.sqrt((n_samples - 1) * ridge) * np.eye(effective_term_count)[1:]
    q = compute_qr(np.vstack([penalty, terms[:effective_term_count].T]))[0]
    basis = q[effective_term_count - 1 :].T
    leverage = np.cumsum(basis**2, axis=0)
    fitted = np.cumsum(basis * (basis @ y)[:, None], axis=0)
    residuals = (fitted - y) / (1 - leverage.clip(max=MAX_LEVERAGE))
    reliable = fit_all_degrees(terms, y[None], ridge)[1]
    degrees = np.arange(len(terms)).clip(max=effective_term_count - 1)
    return residuals[degrees], reliable, np.flatnonzero(leverage[-1] > MAX_LEVERAGE)
