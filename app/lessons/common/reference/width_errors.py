"""Errors at every width, aggregated over trials into CSV rows, for the reference scripts."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from .least_squares import compute_mse, fit_least_squares, is_reliable, iter_trial_seeds
from .random_features import make_dataset


def summarise_by_width(trials: list[list[Any]]) -> Iterator[dict[str, Any]]:
    """Yield one CSV row for each width, aggregated over `trials` of shape (trials, widths, 4).

    The last axis holds training MSE, test MSE, weight norm and reliability.
    """
    scores_by_width = np.transpose(trials, (1, 2, 0))
    for width, (train_mse, test_mse, weight_norm, reliable) in enumerate(scores_by_width, 1):
        row: dict[str, Any] = {"width": width}
        for name, errors in (("train_mse", train_mse), ("test_mse", test_mse)):
            for suffix, quantile in (("", 0.5), ("_q25", 0.25), ("_q75", 0.75)):
                row[name + suffix] = np.quantile(errors, quantile)
        row |= {"test_mse_mean": np.mean(test_mse), "weight_norm": np.median(weight_norm)}
        yield row | {"reliable": np.mean(reliable) >= 0.5}


def run_trial(settings: SimpleNamespace, seed: int) -> Iterator[list[object]]:
    """Yield training MSE, test MSE, weight norm and reliability for each width."""
    x, y = make_dataset(settings, seed, "train", settings.n_train)
    x_test, y_test = make_dataset(settings, seed, "test", settings.n_test)  # Not used in fitting.
    for width in range(1, settings.max_width + 1):
        features = x[:, :width]
        w = fit_least_squares(features, y, settings.ridge)
        train_mse, test_mse = compute_mse(x, w, y), compute_mse(x_test, w, y_test)
        yield [train_mse, test_mse, np.linalg.norm(w), is_reliable(features, settings.ridge)]


def compute_width_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Run every trial, and return one CSV row for each width."""
    trials = [list(run_trial(settings, seed)) for seed in iter_trial_seeds(settings)]
    return summarise_by_width(trials)
