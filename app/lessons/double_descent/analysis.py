"""The result of the double-descent experiment: error curves, their analysis and baselines."""

from dataclasses import dataclass

import pandas as pd

import core
from app.lessons.common.descent_analysis import DescentAnalysis, analyse_descent
from app.state import ParameterValues
from core.experiments import complexity
from core.experiments.descent import DescentCurves


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[core.DescentSettings]
    curves: DescentCurves
    analysis: DescentAnalysis
    linear_error: float  # Test MSE of a linear model of the inputs. NaN for Gaussian features.
    infinite_width_error: float  # Test MSE in the infinite-width limit. NaN if it is unknown.

    def make_table(self) -> pd.DataFrame:
        return self.curves.summary().assign(
            straight_line=self.linear_error, infinite_width=self.infinite_width_error
        )


def compute_result(parameters: ParameterValues[core.DescentSettings]) -> Result:
    curves = core.descent_curves(parameters.settings)
    return Result(
        parameters,
        curves,
        analyse_descent(curves),
        *complexity.compute_reference_errors(parameters.settings),
    )
