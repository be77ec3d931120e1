"""Compare cross-validation over polynomial degrees with scikit-learn's."""

from functools import partial

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import core

from .engine import measure_seconds


def run_scikit_learn(x, y):
    for degree in range(16):
        model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
        cross_val_score(model, x[:, None], y, cv=KFold(10), scoring="neg_mean_squared_error")


def benchmark_against_scikit_learn():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-1, 1, (2, 3000))
    for name, inputs in {"all distinct": x, "many repeats": x.round(2)}.items():
        calls = (
            partial(core.cross_validate, inputs, y, 15, 10),
            partial(run_scikit_learn, inputs, y),
        )
        core_seconds, sklearn_seconds = np.median(
            [list(map(measure_seconds, calls)) for _ in range(5)], axis=0
        )
        yield {
            "Inputs": name,
            "cross_validate": f"{1000 * core_seconds:.0f} ms",
            "cross_val_score": f"{1000 * sklearn_seconds:.0f} ms",
            "Ratio": f"{sklearn_seconds / core_seconds:.0f}",
        }
