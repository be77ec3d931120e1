"""Compute the singular values of the training feature matrix, against width."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, BoolArray, IntArray, make_repr
from ..data.random_features import Trial
from ..fields import require_settings_type
from ..settings import DescentSettings
from ..solvers.equations import MAX_CONDITION_NUMBER
from ..work.cost import estimate_svd_seconds
from .descent import make_trial_table
from .spread import Spread
from .trials import run_linear_trials, validate_width

# NumPy releases the GIL during a decomposition only if it returns more values than this.
GIL_RELEASE_RESULT_COUNT = 500


def make_width_grid(threshold: int, max_width: int) -> IntArray:
    """Return a sparse grid, densest near `threshold`, for work that decomposes each width."""
    ratios = [0.01, 0.05, 0.1, 0.15, 0.19, 0.2, 0.21, 0.25, 0.3, 0.4, 0.5, 0.7, 0.85, 0.9, 0.95]
    ratios += [1, 1.05, 1.1, 1.3, 1.6, 2, 3, *(2**power for power in range(2, 15))]
    reference_width = min(threshold, max_width)
    widths = np.append(
        np.rint(reference_width * np.array(ratios)),
        [1, reference_width - 1, reference_width + 1, max_width],
    )
    return np.unique(widths[(widths >= 1) & (widths <= max_width)]).astype(int)


def run_spectra_trial(settings: DescentSettings, widths: tuple[int, ...]) -> ArrayDict:
    """Return the singular values at each of `widths`, in descending order and zero-padded."""
    features = (
        Trial(settings).sample_dataset("train", settings.n_train).compute_features(0, max(widths))
    )
    spectra = np.zeros((len(widths), min(settings.n_train, max(widths))))
    batch_size = GIL_RELEASE_RESULT_COUNT // settings.n_train + 2
    for start in range(0, len(widths), batch_size):
        batch_widths = np.array(widths[start : start + batch_size])
        feature_mask = np.arange(batch_widths.max()) < batch_widths[:, None]
        values = np.linalg.svdvals(features[: batch_widths.max()] * feature_mask[:, :, None])
        spectra[start : start + batch_size, : values.shape[1]] = (
            values * feature_mask[:, : values.shape[1]]
        )
    return {"spectra": spectra}


def _run_summary_trial(settings: DescentSettings, widths: tuple[int, ...]) -> ArrayDict:
    """Summarise one trial's spectra, because full spectra would quickly fill the cache."""
    spectra, n_train = run_spectra_trial(settings, widths)["spectra"], settings.n_train
    damped = spectra**2 + n_train * settings.ridge
    gains = np.divide(spectra, damped, out=np.zeros_like(spectra), where=damped > 0)
    return {
        "smallest": spectra[np.arange(len(widths)), np.minimum(widths, n_train) - 1],
        "largest": spectra[:, 0],
        "rank": _is_above_rank_tolerance(spectra, np.maximum(widths, n_train)[:, None]).sum(axis=1),
        "sensitivity": np.vecdot(gains, gains),
    }


def estimate_spectra_seconds(settings: DescentSettings) -> float:
    widths = make_width_grid(settings.n_train, settings.max_width)
    return settings.trials * sum(
        estimate_svd_seconds(settings.n_train, width) for width in widths.tolist()
    )


@dataclass(frozen=True)
class SingularCurves:
    """Statistics of the training feature matrix, by trial and grid width.

    Attributes
    ----------
    widths : ndarray of shape (n_widths,)
        The grid of widths.
    smallest, largest : Spread
        Extreme singular values.
    rank : Spread
        Numerical rank.
    sensitivity : Spread
        `noise_weight_change` for unit noise.
    noise_weight_change : Spread
        Expected squared norm of the change in the weights that label noise causes.
    """

    widths: IntArray
    smallest: Spread
    largest: Spread
    rank: Spread
    sensitivity: Spread
    noise_weight_change: Spread

    __repr__ = make_repr("smallest", "largest")

    def summary(self) -> pd.DataFrame:
        """Return a row for each width, with medians over the trials."""
        names = ("smallest", "largest", "rank", "noise_weight_change")
        medians = {name: getattr(self, name).median for name in names}
        return pd.DataFrame({"width": self.widths, **medians, "reliable": self.smallest.reliable})


def singular_curves(settings: DescentSettings) -> SingularCurves:
    """Compute the extreme singular values, rank and noise sensitivity against width.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. The grid of widths is densest near `n_train`.

    Returns
    -------
    SingularCurves
        `smallest`, `largest`, `rank`, `sensitivity` and `noise_weight_change`, each a `Spread`
        whose `trials` has shape (trials, n_widths), with `summary()`.
    """
    require_settings_type(settings, DescentSettings)
    widths = make_width_grid(settings.n_train, settings.max_width)
    seconds = estimate_spectra_seconds(settings)
    results = run_linear_trials(
        _run_summary_trial, settings, tuple(widths.tolist()), seconds=seconds
    )
    smallest, largest, rank, sensitivity = results.values()
    penalty = settings.n_train * settings.ridge
    solvable = np.sqrt(largest**2 + penalty) < MAX_CONDITION_NUMBER * np.sqrt(smallest**2 + penalty)
    all_reliable = np.ones_like(solvable)
    return SingularCurves(
        widths,
        smallest=Spread(widths, smallest, largest < MAX_CONDITION_NUMBER * smallest),
        largest=Spread(widths, largest, all_reliable),
        rank=Spread(widths, rank, all_reliable),
        sensitivity=Spread(widths, sensitivity, solvable),
        noise_weight_change=Spread(widths, settings.noise**2 * sensitivity, solvable),
    )


def singular_values(settings: DescentSettings) -> pd.DataFrame:
    """Compute the statistics of `singular_curves` as a table.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. The grid of widths is densest near `n_train`.

    Returns
    -------
    pandas.DataFrame
        One row per trial and grid width, with columns `seed`, `width`, `smallest`, `largest`,
        `rank` and `noise_weight_change`.
    """
    curves = singular_curves(settings)
    return make_trial_table(
        settings,
        curves.widths,
        smallest=curves.smallest.trials,
        largest=curves.largest.trials,
        rank=curves.rank.trials,
        noise_weight_change=curves.noise_weight_change.trials,
    )


def spectrum(settings: DescentSettings, width: int) -> Spread:
    """Compute all singular values of the training feature matrix at one width.

    Parameters
    ----------
    settings : DescentSettings
        The experiment.
    width : int
        Number of features, from 1 to `settings.max_width`.

    Returns
    -------
    Spread
        `trials` has shape (trials, min(n_train, width)), in descending order. The values flagged in
        `trial_reliable` count towards the numerical rank.
    """
    require_settings_type(settings, DescentSettings)
    width = validate_width(settings, width)
    seconds = settings.trials * estimate_svd_seconds(settings.n_train, width)
    values = run_linear_trials(run_spectra_trial, settings, (width,), seconds=seconds)["spectra"][
        :, 0
    ]
    is_significant = _is_above_rank_tolerance(values, np.array(max(width, settings.n_train)))
    return Spread(np.arange(1, values.shape[1] + 1), values, is_significant)


def _is_above_rank_tolerance(spectra: Array, longer_side: IntArray) -> BoolArray:
    """Flag the singular values above the tolerance of `numpy.linalg.matrix_rank`."""
    return np.asarray(spectra > spectra[..., :1] * longer_side * np.finfo(float).eps)
