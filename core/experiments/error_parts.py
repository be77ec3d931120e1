"""Decompose the test error into test noise, noiseless error and amplified training noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, BoolArray, IntArray, make_repr
from ..data.random_features import Trial
from ..settings import DescentSettings
from ..solvers.least_squares_path import fit_least_squares_path
from ..solvers.scoring import compute_mean_squared_predictions
from .descent import descent_curves, estimate_descent_seconds
from .spread import MSE_ZERO_THRESHOLD, is_median_reliable
from .trials import run_linear_trials


def run_amplification_trial(settings: DescentSettings) -> ArrayDict:
    """Return the expected test MSE added by unit noise, by summing each label's contribution."""
    trial = Trial(settings)
    features = trial.sample_dataset("train", settings.n_train).compute_features(
        0, settings.max_width
    )
    segments = fit_least_squares_path(features, np.eye(settings.n_train), settings.ridge)
    return {
        "amplification": compute_mean_squared_predictions(
            segments, trial.sample_dataset("test", settings.n_test)
        )[1:]
    }


def estimate_error_parts_seconds(settings: DescentSettings) -> float:
    return 1.5 * estimate_descent_seconds(settings)


@dataclass(frozen=True)
class ErrorParts:
    """Three components that sum, in each trial, to the test MSE expected over label noise.

    Attributes
    ----------
    widths : ndarray of shape (n_widths,)
        Widths from 1 to `max_width`.
    floor : ndarray of shape (n_trials, n_widths)
        Variance of the noise in the test labels.
    clean : ndarray of shape (n_trials, n_widths)
        MSE of the fit to noiseless labels.
    added : ndarray of shape (n_trials, n_widths)
        MSE that training label noise adds to the predictions.
    reliable : ndarray of bool, shape (n_trials, n_widths)
        Whether each fit is well conditioned.
    """

    widths: IntArray
    floor: Array
    clean: Array
    added: Array
    reliable: BoolArray

    __repr__ = make_repr("widths", "floor", "clean", "added")

    def shares(self) -> dict[str, Array]:
        """Return each component's mean fraction in reliable trials, NaN if most are unreliable."""
        total = self.floor + self.clean + self.added
        # Fractions of a zero error are undefined.
        included = self.reliable & (total > MSE_ZERO_THRESHOLD)
        scale = np.divide(1, total * included.sum(axis=0), out=np.zeros_like(total), where=included)
        parts = {"clean": self.clean, "added": self.added, "floor": self.floor}
        return {
            name: np.where(is_median_reliable(included), (part * scale).sum(axis=0), np.nan)
            for name, part in parts.items()
        }

    def summary(self) -> pd.DataFrame:
        shares = {f"{name}_share": share for name, share in self.shares().items()}
        return pd.DataFrame({"width": self.widths, **shares})


def error_parts(settings: DescentSettings) -> ErrorParts:
    """Decompose the expected test MSE at every width into three components.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. Widths run from 1 to `max_width`.

    Returns
    -------
    ErrorParts
        `floor`, `clean` and `added`, each of shape (trials, max_width), with `shares()` and
        `summary()`.
    """
    curves, variance = descent_curves(settings), settings.noise**2
    results = run_linear_trials(
        run_amplification_trial, settings, seconds=estimate_error_parts_seconds(settings)
    )
    gain = results["amplification"]
    clean = curves.with_noise(0).test
    return ErrorParts(
        curves.widths,
        np.full_like(gain, variance),
        clean.trials,
        variance * gain,
        clean.trial_reliable,
    )
