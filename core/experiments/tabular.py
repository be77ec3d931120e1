"""Fit random features at every width to a table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrays import Array, ArrayDict, IntArray, make_repr
from ..data.lazy_dataset import LazyDataset, make_dataset
from ..data.table_split import (
    MAX_TEST_ROW_COUNT,
    count_training_rows,
    encode_inputs,
    make_splits,
    make_table_features,
)
from ..fields import require_settings_type
from ..settings import TableSettings
from ..solvers.least_squares_path import PathSegment, fit_least_squares_path
from ..solvers.scoring import get_reliability, predict_all_widths
from ..solvers.spectral import compute_svd
from ..tables.preprocessing import Prepared
from ..work.cost import (
    FEATURE_VALUE_SECONDS,
    MULTIPLY_ADD_SECONDS,
    estimate_fit_seconds,
    estimate_svd_seconds,
)
from .descent import DescentCurves, score_path
from .trials import copy_settings, get_trial_seeds, run_trials

# Limits on the held-out rows used for misclassification rates and for predictions.
MAX_CLASSIFIED_ROW_COUNT = 400
MAX_PREDICTED_ROW_COUNT = 150
# Memory limit for the splits that are fitted concurrently, for any core count.
MAX_BATCH_BYTES = 160 * 2**20
MEMORY_RELEASE_INPUT_COUNT = 30
# The linear baseline drops singular values below this fraction of the largest.
COLLINEARITY_CUTOFF = np.array([1e-5])


class _SplitFit(NamedTuple):
    """The fits of one split. Labels are centred, and divided by the target's standard deviation."""

    segments: list[PathSegment]
    train: LazyDataset
    test: LazyDataset
    test_rows: IntArray  # Indices of the held-out rows.
    target_mean: float  # Over the training rows.
    linear_predictions: Array  # Of the linear baseline, at the held-out rows.
    distinct_row_count: int

    def predict(self, table: Prepared, max_rows: int) -> Array:
        """Predict up to `max_rows` held-out rows in target units, in shape (n_widths, n_rows)."""
        leading_rows = LazyDataset(
            lambda feature_slice, _: self.test.feature_function(feature_slice, slice(max_rows)),
            self.test.labels[:, :max_rows],
        )
        return np.asarray(
            self.target_mean
            + table.y.std() * predict_all_widths(self.segments, leading_rows)[0, 1:]
        )


def _iter_split_fits(settings: TableSettings, table: Prepared) -> Iterator[_SplitFit]:
    seed, width = settings.seed, settings.max_width
    frequency_scale = settings.frequency / np.sqrt(len(table.categorical))
    get_feature_factory = lru_cache(1)(
        lambda input_count: make_table_features(
            input_count, seed, width, frequency_scale, settings.ripple
        )
    )
    for train, test in make_splits(table, seed, settings.n_train, MAX_TEST_ROW_COUNT):
        x, target_mean = encode_inputs(table, train), table.y[train].mean()
        y, bind_inputs = (table.y - target_mean) / table.y.std(), get_feature_factory(x.shape[1])
        labels = np.stack([y, np.zeros(len(y))])  # A table has no separate noise component.
        # Compute features once per distinct row, so that duplicates are bitwise equal.
        _, unique_indices, inverse_indices = np.unique(
            _view_rows_as_bytes(x[train]), return_index=True, return_inverse=True
        )
        compute_features = bind_inputs(x[train[unique_indices]])
        train_features = compute_features(slice(None), slice(None))[:, inverse_indices]
        svd = compute_svd(x[train].T, y[None, train], centred=True)
        gains = svd.compute_truncated_gains(COLLINEARITY_CUTOFF, 0)[0]
        coefficients = svd.compute_weights(gains)[0, 0]
        yield _SplitFit(
            fit_least_squares_path(train_features, labels[:, train], settings.ridge),
            make_dataset(train_features, labels[:, train]),
            LazyDataset(bind_inputs(x[test]), labels[:, test]),
            test,
            target_mean,
            (x[test] - x[train].mean(axis=0)) @ coefficients,
            len(unique_indices),
        )


