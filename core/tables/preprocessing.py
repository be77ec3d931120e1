"""Validate a table's selected columns, and encode them as numeric arrays."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..arrays import Array, BoolArray
from ..escaping import format_code_span
from .column_selection import MAX_CATEGORIES, get_class_labels, is_text, is_valid_target
from .errors import MAX_MAGNITUDE, MIN_MAGNITUDE, MIN_ROWS, MIN_ROWS_TO_SPLIT, TableError
from .years import convert_dates_to_years

MAX_SAMPLED_ROWS = 3000  # More rows would only refine the last digit of the test error.
# Limit on rows × inputs and on features × inputs, since every CPU core runs a fit.
MAX_MATRIX_ELEMENTS = 2_000_000
# Smaller magnitudes become 0. It is negligible relative to MIN_MAGNITUDE, and larger differences
# can be squared without underflow.
ZERO_THRESHOLD = 1e-130


@dataclass(frozen=True, repr=False)
class Prepared:
    """The result of `prepare_table`. Scales and categories are fitted later, on each split.

    Attributes
    ----------
    x : ndarray of shape (n_rows, n_inputs)
        Inputs. Categories are integer codes, and dates are fractional years.
    y : ndarray of shape (n_rows,)
        Target, in its own units. Two classes are encoded as 0 and 1.
    categorical : bool ndarray of shape (n_inputs,)
        Whether each input is categorical.
    complete_rows : int
        Number of rows with no missing value, before sampling.
    fingerprint : bytes
        SHA-256 digest of the arrays. Equality and hashing use only this.
    """

    x: Array = field(compare=False)
    y: Array = field(compare=False)
    categorical: BoolArray = field(compare=False)
    complete_rows: int = field(compare=False)
    fingerprint: bytes

    def __repr__(self) -> str:
        return f"Prepared(rows={len(self.y)}, inputs={len(self.categorical)})"

    @property
    def encoded_inputs(self) -> int:
        """Upper bound on the number of inputs after one-hot encoding."""
        categories = np.minimum(self.x.max(axis=0) + 1, MAX_CATEGORIES)
        return int(np.where(self.categorical, categories, 1).sum())

    @property
    def is_small(self) -> bool:
        """Whether the table is too small to split, and so is scored by leave-one-out."""
        return len(self.y) < MIN_ROWS_TO_SPLIT

    @property
    def is_yes_or_no(self) -> bool:
        return bool(((self.y == 0) | (self.y == 1)).all())

    @property
    def is_one_number(self) -> bool:
        """Whether there is a single numeric input, so that a polynomial can be fitted."""
        return len(self.categorical) == 1 and not self.categorical[0]


def prepare_table(table: pd.DataFrame, target: Hashable, inputs: Iterable[Hashable]) -> Prepared:
    """Encode a table's columns for `table_descent` and `table_polynomial`.

    Rows with a missing or infinite value in the selected columns are dropped. The rest are sampled
    with a fixed seed, down to at most 3,000 rows, or fewer if rows × inputs exceeds 2,000,000.

    Parameters
    ----------
    table : DataFrame of shape (n_rows, n_columns)
        The data, as from `read_table` or `sample_table`.
    target : hashable
        Name of the column to predict. It must be numeric and non-constant, or have two classes.
    inputs : iterable of hashable
        Distinct names of the numeric, date or text columns to predict from, without `target`.

    Returns
    -------
    Prepared
        The inputs `x`, of shape (n_sampled_rows, n_inputs), and the target `y`.

    Raises
    ------
    ValueError
        If an argument is invalid, fewer than 8 rows are complete, the sampled target is constant,
        or a column's largest magnitude is neither 0 nor between 1e-100 and 1e100.
    """
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"table must be a DataFrame, not {type(table).__name__}.")
    if not pd.api.types.is_list_like(inputs):
        raise ValueError(f"inputs must be a list of column names, not {inputs!r}.")
    inputs = list(inputs)
    if not _is_column(target, table) or not is_valid_target(table[[target]].iloc[:, 0]):
        raise ValueError(
            f"target must name a column of numbers that vary, or of two classes, not {target!r}."
        )
    if not all(_is_column(name, table) for name in inputs) or len({target, *inputs}) <= len(inputs):
        raise ValueError("inputs must name columns of the table, once each, and not the target.")
    if not inputs:
        raise TableError("There are no inputs. Choose at least one column to predict from.")
    selected = table[[target, *inputs]]
    if len(duplicate_names := selected.columns[selected.columns.duplicated()]):
        raise ValueError(f"table has more than one column named {duplicate_names[0]!r}.")
    is_missing = selected.isna() | selected.isin([np.inf, -np.inf])
    complete_indices = np.flatnonzero(~is_missing.any(axis=1))
    if len(complete_indices) < MIN_ROWS:
        sparsest_column = is_missing.sum().idxmax()
        advice = (
            f"Most gaps are in {format_code_span(str(sparsest_column))}: try without it."
            if len(table) >= MIN_ROWS
            else "Add more rows."
        )
        raise TableError(
            f"There are too few rows: {len(complete_indices)} are complete in the chosen columns, "
            f"and {MIN_ROWS} are needed. {advice}"
        )
    max_rows = min(MAX_SAMPLED_ROWS, max(MAX_MATRIX_ELEMENTS // len(inputs), MIN_ROWS_TO_SPLIT))
    rows = selected.iloc[np.sort(np.random.default_rng(0).permutation(complete_indices)[:max_rows])]
    y, *columns = (column for _, column in rows.items())
    if is_text(y):
        y = (y.astype(str).str.lower() == get_class_labels(table[target])[1].lower()).astype(float)
    values = np.column_stack(list(map(_encode_column, [y, *columns])))
    if np.ptp(values[:, 0]) == 0:
        raise TableError(
            f"{format_code_span(str(target))} is the same in every row used. Predict another "
            "column."
        )
    categorical = np.array(list(map(is_text, columns)))
    fingerprint = hashlib.sha256(values.tobytes() + categorical.tobytes()).digest()
    return Prepared(values[:, 1:], values[:, 0], categorical, len(complete_indices), fingerprint)


def _is_column(name: object, table: pd.DataFrame) -> bool:
    return pd.api.types.is_hashable(name) and name in table


def _encode_column(column: pd.Series) -> Array:
    if is_text(column):
        return pd.factorize(column)[0].astype(float)
    if column.dtype.kind == "M":
        return convert_dates_to_years(column.to_numpy("datetime64[us]"))
    values = column.to_numpy(float)
    if (scale := np.abs(values).max()) and not MIN_MAGNITUDE <= scale <= MAX_MAGNITUDE:
        size = "large" if scale > 1 else "small"
        raise TableError(
            f"The numbers in {format_code_span(str(column.name))} are too {size} to fit. Change "
            f"their units, so that the largest is between {MIN_MAGNITUDE:g} and {MAX_MAGNITUDE:g}."
        )
    return np.where(np.abs(values) < ZERO_THRESHOLD, 0, values)
