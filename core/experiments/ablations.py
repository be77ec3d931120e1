"""Ablations that each remove one of the three conditions for the double descent peak."""

import numpy as np

from ..arrays import ArrayDict
from ..data.lazy_dataset import LazyDataset
from ..data.random_features import Trial
from ..fields import require_settings_type, validate_argument
from ..parameter_types import Choice
from ..settings import DescentSettings
from ..work.cost import estimate_fit_seconds
from .descent import DescentCurves, score_all_widths
from .model_family import make_model_family
from .singular import make_width_grid
from .spread import FRACTION_RANGE, Spread
from .sweep import Grid, compute_sweep, estimate_grid_seconds
from .trials import run_linear_trials

# The target of the "exact" ablation is a sum of this many features.
EXACT_TARGET_FEATURE_COUNT = 20
CUTOFFS = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0)
SWITCHES = Choice(
    {
        "weak": "Ignore weak directions",
        "exact": "Leave nothing unexplained",
        "seen": "Test at the training inputs",
    }
)


def run_ablation_trial(settings: DescentSettings, switch: str) -> ArrayDict:
    trial = Trial(settings)
    train = trial.sample_dataset("train", settings.n_train)
    if switch == "exact":
        test = trial.sample_dataset("test", settings.n_test)
        train, test = (
            _make_realisable_dataset(dataset, settings.max_width) for dataset in (train, test)
        )
    else:
        fresh_noise = trial.sample_variable("fresh noise", settings.n_train)[:, 0]
        test = LazyDataset(train.feature_function, np.stack([train.labels[0], fresh_noise]))
    return score_all_widths(train, test, settings.max_width, settings.ridge)


def _make_realisable_dataset(dataset: LazyDataset, max_width: int) -> LazyDataset:
    """Return `dataset` with noiseless labels that are a sum of its leading features."""
    leading_features = dataset.compute_features(0, min(EXACT_TARGET_FEATURE_COUNT, max_width))
    clean = leading_features.sum(axis=0) / np.sqrt(len(leading_features))
    return LazyDataset(dataset.feature_function, np.stack([clean, np.zeros_like(clean)]))


def make_cutoff_grid(settings: DescentSettings, cutoff: float) -> Grid:
    widths = tuple(make_width_grid(settings.n_train, settings.max_width).tolist())
    return Grid((settings.n_train,), widths, "cutoff", tuple(sorted({*CUTOFFS, cutoff})))


def estimate_ablation_seconds(settings: DescentSettings, switch: str) -> float:
    if switch == "weak":
        return estimate_grid_seconds(
            make_model_family(settings), make_cutoff_grid(settings, CUTOFFS[0])
        )
    n_scored = settings.n_test if switch == "exact" else settings.n_train
    return settings.trials * estimate_fit_seconds(settings.n_train, settings.max_width, n_scored)


def peak_switch(settings: DescentSettings, switch: str, cutoff: float = 0.01) -> Spread:
    """Compute test error against width, with one condition for the peak removed.

    Parameters
    ----------
    settings : DescentSettings
        The experiment to ablate.
    switch : {"weak", "exact", "seen"}
        "weak" drops small singular values. "exact" uses noiseless labels that are a sum of the
        first 20 features. "seen" tests at the training inputs, with resampled noise.
    cutoff : float, default 0.01
        For "weak", singular values below this fraction of the largest are dropped. From 0 to 1.

    Returns
    -------
    Spread
        Test MSE by trial and width. "weak" uses a grid of widths, and the others every width.
    """
    require_settings_type(settings, DescentSettings)
    switch = validate_argument("switch", switch, SWITCHES)
    cutoff = validate_argument("cutoff", cutoff, FRACTION_RANGE)
    if switch == "weak":
        sweep = compute_sweep(make_model_family(settings), make_cutoff_grid(settings, cutoff))
        return sweep.curve("test", settings.n_train, value=cutoff)
    scores = run_linear_trials(
        run_ablation_trial, settings, switch, seconds=estimate_ablation_seconds(settings, switch)
    )
    return DescentCurves(scores, settings.noise, settings.n_train, settings.ridge).test
