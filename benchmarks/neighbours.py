"""Compare k-NN for all k from one sort of the distances with a scikit-learn fit for each k."""

from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from core import ClassifySettings
from core.data.two_classes import GRID, sample_two_classes
from core.experiments.classify import count_votes

from .engine import measure_seconds


def run_scikit_learn(dataset, neighbour_counts):
    for k in neighbour_counts:
        KNeighborsClassifier(k).fit(dataset.coordinates, dataset.labels).predict(GRID)


def benchmark_against_scikit_learn():
    for point_count in (30, 200, 500):
        dataset = sample_two_classes(ClassifySettings(n_train=point_count))
        core_seconds, sklearn_seconds, sklearn_six_k_seconds = (
            np.median([measure_seconds(call) for _ in range(3)])
            for call in (
                partial(count_votes, "neighbours", dataset, GRID),
                partial(run_scikit_learn, dataset, range(1, point_count + 1, 2)),
                partial(run_scikit_learn, dataset, (1, 3, 5, 9, 15, 25)),
            )
        )
        yield {
            "Points": point_count,
            "Ours, every odd k": f"{1000 * core_seconds:.1f} ms",
            "Theirs, every odd k": f"{1000 * sklearn_seconds:,.0f} ms",
            "Ratio": f"{sklearn_seconds / core_seconds:.0f}",
            "Theirs, six k up to 25": f"{1000 * sklearn_six_k_seconds:,.0f} ms",
        }
