"""Select a degree by several methods. `Result` is lazy, so a step computes only what it shows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from app.charts import Axis
from app.lessons.common.polynomial_figures import TEMPERATURE_AXIS, TIME_AXIS
from app.state import ParameterValues
from core.arrays import Array, ArrayDict, BoolArray, IntArray
from core.experiments.cross_validation import score_folds
from core.experiments.polynomial import find_lowest_error_index
from core.experiments.trials import run_trials
from core.solvers.held_out import fit_excluding_rows
from core.tables.preprocessing import Prepared

from .dataset import MAX_DEGREE, ChoosingSettings, Dataset, make_dataset
from .search import MODEL_COUNT, compute_search_errors

RUN_COUNT = 10
SEALED = -1  # The value of the `committed` parameter until a degree is committed.
DEGREES, NO_ROWS = np.arange(MAX_DEGREE + 1), np.zeros(0, int)


def _compute_mse(weights: Array, features: Array, y: Array) -> Array:
    return np.asarray(np.mean((weights @ features - y) ** 2, axis=-1))


def _cross_validate(settings: ChoosingSettings, table: Prepared | None, run: int = 0) -> ArrayDict:
    data = make_dataset(settings, table)
    folds = data.split_folds(settings.folds, settings.seed + run)
    return score_folds(data.make_features(data.x), data.y, folds)


def _fit_all_points(settings: ChoosingSettings, table: Prepared | None) -> ArrayDict:
    data = make_dataset(settings, table)
    weights, reliable = fit_excluding_rows(data.make_features(data.x), data.y, NO_ROWS, 0)
    return {
        "weights": weights,
        "train_mse": _compute_mse(weights, data.make_features(data.x), data.y),
        "test_mse": _compute_mse(weights, data.make_features(data.test_x), data.test_y),
        "reliable": reliable,
    }


def _score_repeated_splits(settings: ChoosingSettings, table: Prepared | None) -> ArrayDict:
    """Return "mse" and "reliable", each of shape (2, RUN_COUNT, degrees).

    Index 0 of the first axis holds single 50/50 splits, and index 1 cross-validation runs.
    """
    data, split_scores = make_dataset(settings, table), []
    features = data.make_features(data.x)
    for run in range(RUN_COUNT):
        held_out_rows = data.split_folds(2, settings.seed + run)[0]
        weights, reliable = fit_excluding_rows(features, data.y, held_out_rows, 0)
        split_scores.append(
            {
                "mse": _compute_mse(weights, features[:, held_out_rows], data.y[held_out_rows]),
                "reliable": reliable,
            }
        )
    scores_by_method = (
        split_scores,
        [_cross_validate(settings, table, run) for run in range(RUN_COUNT)],
    )
    return {
        name: np.array(
            [[scores[name] for scores in method_scores] for method_scores in scores_by_method]
        )
        for name in split_scores[0]
    }


def find_best_degree(mse: Array, reliable: BoolArray) -> int:
    return find_lowest_error_index(np.sqrt(mse), reliable)


def find_mode(degrees: list[int]) -> tuple[int, int]:
    """Return the most frequent of `degrees` (the lowest, in a tie), and its count."""
    return Counter(sorted(degrees)).most_common(1)[0]


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[ChoosingSettings]
    axes: tuple[Axis, Axis]
    source: Prepared | None = None  # A user's table, which replaces the built-in data.

    def _run_cached(self, compute: Callable[..., ArrayDict]) -> ArrayDict:
        trials = run_trials(compute, self.parameters.settings, self.source)
        return {name: values[0] for name, values in trials.items()}

    @cached_property
    def data(self) -> Dataset:
        return make_dataset(self.parameters.settings, self.source)

    @cached_property
    def cv_scores(self) -> ArrayDict:
        return self._run_cached(_cross_validate)

    @cached_property
    def full_fit(self) -> ArrayDict:
        return self._run_cached(_fit_all_points)

    @cached_property
    def repeated_scores(self) -> ArrayDict:
        return self._run_cached(_score_repeated_splits)

    @cached_property
    def search_errors(self) -> ArrayDict:
        return self._run_cached(compute_search_errors)

    @cached_property
    def held_out_rows(self) -> IntArray:
        """The row indices of the displayed fold."""
        folds = self.data.split_folds(self.parameters["folds"], self.parameters["seed"])
        return folds[int(self.parameters.get_effective_value("fold")) - 1]

    @property
    def fold_count(self) -> int:
        return int(min(self.parameters["folds"], len(self.data.x)))

    @property
    def best_degree(self) -> int:
        return find_best_degree(self.cv_scores["mse"], self.cv_scores["reliable"])

    @property
    def one_se_threshold(self) -> float:
        """The lowest cross-validation MSE plus its standard error."""
        scores, degree = self.cv_scores, self.best_degree
        return float(scores["mse"][degree] + scores["standard_error"][degree])

    @property
    def one_se_degree(self) -> int:
        """The lowest reliable degree within `one_se_threshold`: the one-standard-error rule."""
        return int(
            np.argmax((self.cv_scores["mse"] <= self.one_se_threshold) & self.cv_scores["reliable"])
        )

    @property
    def best_training_degree(self) -> int:
        return find_best_degree(self.full_fit["train_mse"], self.full_fit["reliable"])

    @property
    def selected_degrees(self) -> list[list[int]]:
        """The best degree of each single split, and then of each cross-validation run."""
        methods = zip(self.repeated_scores["mse"], self.repeated_scores["reliable"], strict=True)
        return [
            list(map(find_best_degree, *method_scores, strict=True)) for method_scores in methods
        ]

    @property
    def committed_degree(self) -> int | None:
        return None if self.parameters["committed"] == SEALED else self.parameters["committed"]

    def get_winner_mse(self, split: str) -> float:
        return float(self.search_errors[f"{split}_mse"][self.parameters["models"] - 1])

    def make_table(self) -> pd.DataFrame:
        step = self.parameters["step"]
        if step == "many":
            return pd.DataFrame({"models": np.arange(1, MODEL_COUNT + 1)} | self.search_errors)
        if step == "tries":
            index_levels = (
                ["single split", "cross-validation"],
                range(1, RUN_COUNT + 1),
                DEGREES.tolist(),
            )
            index = pd.MultiIndex.from_product(index_levels, names=["method", "run", "degree"])
            columns = {name: values.ravel() for name, values in self.repeated_scores.items()}
            return pd.DataFrame(columns, index).reset_index()
        is_test_set_open = step == "test" and self.committed_degree is not None
        revealed_columns = ["train_mse", "test_mse"] if is_test_set_open else []
        return pd.DataFrame(
            self.cv_scores | {name: self.full_fit[name] for name in revealed_columns}
        )


def compute_result(parameters: ParameterValues[ChoosingSettings]) -> Result:
    uses_cars = parameters["data"] == "cars"
    axes = (
        (Axis("Horsepower"), Axis("Miles per gallon"))
        if uses_cars
        else (TIME_AXIS, TEMPERATURE_AXIS)
    )
    return precompute_result(Result(parameters, axes))


def precompute_result(result: Result) -> Result:
    """Evaluate the step's lazy properties now: the page shows progress only in `compute_result`."""
    result.make_table()
    return result
