"""Analysis of the double-descent curve at several levels of label noise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

import core
from app.lessons.common.descent_analysis import DescentAnalysis, analyse_descent
from app.state import ParameterValues
from core.arrays import Array, ArrayDict, IntArray
from core.experiments.descent import DescentCurves
from core.experiments.extrema import compare_errors
from core.solvers.scoring import evaluate_at_noise

NOISE_LEVELS = np.arange(101) / 100


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues[core.DescentSettings]
    curves: dict[float, DescentCurves]  # Keyed by noise level, in ascending order.
    analyses: dict[float, DescentAnalysis]  # Keyed like `curves`.
    noiseless_curves: DescentCurves
    noiseless_analysis: DescentAnalysis

    @cached_property
    def winning_noise_ranges(self) -> list[tuple[float, float]] | None:
        return find_winning_noise_ranges(self.noiseless_curves)

    def decompose_error(self, noise: float) -> ArrayDict:
        """Split test error at `noise` into three fractions of shape (widths,), which sum to 1.

        They are fractions of the median curve, so that they agree with the plotted curves.
        """
        test = self.curves[noise].test
        total = np.where(test.reliable & (test.median > test.zero), test.median, np.nan)
        clean_share = np.minimum(self.noiseless_curves.test.median / total, 1)
        floor_share = np.minimum(noise**2 / total, 1 - clean_share)
        return {
            "clean_share": clean_share,
            "added_share": 1 - clean_share - floor_share,
            "floor_share": floor_share,
        }

    def make_table(self) -> pd.DataFrame:
        tables = {
            noise: curves.summary().assign(**self.decompose_error(noise))
            for noise, curves in self.curves.items()
        }
        return pd.concat(tables, names=["noise"]).reset_index("noise")


def compute_result(parameters: ParameterValues[core.DescentSettings]) -> Result:
    noiseless_curves = core.descent_curves(parameters.settings).with_noise(0)
    curves = {noise: noiseless_curves.with_noise(noise) for noise in sorted(parameters["levels"])}
    analyses = {noise: analyse_descent(noisy_curves) for noise, noisy_curves in curves.items()}
    return Result(parameters, curves, analyses, noiseless_curves, analyse_descent(noiseless_curves))


def compute_error_by_noise(curves: DescentCurves, noise_levels: Array, widths: IntArray) -> Array:
    """Return the median test MSE over trials, with shape (len(noise_levels), len(widths))."""
    coefficients = curves.scores["test"][:, widths - 1].transpose(1, 0, 2, 3)
    sorted_errors = np.sort(evaluate_at_noise(coefficients, noise_levels[:, None, None]), axis=2)
    trial_count = sorted_errors.shape[2]
    median: Array = (
        sorted_errors[..., (trial_count - 1) // 2] + sorted_errors[..., trial_count // 2]
    ) / 2
    return median


def find_winning_noise_ranges(curves: DescentCurves) -> list[tuple[float, float]] | None:
    """Return the noise ranges, within 0 to 1, in which the widest model beats every small one.

    Return None if there is no reliable model on one side of the threshold.
    """
    widths, reliable = curves.widths, curves.test.reliable
    small_widths = widths[reliable & (widths < curves.threshold)]
    if not (len(small_widths) and reliable[-1] and widths[-1] > curves.threshold):
        return None
    errors = compute_error_by_noise(curves, NOISE_LEVELS, np.append(small_widths, widths[-1]))
    error_pairs = zip(errors[:, -1].tolist(), errors[:, :-1].min(axis=1).tolist(), strict=True)
    wins = [compare_errors(widest, best_small) < 0 for widest, best_small in error_pairs]
    runs = [list(run) for is_win, run in groupby(range(len(wins)), wins.__getitem__) if is_win]
    return [(float(NOISE_LEVELS[run[0]]), float(NOISE_LEVELS[run[-1]])) for run in runs]
