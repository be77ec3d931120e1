"""Reference script for the neural-network lesson.

Training is chaotic, so the script includes the page's own solver to reproduce its numbers.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import iter_trial_seeds
from core.solvers.network import train_and_predict


def run_trial(settings: SimpleNamespace, seed: int) -> Iterator[dict[str, Any]]:
    """Yield one row of error rates for each width and recorded step."""
    rng = np.random.default_rng(seed)
    # Each digit is a string of 64 pixels and a label, with one base-17 character for each.
    digits = [[int(character, 17) for character in digit] for digit in settings.digits]
    rows = rng.permutation(digits)
    pixels, true_labels = rows[:, :64] / 16, rows[:, 64]
    centred_pixels = pixels - pixels[: settings.n_train].mean(axis=0)
    x = np.vstack([centred_pixels.T, np.ones(len(rows))]).astype(np.float32)

    # Golden-ratio spacing spreads the corrupted labels evenly. Test rows (from 1000) have none.
    is_corrupted = np.arange(1000) * (5**0.5 - 1) / 2 % 1 < settings.wrong
    labels = true_labels.copy()
    labels[:1000] = (true_labels[:1000] + is_corrupted * rng.integers(1, 10, 1000)) % 10
    train_labels = labels[: settings.n_train]
    corrupted_indices = np.flatnonzero(is_corrupted[: settings.n_train])

    for widths in settings.groups:
        predictions = train_and_predict(
            widths, seed, x, train_labels, settings.weight_decay, settings.recorded
        )
        if (predictions < 0).any():
            raise FloatingPointError("Training diverged.")
        for width_index, step_index in np.ndindex(predictions.shape[:2]):
            is_error = predictions[width_index, step_index] != labels
            yield {
                "width": widths[width_index],
                "step": settings.recorded[step_index],
                "train_error": is_error[: settings.n_train].mean(),
                "validation_error": is_error[750:1000].mean(),
                "test_error": is_error[1000:].mean(),
                "memorised": np.sum(~is_error[corrupted_indices]) / max(len(corrupted_indices), 1),
            }


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield one CSV row of means over trials for each width and recorded step."""
    trials = [list(run_trial(settings, seed)) for seed in iter_trial_seeds(settings)]
    metric_names = "train_error", "validation_error", "test_error", "memorised"
    for trial_rows in sorted(zip(*trials, strict=True), key=lambda rows: rows[0]["width"]):
        means = {name: np.mean([row[name] for row in trial_rows]) for name in metric_names}
        yield trial_rows[0] | means
