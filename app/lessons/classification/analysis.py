"""Fit a classifier at every size, and judge the selected size against the best one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.formatting import format_percent
from app.state import ParameterValues
from core import ClassifySettings
from core.experiments.classify import MAX_TREE_DEPTH, Classifiers, fit_classifiers

# The name of the parameter that sets each model's size.
SIZE_PARAMETERS = {"neighbours": "k", "tree": "depth", "forest": "trees"}
NEGLIGIBLE_PERCENTAGE_POINTS = 2  # Displayed errors that differ by at most this are tied.
CHANCE_PERCENT = 45  # A displayed error of this or more is not much better than chance.
Verdict = Literal["about right", "overfitting", "too simple", "not the best", "no use"]


def round_percent(error: float) -> float:
    """Convert the fraction `error` to a percentage, rounded as the page displays it."""
    return float(format_percent(error).removesuffix("%"))


def compare_errors(first: float, second: float) -> int:
    """Return the sign of `first - second` as displayed, or 0 if the difference is negligible."""
    difference = round_percent(first) - round_percent(second)
    if difference > NEGLIGIBLE_PERCENTAGE_POINTS:
        return 1
    return -1 if difference < -NEGLIGIBLE_PERCENTAGE_POINTS else 0


def is_near_chance(error: float) -> bool:
    return round_percent(error) >= CHANCE_PERCENT


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[ClassifySettings]
    fits: Classifiers
    full_tree_error: (
        float  # Test error of one tree of MAX_TREE_DEPTH. NaN unless model is "forest".
    )

    @property
    def model(self) -> str:
        return self.fits.model

    @property
    def size_index(self) -> int:
        return self.fits.find_size_index(
            self.parameters.get_effective_value(SIZE_PARAMETERS[self.model])
        )

    @property
    def size(self) -> int:
        return int(self.fits.sizes[self.size_index])

    @property
    def train_error(self) -> float:
        return float(self.fits.train_error[self.size_index])

    @property
    def test_error(self) -> float:
        return float(self.fits.test_error[self.size_index])

    @property
    def best_size(self) -> int:
        return int(self.fits.sizes[self.fits.test_error.argmin()])

    @property
    def best_test_error(self) -> float:
        return float(self.fits.test_error.min())

    @property
    def memorised_count(self) -> int:
        """The number of mislabelled training points whose wrong label the model predicts."""
        return int(self.fits.fits["repeated"][self.size_index])

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on the size. None for a forest, where more trees add no flexibility."""
        if self.model == "forest":
            return None
        if compare_errors(self.test_error, self.best_test_error) == 0:
            return "no use" if is_near_chance(self.test_error) else "about right"
        if is_near_chance(self.best_test_error):
            return "no use"
        if (self.size > self.best_size) != (self.model == "tree"):
            return "too simple"
        if compare_errors(self.train_error, self.test_error) < 0:
            return "overfitting"
        return "not the best"


def compute_result(parameters: ParameterValues[ClassifySettings]) -> Result:
    settings, model, edits = parameters.settings, parameters["model"], parameters["edits"]
    tree_fits = fit_classifiers(settings, "tree", edits) if model == "forest" else None
    full_tree_error = float(tree_fits.test_error[MAX_TREE_DEPTH - 1]) if tree_fits else np.nan
    return Result(parameters, fit_classifiers(settings, model, edits), full_tree_error)
