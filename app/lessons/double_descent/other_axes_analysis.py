"""The result of the other-axes view: test error, effective parameters and weight norm."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from app.state import ParameterValues
from core import DescentSettings, descent_curves
from core.experiments import complexity
from core.experiments.extrema import MIN_BUMP_RATIO, CurvePoint, find_maximum, get_point_at
from core.experiments.spread import Spread

MEASURE_LABELS = {"effective": "Effective parameters", "norm": "Size of the weights"}


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[DescentSettings]
    test: Spread  # Test MSE at the widths of `make_effective_width_grid`.
    measures: dict[str, Spread]  # At the same widths, with the keys of MEASURE_LABELS.

    @property
    def measure(self) -> Spread:
        return self.measures[self.parameters["measure"]]

    @property
    def measure_label(self) -> str:
        return MEASURE_LABELS[self.parameters["measure"]]

    @property
    def turning_point(self) -> CurvePoint | None:
        """The measure's maximum, if it is over MIN_BUMP_RATIO times the widest model's value."""
        maximum = find_maximum(self.measure)
        widest = get_point_at(self.measure, self.parameters["max_width"])
        return (
            maximum
            if maximum and widest and maximum.value > MIN_BUMP_RATIO * widest.value
            else None
        )

    def get_measure_and_error(self, width: float) -> tuple[float, float]:
        """Return the measure and the test error at `width`, or NaNs if either is unreliable."""
        measure, test = get_point_at(self.measure, width), get_point_at(self.test, width)
        return (measure.value, test.value) if measure and test else (np.nan, np.nan)

    def interpolate_rising_branch(self, measure_value: float) -> float | None:
        """Interpolate test error at `measure_value` over the widths up to the turning point.

        The interpolation is linear on log-log axes. Return None if `measure_value` is out of range.
        """
        on_branch = self.test.reliable & (
            self.test.x <= (self.turning_point.x if self.turning_point else 0)
        )
        x, y = (
            np.log(curve.median[on_branch].clip(min=1e-100)) for curve in (self.measure, self.test)
        )
        if not (len(x) and x.min() <= np.log(measure_value) <= x.max()):
            return None
        return float(np.exp(np.interp(np.log(measure_value), np.sort(x), y[np.argsort(x)])))

    def make_table(self) -> pd.DataFrame:
        effective, norm = (curve.median for curve in self.measures.values())
        medians = {"effective": effective, "weight_norm": norm, "test_mse": self.test.median}
        return pd.DataFrame({"width": self.test.x, **medians, "reliable": self.test.reliable})


def compute_result(parameters: ParameterValues[DescentSettings]) -> Result:
    effective = complexity.compute_effective_curve(parameters.settings)
    curves = descent_curves(parameters.settings)
    test, norm = (
        replace(effective, trials=curve.trials[:, effective.x.astype(int) - 1])
        for curve in (curves.test, curves.weight_norm)
    )
    return Result(parameters, test, {"effective": effective, "norm": norm})
