"""Analysis of the smallest singular value, and of the weights' sensitivity to label noise."""

from dataclasses import dataclass

import pandas as pd

import core
from app.lessons.common.descent_analysis import DescentAnalysis, analyse_descent
from app.state import ParameterValues
from core.experiments.ablations import SWITCHES
from core.experiments.descent import DescentCurves
from core.experiments.extrema import CurvePoint, find_maximum, get_point_at
from core.experiments.singular import SingularCurves
from core.experiments.spread import Spread


@dataclass(frozen=True)
class SingularValueAnalysis:
    threshold: int
    max_width: int
    minimum: CurvePoint | None  # Of the smallest singular value. None if below rounding error.
    first_unreliable_width: int | None
    smallest_at_widest: CurvePoint | None
    # Sensitivity is the squared change in the weights for label noise of standard deviation 1.
    max_sensitivity: CurvePoint | None
    sensitivity_at_widest: CurvePoint | None


def analyse_singular_values(curves: SingularCurves, threshold: int) -> SingularValueAnalysis:
    max_width = int(curves.widths[-1])
    # Interlacing: each feature lowers the smallest singular value up to the threshold, and
    # raises it afterwards.
    width_of_minimum = min(threshold, max_width)
    unreliable_widths = curves.widths[~curves.smallest.reliable]
    is_sensitivity_reliable = get_point_at(curves.sensitivity, width_of_minimum) is not None
    return SingularValueAnalysis(
        threshold=threshold,
        max_width=max_width,
        minimum=get_point_at(curves.smallest, width_of_minimum),
        first_unreliable_width=int(unreliable_widths[0]) if len(unreliable_widths) else None,
        smallest_at_widest=get_point_at(curves.smallest, max_width),
        max_sensitivity=find_maximum(curves.sensitivity) if is_sensitivity_reliable else None,
        sensitivity_at_widest=get_point_at(curves.sensitivity, max_width),
    )


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[core.DescentSettings]
    curves: SingularCurves
    analysis: SingularValueAnalysis
    descent_curves: DescentCurves
    descent_analysis: DescentAnalysis

    def compute_ablations(self) -> dict[str, Spread]:
        """Return the test error curve of each enabled ablation, by parameter name."""
        settings, cutoff = self.parameters.settings, self.parameters["cutoff"]
        enabled_names = [name for name in SWITCHES.labels if self.parameters[name]]
        return {name: core.peak_switch(settings, name, cutoff) for name in enabled_names}

    def make_table(self) -> pd.DataFrame:
        table = self.curves.summary()
        ablations = {f"test_mse_{name}": curve for name, curve in self.compute_ablations().items()}
        for name, curve in {"test_mse": self.descent_curves.test, **ablations}.items():
            table[name] = table.width.map(pd.Series(curve.median, curve.x))
        return table


def compute_result(parameters: ParameterValues[core.DescentSettings]) -> Result:
    curves = core.singular_curves(parameters.settings)
    descent_curves = core.descent_curves(parameters.settings)
    analysis = analyse_singular_values(curves, parameters["n_train"])
    return Result(parameters, curves, analysis, descent_curves, analyse_descent(descent_curves))
