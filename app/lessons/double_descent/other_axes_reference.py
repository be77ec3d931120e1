"""Reference script for the other-axes view: effective parameters, weight norm and test error."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import (
    compute_mse,
    fit_least_squares,
    is_reliable,
    iter_trial_seeds,
)
from app.lessons.common.reference.random_features import make_dataset


def run_trial(settings: SimpleNamespace, seed: int) -> Iterator[list[Any]]:
    """Yield effective parameters, weight norm, test MSE and reliability for each width."""
    x, y = make_dataset(settings, seed, "train", settings.n_train)
    x_test, y_test = make_dataset(settings, seed, "test", settings.n_test)
    for width in settings.widths:
        features = x[:, :width]
        w = fit_least_squares(features, y, settings.ridge)
        # Fitting the identity matrix gives each training label's influence on each prediction.
        weights_per_label = fit_least_squares(features, np.eye(settings.n_train), settings.ridge)
        label_influence = x_test[:, :width] @ weights_per_label
        effective_parameters = settings.n_train * np.mean(np.sum(label_influence**2, axis=1))
        test_mse, reliable = compute_mse(x_test, w, y_test), is_reliable(features, settings.ridge)
        yield [effective_parameters, np.linalg.norm(w), test_mse, reliable]


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield one CSV row of medians over trials for each of `settings.widths`."""
    trials = [list(run_trial(settings, seed)) for seed in iter_trial_seeds(settings)]
    scores_by_width = np.transpose(trials, (1, 2, 0))
    for width, (*scores, reliable) in zip(settings.widths, scores_by_width, strict=True):
        effective_parameters, weight_norm, test_mse = np.median(scores, axis=1)
        yield {
            "width": width,
            "effective": effective_parameters,
            "weight_norm": weight_norm,
            "test_mse": test_mse,
            "reliable": np.mean(reliable) >= 0.5,
        }
