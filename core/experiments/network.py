"""Train neural networks of several widths, and record their errors at checkpoints."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, IntArray
from ..child_process import call_in_child
from ..data.digits import TEST_ROWS, VALIDATION_ROWS, sample_digits
from ..fields import require_settings_type
from ..settings import NetworkSettings
from ..solvers.network import train_and_predict
from ..work.cost import estimate_network_seconds
from ..work.process import PROCESS
from ..work.scheduler import gather_results
from .trials import copy_settings, get_trial_seeds

WIDTHS = (1, 2, 3, 4, 6, 8, 11, 16, 24, 40, 64, 128)
CHECKPOINT_STEPS = tuple(
    sorted({int(float(f"{step:.2g}")) for step in np.geomspace(1, 600, 36).round()})
)
# A group's widths train together, since Python overhead would dominate one narrow network.
WIDTH_GROUPS = (WIDTHS[2::3], WIDTHS[1::3], WIDTHS[::3])
METRIC_NAMES = ("train_error", "validation_error", "test_error", "memorised")


def run_network_trial(settings: NetworkSettings, widths: tuple[int, ...]) -> ArrayDict:
    sample, train_rows = sample_digits(settings), slice(settings.n_train)
    arguments = (
        sample.make_inputs(),
        sample.labels[train_rows],
        settings.weight_decay,
        CHECKPOINT_STEPS,
    )
    train = train_and_predict
    # In a thread, the many small steps would contend with page runs for the GIL.
    if PROCESS.dedicated:
        train = partial(call_in_child, train)
    predictions = train(widths, settings.seed, *arguments)
    if (diverged := (predictions < 0).any(axis=(0, 2))).any():
        raise FloatingPointError(
            f"Training diverged by step {CHECKPOINT_STEPS[diverged.argmax()]} "
            f"with seed {settings.seed}, so there is no result."
        )
    is_misclassified = predictions != sample.labels
    mislabelled_rows = np.flatnonzero((sample.labels != sample.true_labels)[train_rows])
    metrics = [
        is_misclassified[..., rows].mean(axis=2)
        for rows in (train_rows, VALIDATION_ROWS, TEST_ROWS)
    ]
    metrics.append(
        (~is_misclassified[..., mislabelled_rows]).sum(axis=2) / max(len(mislabelled_rows), 1)
    )
    return dict(zip(METRIC_NAMES, metrics, strict=True)) | {"answers": predictions}


def estimate_training_seconds(settings: NetworkSettings) -> float:
    return settings.trials * estimate_network_seconds(
        settings.n_train, WIDTHS, CHECKPOINT_STEPS[-1]
    )


@dataclass(frozen=True)
class TrainingHistory:
    metrics: dict[str, Array]  # Each array has shape (n_trials, n_widths, n_checkpoints).
    predictions: IntArray  # First trial only, in shape (n_widths, n_checkpoints, n_rows).

    def compute_mean(self, name: str) -> Array:
        return np.asarray(self.metrics[name].mean(axis=0))

    def summarise(self) -> pd.DataFrame:
        """Return one row per width and checkpoint, with means over the trials."""
        index = pd.MultiIndex.from_product([WIDTHS, CHECKPOINT_STEPS], names=["width", "step"])
        return pd.DataFrame(
            {name: self.compute_mean(name).ravel() for name in METRIC_NAMES}, index
        ).reset_index()


def compute_training_history(settings: NetworkSettings) -> TrainingHistory:
    require_settings_type(settings, NetworkSettings)
    trials = [copy_settings(settings, seed=seed, trials=1) for seed in get_trial_seeds(settings)]
    calls = [(trial, group) for trial in trials for group in WIDTH_GROUPS]
    results = gather_results(run_network_trial, calls, estimate_training_seconds(settings))
    order = np.argsort(WIDTH_GROUPS, None)
    by_width = {
        name: values.reshape(len(trials), len(WIDTHS), *values.shape[2:])[:, order]
        for name, values in results.items()
    }
    return TrainingHistory({name: by_width[name] for name in METRIC_NAMES}, by_width["answers"][0])


def network(settings: NetworkSettings) -> pd.DataFrame:
    """Train digit classifiers with 1 to 128 hidden units, for 600 steps of full-batch Adam.

    Parameters
    ----------
    settings : NetworkSettings
        The data, weight decay and trials.

    Returns
    -------
    pandas.DataFrame
        One row per trial, width and checkpoint, with columns `seed`, `width`, `step`,
        `train_error`, `validation_error`, `test_error` and `memorised`. Errors are fractions.
        `memorised` is the fraction of wrong training labels that the network predicts, or 0 if
        there are none.

    Raises
    ------
    FloatingPointError
        If training diverges.
    """
    metrics = {
        name: values.ravel() for name, values in compute_training_history(settings).metrics.items()
    }
    axes = [list(get_trial_seeds(settings)), list(WIDTHS), list(CHECKPOINT_STEPS)]
    index = pd.MultiIndex.from_product(axes, names=["seed", "width", "step"])
    return pd.DataFrame(metrics, index).reset_index()
