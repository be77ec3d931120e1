"""Fit many noisy samples, and decompose the expected MSE into bias², variance and noise²."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from app.state import ParameterValues
from core import PolynomialSettings
from core.arrays import ArrayDict
from core.experiments.bias_variance import NoisyFits, compute_bias_variance, fit_noisy_samples
from core.experiments.extrema import is_tiny_error
from core.experiments.polynomial import find_lowest_error_index
from core.fields import get_declared_settings
from core.parameter_types import LogRange

ERROR_COMPONENTS = ("bias_squared", "variance", "noise")
_RIDGE_TYPE = get_declared_settings(PolynomialSettings)["ridge"].kind
assert isinstance(_RIDGE_TYPE, LogRange)
RIDGES = _RIDGE_TYPE.slider_positions[1:]


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[PolynomialSettings]
    samples: NoisyFits
    by_degree: ArrayDict
    sweep: ArrayDict  # The charted components: one row per degree or per ridge strength.

    @property
    def current_errors(self) -> dict[str, float]:
        """The selected model's MSE components and their total. NaN if the fit is unreliable."""
        degree, reliable = self.parameters["degree"], self.by_degree["reliable"]
        return {
            name: float(self.by_degree[name][degree]) if reliable[degree] else np.nan
            for name in (*ERROR_COMPONENTS, "total")
        }

    @property
    def baseline_mse(self) -> float:
        """The total MSE of the least flexible model in `sweep`: the scale for negligible errors."""
        return float(self.sweep["total"][0 if self.parameters["along"] == "degree" else -1])

    @property
    def is_tiny(self) -> bool:
        return is_tiny_error(self.current_errors["total"], self.baseline_mse)

    @property
    def best_index(self) -> int:
        """The index of the reliable row of `sweep` with the lowest total MSE."""
        return find_lowest_error_index(np.sqrt(self.sweep["total"]), self.sweep["reliable"])

    @property
    def dominant_component(self) -> str | None:
        """The component that is more than half of the total MSE, or None."""
        errors = self.current_errors
        return next((name for name in ERROR_COMPONENTS if errors[name] > errors["total"] / 2), None)

    def make_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.sweep)


def compute_result(parameters: ParameterValues[PolynomialSettings]) -> Result:
    settings = parameters.settings
    sweep = by_degree = compute_bias_variance(settings)
    if parameters["along"] == "ridge":
        by_ridge = [compute_bias_variance(replace(settings, ridge=ridge)) for ridge in RIDGES]
        sweep = {"ridge": np.array(RIDGES)} | {
            name: np.array([components[name][settings.degree] for components in by_ridge])
            for name in by_degree
        }
    return Result(parameters, fit_noisy_samples(settings), by_degree, sweep)
