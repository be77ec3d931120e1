"""The result of the one-input view, and the category of its fit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.state import ParameterValues
from core.arrays import Array
from core.experiments import one_input
from core.experiments.descent import DescentCurves
from core.experiments.extrema import find_minimum, is_tiny_error
from core.experiments.one_input import OneInputSample
from core.settings import OneInputSettings

X_GRID = np.linspace(-1, 1, 161)
# A test error up to this multiple of the best narrow model's counts as close to it.
CLOSE_ERROR_RATIO = 2.0
# A good fit's MSE from the true function is below this fraction of that function's variance.
MAX_RELATIVE_MSE = 0.25
MAX_DEVIATION = 1.0  # A good fit is never further than this from the true function.

type FitCategory = Literal[
    "unknown", "exact", "right", "lucky", "recovered", "wild", "wiggly", "noisy", "loose", "stiff"
]


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[OneInputSettings]
    sample: OneInputSample
    curves: DescentCurves
    labels: Array
    weights: Array
    alternative_weights: Array | None  # An interpolating fit whose norm is not the minimum.

    def get_error(self, split: Literal["train", "test"]) -> float:
        """Return the MSE on `split` at the selected width, or NaN if the fit is unreliable."""
        curve = self.curves.train if split == "train" else self.curves.test
        index = len(self.weights) - 1
        return float(curve.median[index] if curve.reliable[index] else np.nan)

    def predict(self, weights: Array, x: Array = X_GRID) -> Array:
        return np.asarray(weights @ self.sample.compute_features(x, len(weights)))

    @property
    def y_limit(self) -> float:
        """The largest absolute label that the y axis shows."""
        return max(2.5, np.ceil(np.abs(self.labels).max()))

    @property
    def x_grid(self) -> Array:
        return np.union1d(X_GRID, self.sample.train[0])

    @property
    def fit_category(self) -> FitCategory:
        """The category of the fit, from both its plotted curve and its errors."""
        width, point_count, curves = len(self.weights), len(self.labels), self.curves
        test_error = self.get_error("test")
        best = find_minimum(curves.test, curves.widths < point_count)
        if np.isnan(test_error) or not best:
            return "unknown"
        truth = one_input.evaluate_true_function(self.x_grid)
        prediction = self.predict(self.weights, self.x_grid)
        mse = float(np.mean((prediction - truth) ** 2))
        overfits = test_error > 4 * self.get_error("train")
        if is_tiny_error(mse, truth.var()):
            return "exact"
        exceeds_max_deviation = np.abs(prediction - truth).max() > MAX_DEVIATION
        max_relative_mse = (
            MAX_RELATIVE_MSE
            if test_error <= CLOSE_ERROR_RATIO * best.value
            else MAX_RELATIVE_MSE / 10
        )
        if not exceeds_max_deviation and mse < max_relative_mse * truth.var():
            has_descended = (
                width > point_count
                and curves.test.median[point_count - 1] > CLOSE_ERROR_RATIO * test_error
            )
            return "recovered" if has_descended else "lucky" if width >= point_count else "right"
        if np.abs(prediction).max() > self.y_limit or (
            exceeds_max_deviation and overfits and test_error > curves.guess
        ):
            return "wild"
        if width >= point_count:
            return "wiggly"
        noiseless_prediction = self.predict(
            self.sample.fit_weights(width, self.sample.train[1][0])[0], self.x_grid
        )
        if np.mean((noiseless_prediction - truth) ** 2) < mse / 2:
            return "noisy"
        return "loose" if overfits else "stiff"


def compute_result(parameters: ParameterValues[OneInputSettings]) -> Result:
    settings, width = parameters.settings, parameters["width"]
    sample = one_input.sample_one_input(settings)
    labels = np.array([1, settings.noise]) @ sample.train[1]
    weights = sample.fit_weights(width, labels)[0]
    alternative_weights = (
        weights + sample.compute_null_space_weights(width)
        if parameters["other"] and width > len(labels)
        else None
    )
    return Result(
        parameters,
        sample,
        one_input.compute_one_input_curves(settings),
        labels,
        weights,
        alternative_weights,
    )
