"""Evaluate a random-feature model along its first input."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, ArrayDict, BoolArray, make_repr
from ..data.random_features import Trial
from ..fields import require_settings_type
from ..settings import DescentSettings
from ..solvers.spectral import compute_svd
from ..work.cost import estimate_svd_seconds
from .trials import run_linear_trials, validate_width

MAX_SLICE_TRIAL_COUNT = 4
SLICE_X = np.linspace(-1, 1, 101)


@dataclass(frozen=True)
class Slice:
    """Predictions along the first input, with the other inputs fixed at 0.5.

    Attributes
    ----------
    x : ndarray of shape (n_points,)
        Values of the first input.
    truth : ndarray of shape (n_points,)
        The true function at `x`.
    predictions : ndarray of shape (n_trials, n_points)
        Each trial's predictions at `x`.
    reliable : ndarray of bool, shape (n_trials,)
        Whether each fit is well conditioned.
    """

    x: Array
    truth: Array
    predictions: Array
    reliable: BoolArray

    __repr__ = make_repr("x", "truth", "predictions", "reliable")


def run_slice_trial(settings: DescentSettings, width: int) -> ArrayDict:
    trial = Trial(settings)
    train = trial.sample_dataset("train", settings.n_train)
    slice_dataset = trial.make_slice_dataset(SLICE_X)
    svd = compute_svd(train.compute_features(0, width), train.labels)
    gains, reliable = svd.compute_ridge_gains(np.array([settings.ridge]))
    predictions = svd.compute_weights(gains)[:, 0] @ slice_dataset.compute_features(0, width)
    return {"predictions": predictions, "truth": slice_dataset.labels[0], "reliable": reliable}


def estimate_slice_seconds(settings: DescentSettings, width: int) -> float:
    return min(settings.trials, MAX_SLICE_TRIAL_COUNT) * estimate_svd_seconds(
        settings.n_train, width, with_vectors=True
    )


def prediction_slice(settings: DescentSettings, width: int) -> Slice:
    """Predict along the first input from -1 to 1, with the other inputs fixed at 0.5.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. At most the first four trials are used.
    width : int
        Number of features, from 1 to `settings.max_width`.

    Returns
    -------
    Slice
        `x` and `truth` of shape (101,), and `predictions` of shape (min(trials, 4), 101).
    """
    require_settings_type(settings, DescentSettings)
    width = validate_width(settings, width)
    capped_settings = replace(settings, trials=min(settings.trials, MAX_SLICE_TRIAL_COUNT))
    results = run_linear_trials(
        run_slice_trial, capped_settings, width, seconds=estimate_slice_seconds(settings, width)
    )
    predictions = results["predictions"][:, 0] + settings.noise * results["predictions"][:, 1]
    return Slice(SLICE_X.copy(), results["truth"][0], predictions, results["reliable"][:, 0])