def _view_rows_as_bytes(rows: Array) -> NDArray[np.void]:
    """View each row as bytes, which compare much faster. Adding 0.0 turns -0.0 into 0.0."""
    return np.ascontiguousarray(rows + 0.0).view(f"V{rows[0].nbytes}")[:, 0]


def _score_split(table: Prepared, split_fit: _SplitFit) -> ArrayDict:
    scores = score_path(split_fit.segments, split_fit.train, split_fit.test)
    scores["line"] = np.mean(
        (split_fit.linear_predictions - split_fit.test.labels[0]) ** 2, keepdims=True
    )[0]
    if table.is_yes_or_no:
        linear_predictions = (
            split_fit.target_mean
            + table.y.std() * split_fit.linear_predictions[:MAX_CLASSIFIED_ROW_COUNT]
        )
        baseline = np.full_like(linear_predictions, split_fit.target_mean)
        predictions = np.vstack(
            [baseline, linear_predictions, split_fit.predict(table, MAX_CLASSIFIED_ROW_COUNT)]
        )
        scores["misclassified"] = compute_misclassification_rate(
            predictions, table.y[split_fit.test_rows[:MAX_CLASSIFIED_ROW_COUNT]]
        )
    return scores | {"distinct": np.array(split_fit.distinct_row_count)}


def compute_misclassification_rate(predictions: Array, labels: Array) -> Array:
    """Return the error rate of each row of `predictions`. A value above 0.5 predicts class 1."""
    return np.asarray(np.mean((predictions > 0.5) != labels, axis=-1))


def run_table_trial(settings: TableSettings, table: Prepared) -> ArrayDict:
    split_scores = [
        _score_split(table, split_fit) for split_fit in _iter_split_fits(settings, table)
    ]
    if table.encoded_inputs > MEMORY_RELEASE_INPUT_COUNT:
        # Otherwise each thread's heap retains its freed memory.
        pa.system_memory_pool().release_unused()
    minima = {
        name: np.min([s[name] for s in split_scores], axis=0) for name in ("reliable", "distinct")
    }
    return {
        name: np.mean([scores[name] for scores in split_scores], axis=0) for name in split_scores[0]
    } | minima


def run_predictions_trial(settings: TableSettings, table: Prepared) -> ArrayDict:
    split_fits = list(_iter_split_fits(settings, table))
    predictions = np.hstack(
        [split_fit.predict(table, MAX_PREDICTED_ROW_COUNT) for split_fit in split_fits]
    )
    deviations = (predictions - table.y.mean()) / table.y.std()
    return {
        "rows": np.hstack(
            [split_fit.test_rows[:MAX_PREDICTED_ROW_COUNT] for split_fit in split_fits]
        ),
        # float32 halves the memory, and is precise enough for deviations from the mean.
        "deviations": deviations.clip(-1e30, 1e30).astype("f4"),
        "reliable": np.all(
            [get_reliability(split_fit.segments)[1:] for split_fit in split_fits], axis=0
        ),
    }


class HeldOutPredictions(NamedTuple):
    actual: Array
    predicted: Array
    reliable: bool


