"""Compare the default training run with scikit-learn's `MLPClassifier`."""

import warnings
from functools import partial
from unittest.mock import patch

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import core
from core.data.digits import sample_digits
from core.experiments.network import CHECKPOINT_STEPS, WIDTH_GROUPS, WIDTHS, run_network_trial
from core.work.process import PROCESS

from .engine import get_next_seed, measure_seconds


def run_scikit_learn(trials):
    """Train with the same data, dtype, widths, step count and number of evaluations as `core`."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    for data in map(sample_digits, trials):
        x, y = data.make_inputs()[:-1].T.copy(), data.labels[: data.n_train]
        adam_options = {
            "alpha": 0,
            "batch_size": len(y),
            "learning_rate_init": 0.03,
            "shuffle": False,
        }
        for width in WIDTHS:
            model = MLPClassifier(
                [width],
                max_iter=CHECKPOINT_STEPS[-1],
                n_iter_no_change=CHECKPOINT_STEPS[-1],
                **adam_options,
            )
            model.fit(x[: data.n_train], y)
            for _ in CHECKPOINT_STEPS:
                model.predict(x)


def run_core(trials, dedicated_process):
    with patch.object(PROCESS, "dedicated", dedicated_process):
        return [run_network_trial(trial, group) for trial in trials for group in WIDTH_GROUPS]


def benchmark_against_scikit_learn():
    trials = [core.NetworkSettings(seed=seed) for seed in (100, 101, 102)]
    cases = {
        "`MLPClassifier`, on one core": partial(run_scikit_learn, trials),
        "ours, on one core": partial(run_core, trials, False),
        "the same, starting the app's nine child processes": partial(run_core, trials, True),
        "`network`, on two cores": lambda: core.network(core.NetworkSettings(seed=get_next_seed())),
        "its first repetition": lambda: core.network(
            core.NetworkSettings(seed=get_next_seed(), trials=1)
        ),
    }
    with threadpool_limits(1, "blas"):
        times = np.median([list(map(measure_seconds, cases.values())) for _ in range(3)], axis=0)
    for name, duration in zip(cases, times, strict=True):
        yield {"What": name, "Time": f"{duration:.2f} s", "Ratio": f"{times[0] / duration:.1f}"}
