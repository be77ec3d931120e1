"""Fit polynomials of every degree to a table with one numeric input."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, ArrayDict, IntArray
from ..data.table_split import make_earlier_rows_mask, split_rows
from ..settings import TableSettings, get_highest_degree
from ..solvers.held_out import compute_held_out_residuals
from ..solvers.polynomials import fit_all_degrees
from ..tables.preprocessing import Prepared
from ..work.cost import estimate_fit_seconds
from ..work.scheduler import gather_results
from .array_api import compute_span
from .cross_validation import make_scaled_powers
from .polynomial import PolynomialResult, compute_root_mean_square
from .tabular import compute_misclassification_rate, validate_table_arguments

MAX_VALIDATION_ROW_COUNT = 400


def uses_leave_one_out(table: Prepared, settings: TableSettings) -> bool:
    return (settings.every_row or table.is_small) and not settings.latest


def _split_rows(
    table: Prepared, seed: int, n_train: int | None, latest: bool
) -> tuple[IntArray, IntArray]:
    """Return training and validation row indices. If `n_train` is None, both hold every row."""
    if latest:
        order = np.random.default_rng(seed).permutation(len(table.y))
        is_earlier = make_earlier_rows_mask(table)[order]
        return order[is_earlier][:n_train], order[~is_earlier][:MAX_VALIDATION_ROW_COUNT]
    if n_train:
        return split_rows(table, seed, n_train, MAX_VALIDATION_ROW_COUNT)
    return np.arange(len(table.y)), np.arange(len(table.y))


def fit_table_degrees(
    table: Prepared, seed: int, n_train: int | None, latest: bool, highest_degree: int, ridge: float
) -> ArrayDict:
    train, _ = _split_rows(table, seed, n_train, latest)
    x, y = table.x[train, 0], table.y[train]
    terms = make_scaled_powers(x, highest_degree, compute_span(x))
    weights, reliable = fit_all_degrees(terms, y[None], ridge)
    if n_train:
        return {"weights": weights[0], "reliable": reliable}
    residuals, held_out_reliable = compute_held_out_residuals(terms, y, list(train[:, None]), ridge)
    return {
        "weights": weights[0],
        "reliable": reliable & held_out_reliable,
        "errors": compute_root_mean_square(residuals),
        "misclassified": compute_misclassification_rate(y + residuals, y),
    }


@dataclass(frozen=True, repr=False)
class LeftOut(PolynomialResult):
    """Fits to all rows, whose validation errors are computed by leave-one-out."""

    errors: Array | None = None
    shares: Array | None = None

    @property
    def validation_by_degree(self) -> Array:
        assert self.errors is not None
        return self.errors


def compute_misclassification_by_degree(fits: PolynomialResult) -> Array:
    """Return each degree's misclassification rate, for a binary target."""
    if isinstance(fits, LeftOut) and fits.shares is not None:
        return fits.shares
    return compute_misclassification_rate(fits.curves(fits.validation[0]), fits.validation[1])


def estimate_table_polynomial_seconds(table: Prepared, settings: TableSettings) -> float:
    row_count, highest_degree = len(table.y), get_highest_degree(settings)
    if not uses_leave_one_out(table, settings):
        return estimate_fit_seconds(settings.points, highest_degree, highest_degree)
    # High-leverage rows each need a separate fit.
    return min(row_count, 3 + highest_degree // 4) * estimate_fit_seconds(
        row_count, highest_degree, highest_degree
    )


def table_polynomial(table: Prepared, settings: TableSettings) -> PolynomialResult:
    """Fit a polynomial of every degree to a table, on one split or by leave-one-out.

    Parameters
    ----------
    table : Prepared
        Result of `prepare_table`, with exactly one input, which is a number or a date.
    settings : TableSettings
        Uses `degree`, `max_degree`, `points`, `ridge`, `seed`, `every_row` and `latest`.

    Returns
    -------
    PolynomialResult
        As from `polynomial`, with RMSEs in the units of the target column.
    """
    validate_table_arguments(table, settings)
    if not table.is_one_number:
        raise ValueError("table must have a single input, which is a number or a date.")
    n_train = None if uses_leave_one_out(table, settings) else settings.points
    call = (
        table,
        settings.seed if n_train else 0,
        n_train,
        settings.latest,
        get_highest_degree(settings),
        settings.ridge,
    )
    results = gather_results(
        fit_table_degrees, [call], estimate_table_polynomial_seconds(table, settings)
    )
    fits = {name: values[0] for name, values in results.items()}
    train, validation = _split_rows(table, settings.seed, n_train, settings.latest)
    x, y, (low, high) = table.x[:, 0], table.y, compute_span(table.x[train, 0])
    # Far outside the training range, high powers exceed the other terms by more than float64
    # precision.
    max_scaled_x = np.abs(2 * (x[validation] - low) / (high - low) - 1).max(initial=1)
    computable = np.arange(get_highest_degree(settings) + 1) * np.log10(max_scaled_x) < 14
    result_fields = (
        settings.degree,
        "powers",
        (low, high),
        (x[train], y[train]),
        (x[validation], y[validation]),
        fits["weights"],
        fits["reliable"] & computable,
    )
    if n_train:
        return PolynomialResult(*result_fields)
    return LeftOut(*result_fields, errors=fits["errors"], shares=fits["misclassified"])