def predict_held_out_rows(
    table: Prepared, settings: TableSettings, curves: DescentCurves, width: int
) -> HeldOutPredictions:
    """Predict at `width`, in the trial with the median peak. One cached fit serves all widths."""
    peak_errors = curves.test.trials[:, min(curves.threshold, settings.max_width) - 1]
    seed = settings.seed + int(np.argsort(peak_errors)[len(peak_errors) // 2])
    trial_settings = copy_settings(_reset_polynomial_settings(settings), seed=seed, trials=1)
    results = run_trials(
        run_predictions_trial,
        trial_settings,
        table,
        seconds=estimate_table_seconds(table, trial_settings),
    )
    predicted = table.y.mean() + table.y.std() * results["deviations"][0, width - 1].astype(float)
    return HeldOutPredictions(
        table.y[results["rows"][0]], predicted, bool(results["reliable"][0, width - 1])
    )


def _reset_polynomial_settings(settings: TableSettings) -> TableSettings:
    """Reset the polynomial-only fields, which would cause needless cache misses."""
    return replace(settings, degree=0, max_degree=0, points=1, every_row=False)


def estimate_table_seconds(table: Prepared, settings: TableSettings) -> float:
    n_train, row_count = count_training_rows(table, settings.n_train), len(table.y)
    input_count = table.encoded_inputs
    feature_seconds = (
        row_count
        * input_count
        * (2 * FEATURE_VALUE_SECONDS + MULTIPLY_ADD_SECONDS * settings.max_width)
    )
    fit_seconds = estimate_fit_seconds(
        n_train, settings.max_width, min(row_count - n_train, MAX_TEST_ROW_COUNT)
    )
    # Cost of the ripples.
    feature_seconds += (
        row_count
        * settings.max_width
        * (FEATURE_VALUE_SECONDS + MULTIPLY_ADD_SECONDS * input_count)
    )
    split_count = row_count if table.is_small else 1
    sampling_seconds = 3 * FEATURE_VALUE_SECONDS * input_count * settings.max_width
    return settings.trials * (
        sampling_seconds
        + split_count
        * (feature_seconds + fit_seconds + estimate_svd_seconds(n_train, input_count, True))
    )


@dataclass(frozen=True)
class TableDescent:
    """Errors as MSE divided by the target's variance, so predicting the mean scores about 1.

    Attributes
    ----------
    curves : DescentCurves
        Errors against width. Its `threshold` is the median number of distinct training rows.
    line : float
        Median test error of a linear fit.
    training_rows : int
        Number of training rows in each split.
    distinct : tuple of int
        Minimum and maximum number of distinct training rows over the splits.
    misclassified : ndarray of shape (max_width + 2,) or None
        For a binary target, the median misclassification rates of the constant baseline, the linear
        fit, and then each width.
    """

    curves: DescentCurves
    line: float
    training_rows: int
    distinct: tuple[int, int]
    misclassified: Array | None

    __repr__ = make_repr("line", "training_rows", "distinct", "curves")


def table_descent(table: Prepared, settings: TableSettings) -> TableDescent:
    """Fit random features at every width, over repeated random splits of a table.

    Parameters
    ----------
    table : Prepared
        Result of `prepare_table`.
    settings : TableSettings
        Uses `n_train`, `max_width`, `frequency`, `trials`, `ridge`, `seed` and `ripple`.

    Returns
    -------
    TableDescent
        `curves`, the linear fit's error `line`, and `misclassified` for a binary target. Errors are
        MSE divided by the target's variance.
    """
    validate_table_arguments(table, settings)
    scores = _score_all_splits(table, settings)
    distinct = np.sort(scores["distinct"]).tolist()
    curves = DescentCurves(scores, 0.0, distinct[len(distinct) // 2], settings.ridge)
    return TableDescent(
        curves,
        float(np.median(scores["line"])),
        count_training_rows(table, settings.n_train),
        (distinct[0], distinct[-1]),
        np.median(scores["misclassified"], axis=0) if table.is_yes_or_no else None,
    )


def _score_all_splits(table: Prepared, settings: TableSettings) -> ArrayDict:
    key_settings = _reset_polynomial_settings(settings)
    seeds = get_trial_seeds(settings)
    trial_seconds = estimate_table_seconds(table, settings) / settings.trials
    # A split holds about 3 copies of its inputs, 3 of its frequencies, and the feature values.
    split_bytes = 8 * table.encoded_inputs * 3 * (len(table.y) + settings.max_width) + 8 * 2**20
    batch_size, batch_results = max(MAX_BATCH_BYTES // split_bytes, 1), []
    for start in range(0, len(seeds), batch_size):
        batch_seeds = seeds[start : start + batch_size]
        batch_settings = copy_settings(key_settings, seed=batch_seeds[0], trials=len(batch_seeds))
        batch_results.append(
            run_trials(
                run_table_trial, batch_settings, table, seconds=trial_seconds * len(batch_seeds)
            )
        )
    return {
        name: np.concatenate([result[name] for result in batch_results])
        for name in batch_results[0]
    }


def validate_table_arguments(table: Prepared, settings: TableSettings) -> None:
    require_settings_type(settings, TableSettings)
    if not isinstance(table, Prepared):
        raise ValueError(f"table must come from prepare_table, not be a {type(table).__name__}.")
