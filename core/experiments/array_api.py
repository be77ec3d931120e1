"""Fit models to arrays that the caller supplies. Results are not cached."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Array, ArrayDict, make_repr
from ..data.lazy_dataset import make_dataset
from ..data.polynomial_sample import make_polynomial_features
from ..fields import get_declared_settings, validate_argument
from ..settings import PolynomialSettings
from ..solvers.polynomials import fit_all_degrees
from ..work.process import limit_blas_threads
from .descent import score_all_widths

MAX_ABSOLUTE_VALUE = 1e100  # Keeps squares and their sums finite.


@limit_blas_threads()
def width_errors(
    train_features: ArrayLike,
    train_labels: ArrayLike,
    test_features: ArrayLike,
    test_labels: ArrayLike,
    ridge: float = 0.0,
) -> pd.DataFrame:
    """Fit least squares at every width. Width d uses the first d feature columns.

    All values must be finite, with magnitude at most 1e100. No intercept is added.

    Parameters
    ----------
    train_features : array_like of shape (n_train, n_features)
        Training design matrix.
    train_labels : array_like of shape (n_train,)
        Training targets.
    test_features : array_like of shape (n_test, n_features)
        Test design matrix.
    test_labels : array_like of shape (n_test,)
        Test targets.
    ridge : float, default 0.0
        Coefficient of ‖w‖², added to the training MSE. 0 gives the minimum-norm fit.

    Returns
    -------
    pandas.DataFrame
        One row per width, with columns `width`, `train_mse`, `test_mse`, `weight_norm` and
        `reliable`.
    """
    train_x, train_y = validate_examples(
        "train_features", train_features, "train_labels", train_labels, 2
    )
    test_x, test_y = validate_examples(
        "test_features", test_features, "test_labels", test_labels, 2
    )
    width = train_x.shape[1]
    if test_x.shape[1] != width:
        raise ValueError(
            f"test_features has {test_x.shape[1]} columns, and train_features {width}."
        )
    ridge = validate_polynomial_setting("ridge", ridge)
    train, test = make_dataset(train_x.T, train_y[None]), make_dataset(test_x.T, test_y[None])
    scores: ArrayDict = {}
    for last_width in reversed([*_find_widths_with_duplicate_rows(train_x), width]):
        for name, values in score_all_widths(train, test, last_width, ridge).items():
            scores.setdefault(name, values)[:last_width] = values
    return pd.DataFrame(
        {
            "width": np.arange(1, width + 1),
            "train_mse": scores["train"][:, 0, 0],
            "test_mse": scores["test"][:, 0, 0],
            "weight_norm": np.sqrt(scores["weights"][:, 0, 0]),
            "reliable": scores["reliable"],
        }
    )


def _find_widths_with_duplicate_rows(features: Array) -> list[int]:
    """Return the widths at which duplicate rows become distinct with the next column.

    Only widths with more columns than distinct rows are returned. Each needs a separate fit, in
    which its duplicates are merged.
    """
    if len(np.unique(features[:, 0])) == len(features):
        return []
    rows = np.unique(features, axis=0)
    # Number of leading columns that adjacent sorted rows have in common.
    common_prefix_lengths = np.sort(np.argmax(rows[1:] != rows[:-1], axis=1))
    return [
        int(w)
        for w in np.unique(common_prefix_lengths)
        if w > 1 + np.searchsorted(common_prefix_lengths, w)
    ]


@dataclass(frozen=True)
class PolynomialFit:
    """A fitted polynomial in u, where u maps the range of the training x to [-1, 1].

    Attributes
    ----------
    weights : ndarray of shape (degree + 1,)
        Coefficients of ascending powers of u.
    span : tuple of float
        The x values at u = -1 and u = 1.
    reliable : bool
        Whether the fit is well conditioned.
    """

    weights: Array
    span: tuple[float, float]
    reliable: bool

    __repr__ = make_repr("weights", "span", "reliable")

    def predict(self, x: ArrayLike) -> Array:
        """Evaluate the polynomial at `x`, in the training units. The result has x's shape."""
        low, high = self.span
        u = 2 * (_to_float_array("x", x) - low) / (high - low) - 1
        return np.asarray(np.polynomial.polynomial.polyval(u, self.weights))


@limit_blas_threads()
def fit_polynomial(x: ArrayLike, y: ArrayLike, degree: int, ridge: float = 0.0) -> PolynomialFit:
    """Fit one polynomial by least squares, to points on any scale.

    Parameters
    ----------
    x : array_like of shape (n_samples,)
        Finite inputs.
    y : array_like of shape (n_samples,)
        Finite targets.
    degree : int
        Degree, from 0 to 1,000.
    ridge : float, default 0.0
        Coefficient of ‖w‖², added to the training MSE. The intercept is not penalised.

    Returns
    -------
    PolynomialFit
        The fit, with `predict(x)`, `weights`, `span` and `reliable`.
    """
    x, y = validate_examples("x", x, "y", y, 1)
    degree, ridge = (
        validate_polynomial_setting("degree", degree),
        validate_polynomial_setting("ridge", ridge),
    )
    low, high = compute_span(x)
    terms = make_polynomial_features((x - low) / (high - low), degree, "powers")
    weights, reliable = fit_all_degrees(terms, y[None], ridge)
    return PolynomialFit(weights[0, degree], (low, high), bool(reliable[degree]))


def compute_span(x: Array) -> tuple[float, float]:
    """Return the minimum and maximum of `x`, widened if they are equal."""
    low, high = float(x.min()), float(x.max())
    margin = 0.0 if low < high else max(abs(low), 1.0)
    return low - margin, high + margin


def validate_polynomial_setting[T](name: str, value: T) -> T:
    """Validate `value` against the field `name` of `PolynomialSettings`."""
    valid: T = validate_argument(name, value, get_declared_settings(PolynomialSettings)[name].kind)
    return valid


def _to_float_array(name: str, values: ArrayLike) -> Array:
    try:
        masked: Array = np.ma.asarray(values)
        if masked.dtype.kind not in "biufO":
            raise TypeError
        array = np.asarray(np.ma.filled(masked.astype(float, copy=False), np.nan))
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} must be an array of real numbers.") from None
    if not np.all(np.abs(array) <= MAX_ABSOLUTE_VALUE):
        raise ValueError(
            f"{name} must hold finite numbers up to {MAX_ABSOLUTE_VALUE:g}, with no gaps."
        )
    return array


def validate_examples(
    inputs_name: str, inputs: ArrayLike, labels_name: str, labels: ArrayLike, ndim: int
) -> tuple[Array, Array]:
    x, y = _to_float_array(inputs_name, inputs), _to_float_array(labels_name, labels)
    if x.ndim != ndim or x.size == 0:
        raise ValueError(f"{inputs_name} must be {ndim}-D and not empty, not {x.shape}.")
    if y.shape != (len(x),):
        raise ValueError(
            f"{labels_name} must have shape ({len(x)},) to match {inputs_name}, not {y.shape}."
        )
    return x, y
