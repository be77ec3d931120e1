"""Fit polynomials of every degree to one sample."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, BoolArray, IntArray, make_repr
from ..data.polynomial_sample import (
    make_polynomial_features,
    sample_held_out_points,
    sample_training_points,
)
from ..edits import Edit, EditList, apply_edits
from ..fields import require_settings_type, validate_argument
from ..settings import PolynomialSettings, get_highest_degree
from ..solvers.polynomials import fit_all_degrees
from ..work.cost import estimate_fit_seconds
from ..work.process import limit_blas_threads
from ..work.scheduler import gather_results
from .spread import NEGLIGIBLE_ERROR_RATIO


def run_polynomial_trial(settings: PolynomialSettings, edits: tuple[Edit, ...]) -> ArrayDict:
    """Return the weights of every degree, for clean labels and for unit noise."""
    _, x, labels = apply_edits(*sample_training_points(settings, settings.n_train), edits)
    terms = make_polynomial_features(x, get_highest_degree(settings), settings.basis)
    weights, reliable = fit_all_degrees(terms, labels, settings.ridge)
    return {"weights": weights, "reliable": reliable}


def estimate_polynomial_seconds(settings: PolynomialSettings) -> float:
    return estimate_fit_seconds(
        settings.n_train, get_highest_degree(settings), get_highest_degree(settings)
    )


@dataclass(frozen=True)
class PolynomialResult:
    """Polynomial fits of every degree.

    Attributes
    ----------
    degree : int
        The selected degree.
    train_rmse, validation_rmse : float
        Errors of the selected degree, in label units.
    weights : ndarray of shape (degree + 1,)
        Coefficients of the selected degree, with the intercept first.
    reliable : bool
        Whether the selected degree's fit is well conditioned.
    best_degree : int
        The reliable degree with the lowest validation error.
    by_degree : pandas.DataFrame
        Columns `degree`, `train_rmse`, `validation_rmse` and `reliable`.
    """

    degree: int
    basis: str
    span: tuple[float, float]  # The x values that are scaled to 0 and 1 before computing features.
    train: tuple[Array, Array]
    validation: tuple[Array, Array]
    weights_by_degree: Array  # Shape (n_degrees, n_terms).
    reliable_by_degree: BoolArray
    point_numbers: IntArray | None = None  # Set only if the training points are editable.

    __repr__ = make_repr("degree", "train_rmse", "validation_rmse", "best_degree", "reliable")

    @limit_blas_threads()
    def curves(self, x: Array) -> Array:
        """Return every degree's predictions at `x`, in shape (n_degrees, n_points)."""
        low, high = self.span
        highest_degree = len(self.weights_by_degree) - 1
        with np.errstate(over="ignore"):  # A table's input may lie far outside `span`.
            terms = make_polynomial_features((x - low) / (high - low), highest_degree, self.basis)
        return np.asarray(self.weights_by_degree @ terms.clip(-1e100, 1e100))

    @property
    def extent(self) -> tuple[float, float]:
        """`span`, widened to include the validation points."""
        x = np.append(self.validation[0], self.span)
        return float(x.min()), float(x.max())

    @cached_property
    def train_by_degree(self) -> Array:
        return self._compute_rmse(*self.train)

    @cached_property
    def validation_by_degree(self) -> Array:
        return self._compute_rmse(*self.validation)

    @property
    def train_rmse(self) -> float:
        return float(self.train_by_degree[self.degree])

    @property
    def validation_rmse(self) -> float:
        return float(self.validation_by_degree[self.degree])

    @property
    def weights(self) -> Array:
        return self.weights_by_degree[self.degree, : self.degree + 1]

    @property
    def reliable(self) -> bool:
        return bool(self.reliable_by_degree[self.degree])

    @property
    def best_degree(self) -> int:
        return find_lowest_error_index(self.validation_by_degree, self.reliable_by_degree)

    @property
    def best_rmse(self) -> float:
        return float(self.validation_by_degree[self.best_degree])

    @property
    def threshold(self) -> int:
        """The lowest degree that can interpolate the distinct training points."""
        return len(np.unique(self.train[0])) - 1

    @property
    def by_degree(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "degree": np.arange(len(self.weights_by_degree)),
                "train_rmse": self.train_by_degree,
                "validation_rmse": self.validation_by_degree,
                "reliable": self.reliable_by_degree,
            }
        )

    def _compute_rmse(self, x: Array, y: Array) -> Array:
        return compute_root_mean_square(self.curves(x) - y)


def compute_root_mean_square(residuals: Array) -> Array:
    """Return the root mean square of each row of `residuals`, without intermediate overflow."""
    return np.asarray(np.hypot.reduce(residuals, axis=1) / np.sqrt(residuals.shape[1]))


def find_lowest_error_index(errors: Array, reliable: BoolArray) -> int:
    """Return the index of the lowest reliable error. Ties go to the first."""
    return int(
        np.argmin(np.where(reliable, np.maximum(errors, compute_zero_threshold(errors)), np.inf))
    )


def compute_zero_threshold(errors: Array) -> float:
    """Return the level below which `errors` are rounding error, relative to degree 0's error."""
    return NEGLIGIBLE_ERROR_RATIO * float(errors[0])


def polynomial(settings: PolynomialSettings, edits: tuple[Edit, ...] = ()) -> PolynomialResult:
    """Fit a polynomial of every degree to one simulated sample.

    Parameters
    ----------
    settings : PolynomialSettings
        The sample and model. Degrees run from 0 to the larger of `degree` and `max_degree`.
    edits : iterable of tuple, default ()
        Changes to the training points, as `(point, x, y)`. Points are numbered from 1. `(3, None,
        0.5)` relabels point 3, `(3, None, None)` removes it, and `(0, 0.2, 0.5)` adds a point.

    Returns
    -------
    PolynomialResult
        The selected degree's weights and RMSEs, `best_degree`, and the table `by_degree`.
    """
    require_settings_type(settings, PolynomialSettings)
    edits = validate_argument("edits", edits, EditList())
    key_settings = replace(settings, degree=0, max_degree=get_highest_degree(settings), noise=0.0)
    fits = gather_results(
        run_polynomial_trial, [(key_settings, edits)], estimate_polynomial_seconds(settings)
    )
    clean_weights, noise_weights = fits["weights"][0]
    point_numbers, train_x, train_labels = apply_edits(
        *sample_training_points(settings, settings.n_train), edits
    )
    validation_x, validation_labels = sample_held_out_points(settings, "validation")
    return PolynomialResult(
        settings.degree,
        settings.basis,
        span=(0.0, 1.0),
        train=(train_x, train_labels[0] + settings.noise * train_labels[1]),
        validation=(validation_x, validation_labels[0] + settings.noise * validation_labels[1]),
        weights_by_degree=clean_weights + settings.noise * noise_weights,
        reliable_by_degree=fits["reliable"][0],
        point_numbers=point_numbers,
    )


def compute_label_influence(
    train_x: Array, degree: int, basis: str, ridge: float, x: Array
) -> Array:
    """Return the derivative of each prediction by each training label, (len(train_x), len(x))."""
    terms = make_polynomial_features(train_x, degree, basis)
    weights, _ = fit_all_degrees(terms, np.eye(len(train_x)), ridge)
    return np.asarray(weights[:, degree] @ make_polynomial_features(x, degree, basis))
