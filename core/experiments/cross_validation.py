"""Cross-validate polynomials on points that the caller supplies."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Array, ArrayDict, IntArray
from ..data.polynomial_sample import make_polynomial_features
from ..fields import validate_argument
from ..parameter_types import Range
from ..solvers.held_out import compute_held_out_residuals
from ..work.process import limit_blas_threads
from .array_api import compute_span, validate_examples, validate_polynomial_setting


def split_folds(row_count: int, fold_count: int, seed: int) -> list[IntArray]:
    """Shuffle `row_count` rows, and return the row indices of each fold."""
    return np.array_split(np.random.default_rng(seed).permutation(row_count), fold_count)


def make_scaled_powers(x: Array, degree: int, span: tuple[float, float]) -> Array:
    """Return powers 0 to `degree` of `x`, after mapping `span` to [-1, 1]."""
    return make_polynomial_features((x - span[0]) / (span[1] - span[0]), degree, "powers")


def score_folds(terms: Array, y: Array, folds: list[IntArray], ridge: float = 0.0) -> ArrayDict:
    residuals, reliable = compute_held_out_residuals(terms, y, folds, ridge)
    fold_sizes = np.array([len(rows) for rows in folds])
    # Degrees that overflow are marked as unreliable.
    with np.errstate(over="ignore", invalid="ignore"):
        squares = residuals[:, np.concatenate(folds)] ** 2
        fold_mse = np.add.reduceat(squares, fold_sizes.cumsum() - fold_sizes, axis=1) / fold_sizes
        # Scaling prevents overflow in `std`.
        scale = fold_mse.max(axis=1).clip(min=1e-300)
        standard_deviation = scale * (fold_mse / scale[:, None]).std(axis=1, ddof=1)
    return {
        "degree": np.arange(len(terms)),
        "mse": squares.mean(axis=1),
        "standard_error": standard_deviation / np.sqrt(len(folds)),
        "reliable": reliable & np.isfinite(standard_deviation),
    }


@limit_blas_threads()
def cross_validate(
    x: ArrayLike, y: ArrayLike, max_degree: int, folds: int, ridge: float = 0.0, seed: int = 0
) -> pd.DataFrame:
    """Cross-validate polynomials of every degree from 0 to `max_degree`.

    Parameters
    ----------
    x : array_like of shape (n_samples,)
        Finite inputs, on any scale. At least 2 are required.
    y : array_like of shape (n_samples,)
        Finite targets.
    max_degree : int
        Highest degree, from 0 to 1,000.
    folds : int
        Number of folds, from 2 to n_samples. `len(x)` gives leave-one-out.
    ridge : float, default 0.0
        Coefficient of ‖w‖², added to the training MSE. The intercept is not penalised.
    seed : int, default 0
        Seed of the shuffle that assigns rows to folds.

    Returns
    -------
    pandas.DataFrame
        One row per degree, with columns `degree`, `mse` (held-out, in squared units of `y`),
        `standard_error` (of the folds' MSEs) and `reliable`.
    """
    x, y = validate_examples("x", x, "y", y, 1)
    if len(x) < 2:
        raise ValueError("x must hold at least 2 rows, so that one can be held out.")
    folds = validate_argument("folds", folds, Range(2, len(x)))
    terms = make_scaled_powers(
        x, validate_polynomial_setting("max_degree", max_degree), compute_span(x)
    )
    fold_indices = split_folds(len(x), folds, validate_polynomial_setting("seed", seed))
    return pd.DataFrame(
        score_folds(terms, y, fold_indices, validate_polynomial_setting("ridge", ridge))
    )
