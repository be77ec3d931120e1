"""Reference script for the one-input view: errors at every width."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import compute_mse, fit_least_squares, is_reliable
from app.lessons.common.reference.width_errors import summarise_by_width


def make_one_input_dataset(settings: SimpleNamespace) -> tuple[np.ndarray, ...]:
    """Return training features (n_train, 400) and labels, then test features and labels."""
    rng = np.random.default_rng(settings.seed)
    frequencies, phases = 10 * rng.standard_normal(400), rng.uniform(0, 2 * np.pi, 400)
    rng.standard_normal(400)  # Skip the values that the page uses for its other perfect fit.
    test_inputs = rng.uniform(-1, 1, 500)
    y_test = np.sin(3 * test_inputs) + settings.noise * rng.standard_normal(500)
    jitter = rng.uniform(0.2, 0.8, settings.n_train)
    train_inputs = 2 * (np.arange(settings.n_train) + jitter) / settings.n_train - 1
    y = np.sin(3 * train_inputs) + settings.noise * rng.standard_normal(settings.n_train)
    x = np.sqrt(2) * np.cos(np.outer(train_inputs, frequencies) + phases)
    x_test = np.sqrt(2) * np.cos(np.outer(test_inputs, frequencies) + phases)
    return x, y, x_test, y_test


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Fit each width from 1 to 400, and return one CSV row for each."""
    x, y, x_test, y_test = make_one_input_dataset(settings)
    scores = []
    for width in range(1, 401):
        features = x[:, :width]
        w = fit_least_squares(features, y, ridge=0)
        train_mse, test_mse = compute_mse(x, w, y), compute_mse(x_test, w, y_test)
        scores.append([train_mse, test_mse, np.linalg.norm(w), is_reliable(features, ridge=0)])
    return summarise_by_width([scores])
