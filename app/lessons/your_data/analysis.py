"""Compare a flexible model on a table with the linear and mean baselines."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from app.charts import Axis
from app.lessons.common.descent_analysis import DescentAnalysis
from app.lessons.common.polynomial_analysis import Result
from app.state import ParameterValues
from core import TableSettings
from core.experiments.extrema import (
    MIN_PEAK_RATIO,
    CurvePoint,
    compare_errors,
    find_minimum,
    find_peak,
)
from core.experiments.polynomial import compute_zero_threshold
from core.experiments.spread import NEGLIGIBLE_ERROR_RATIO, Spread
from core.experiments.table_polynomial import compute_misclassification_by_degree
from core.experiments.tabular import HeldOutPredictions, TableDescent
from core.tables.preprocessing import Prepared

MEAN_BASELINE, LINEAR_BASELINE = "Guessing the mean", "A straight line"
SMALL_MODEL, WIDEST_MODEL, POLYNOMIAL_MODEL = "A small model", "The widest model", "A curve"


@dataclass(frozen=True)
class Target:
    axis: Axis
    name: str
    table: Prepared
    class_labels: list[str] | None  # Labels of 0 and 1, or None if the target is not binary.

    def convert_to_rmse(self, error: float) -> float:
        """Convert `error`, an MSE divided by the target's variance, to RMSE in target units."""
        return float(error**0.5 * self.table.y.std())


@dataclass(frozen=True)
class MultiInputResult:
    parameters: ParameterValues[TableSettings]
    descent: TableDescent
    analysis: DescentAnalysis
    held_out: HeldOutPredictions  # Predictions at the selected width.
    target: Target

    def get_misclassification_rates(self) -> dict[str, float]:
        """Return the rate of each model in `get_model_errors`, or {} for a non-binary target."""
        if (rates := self.descent.misclassified) is None:
            return {}
        small_width = int(self.analysis.best_small.x) if self.analysis.best_small else 0
        rate_indices = {
            MEAN_BASELINE: 0,
            LINEAR_BASELINE: 1,
            SMALL_MODEL: 1 + small_width,
            WIDEST_MODEL: -1,
        }
        return {name: rates[rate_indices[name]] for name in self.get_model_errors()}

    def get_model_errors(self) -> dict[str, float]:
        """Return each model's test MSE divided by the target's variance, by display name."""
        analysis = self.analysis
        widest = analysis.widest if analysis.max_width >= analysis.threshold else None
        models = {
            name: p.value
            for name, p in ((SMALL_MODEL, analysis.best_small), (WIDEST_MODEL, widest))
            if p
        }
        return {
            MEAN_BASELINE: analysis.baseline_error,
            LINEAR_BASELINE: self.descent.line,
            **models,
        }

    def make_table(self) -> pd.DataFrame:
        return self.descent.curves.summary().assign(straight_line=self.descent.line)


@dataclass(frozen=True)
class SingleInputResult:
    polynomial: Result
    x_axis: Axis
    target: Target

    @property
    def peak(self) -> CurvePoint | None:
        """The validation error's peak, if a later minimum past the threshold beats the mean."""
        fits = self.polynomial.fits
        errors, degrees = fits.validation_by_degree, np.arange(len(fits.reliable_by_degree))
        curve = Spread(
            degrees, errors[None], fits.reliable_by_degree[None], compute_zero_threshold(errors)
        )
        peak = find_peak(curve, MIN_PEAK_RATIO)
        minimum = find_minimum(curve, degrees > fits.threshold)
        if peak and minimum and peak.x < minimum.x and minimum.value < errors[0]:
            return peak
        return None

    def get_misclassification_rates(self) -> dict[str, float]:
        """Return the rate of each model in `get_model_errors`, or {} for a non-binary target."""
        if not self.target.class_labels:
            return {}
        fits = self.polynomial.fits
        mean_baseline, linear_baseline, *_ = compute_misclassification_by_degree(
            self.polynomial.unregularised
        )
        best_degree = (
            2 + np.where(fits.reliable_by_degree, fits.validation_by_degree, np.inf)[2:].argmin()
        )
        rates = {
            MEAN_BASELINE: mean_baseline,
            LINEAR_BASELINE: linear_baseline,
            POLYNOMIAL_MODEL: compute_misclassification_by_degree(fits)[best_degree],
        }
        return {name: rates[name] for name in self.get_model_errors()}

    def get_model_errors(self) -> dict[str, float]:
        """Return each model's validation RMSE. The linear baseline is unregularised."""
        fits = self.polynomial.fits
        mean_baseline, linear_baseline, *_ = self.polynomial.unregularised.validation_by_degree
        polynomial_errors = fits.validation_by_degree[2:][fits.reliable_by_degree[2:]]
        return {MEAN_BASELINE: mean_baseline, LINEAR_BASELINE: linear_baseline} | (
            {POLYNOMIAL_MODEL: polynomial_errors.min()} if len(polynomial_errors) else {}
        )

    def make_table(self) -> pd.DataFrame:
        return self.polynomial.fits.by_degree


def find_winners(errors: dict[str, float]) -> list[str]:
    """Return the keys of `errors` that tie with the minimum, on the scale of the first error."""
    scale = next(iter(errors.values())) or 1
    min_error = min(errors.values()) / scale
    return [
        name
        for name, error in errors.items()
        if compare_errors(error / scale, min_error, NEGLIGIBLE_ERROR_RATIO) <= 0
    ]
