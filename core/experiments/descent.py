"""Fit random features at every width. Three lessons share this computation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, BoolArray, IntArray, make_repr
from ..data.lazy_dataset import LazyDataset, make_dataset
from ..data.random_features import Trial
from ..fields import require_settings_type
from ..settings import DescentSettings
from ..solvers.least_squares_path import PathSegment, fit_least_squares_path
from ..solvers.mixed_precision import compute_residual_grams_mixed_precision
from ..solvers.scoring import (
    compute_baseline_gram,
    compute_residual_grams,
    compute_weight_grams,
    evaluate_at_noise,
    get_reliability,
)
from ..work.cost import estimate_fit_seconds
from .spread import Spread
from .trials import get_trial_seeds, run_linear_trials


def score_all_widths(train: LazyDataset, test: LazyDataset, width: int, ridge: float) -> ArrayDict:
    """Fit widths 1 to `width`, and return Gram matrices that apply to every noise level."""
    features = train.compute_features(0, width)
    segments = fit_least_squares_path(features, train.labels, ridge)
    return score_path(segments, make_dataset(features, train.labels), test)


def score_path(segments: list[PathSegment], train: LazyDataset, test: LazyDataset) -> ArrayDict:
    return {
        "train": compute_residual_grams(segments, train)[1:],
        "test": compute_residual_grams_mixed_precision(segments, test)[1:],
        "weights": compute_weight_grams(segments)[1:],
        "reliable": get_reliability(segments)[1:],
        "guess": compute_baseline_gram(train.labels, test.labels),
    }


def run_descent_trial(settings: DescentSettings) -> ArrayDict:
    trial = Trial(settings)
    train = trial.sample_dataset("train", settings.n_train)
    test = trial.sample_dataset("test", settings.n_test)
    return score_all_widths(train, test, settings.max_width, settings.ridge)


def estimate_descent_seconds(settings: DescentSettings) -> float:
    return settings.trials * estimate_fit_seconds(
        settings.n_train, settings.max_width, settings.n_test
    )


@dataclass(frozen=True)
class DescentCurves:
    """Errors against width, at one noise level.

    Attributes
    ----------
    train, test : Spread
        MSE by trial and width.
    weight_norm : Spread
        Euclidean norm of the weights, by trial and width.
    guess : float
        Median test MSE of predicting the mean training label.
    threshold : int
        Interpolation threshold: the width that equals the number of training examples.
    """

    scores: ArrayDict  # Results of `score_all_widths`, stacked over trials.
    noise: float
    threshold: int
    ridge: float

    __repr__ = make_repr("threshold", "noise", "ridge", "guess", "test")

    @property
    def widths(self) -> IntArray:
        return np.arange(1, self.scores["reliable"].shape[1] + 1)

    @cached_property
    def train(self) -> Spread:
        return self._make_spread(evaluate_at_noise(self.scores["train"], self.noise))

    @cached_property
    def test(self) -> Spread:
        return self._make_spread(evaluate_at_noise(self.scores["test"], self.noise))

    @cached_property
    def weight_norm(self) -> Spread:
        return self._make_spread(np.sqrt(evaluate_at_noise(self.scores["weights"], self.noise)))

    @cached_property
    def guess(self) -> float:
        """The median test MSE of predicting the mean training label."""
        return float(np.median(evaluate_at_noise(self.scores["guess"], self.noise)))

    def with_noise(self, noise: float) -> DescentCurves:
        """Return the curves for the noise standard deviation `noise`, without refitting."""
        return replace(self, noise=noise)

    def summary(self) -> pd.DataFrame:
        """Return a row for each width, with medians and quartiles over the trials."""
        columns: ArrayDict = {"width": self.widths}
        for name, spread in (("train_mse", self.train), ("test_mse", self.test)):
            columns[name] = spread.median
            columns[f"{name}_q25"] = spread.quantile(0.25)
            columns[f"{name}_q75"] = spread.quantile(0.75)
        columns["test_mse_mean"] = self.test.mean
        columns["weight_norm"] = self.weight_norm.median
        return pd.DataFrame(columns | {"reliable": self.test.reliable})

    def _make_spread(self, values: Array) -> Spread:
        return Spread(self.widths, values, self.scores["reliable"])


def descent_curves(settings: DescentSettings) -> DescentCurves:
    """Compute training error, test error and weight norm against width.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. Widths run from 1 to `max_width`.

    Returns
    -------
    DescentCurves
        `train`, `test` and `weight_norm`, each a `Spread` whose `trials` has shape (trials,
        max_width), with the baseline error `guess` and `summary()`.
    """
    require_settings_type(settings, DescentSettings)
    scores = run_linear_trials(
        run_descent_trial, settings, seconds=estimate_descent_seconds(settings)
    )
    return DescentCurves(scores, settings.noise, settings.n_train, settings.ridge)


def double_descent(settings: DescentSettings) -> pd.DataFrame:
    """Compute the errors of a random-feature model, for every trial and width.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. Widths run from 1 to `max_width`.

    Returns
    -------
    pandas.DataFrame
        One row per trial and width, with columns `seed`, `width`, `train_mse`, `test_mse`,
        `weight_norm` and `reliable`, which is false for an ill-conditioned fit.
    """
    curves = descent_curves(settings)
    return make_trial_table(
        settings,
        curves.widths,
        train_mse=curves.train.trials,
        test_mse=curves.test.trials,
        weight_norm=curves.weight_norm.trials,
        reliable=curves.test.trial_reliable,
    )


def make_trial_table(
    settings: DescentSettings, widths: IntArray, **columns: Array | BoolArray
) -> pd.DataFrame:
    """Flatten `columns`, each of shape (n_trials, n_widths), to one row per trial and width."""
    index = {
        "seed": np.repeat(get_trial_seeds(settings), len(widths)),
        "width": np.tile(widths, settings.trials),
    }
    return pd.DataFrame(
        index | {name: values.ravel() for name, values in columns.items()}, copy=False
    )
