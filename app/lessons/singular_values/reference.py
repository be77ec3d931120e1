"""Reference script for the singular-values lesson: conditioning and ablations at each width."""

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
from app.lessons.common.reference.random_features import (
    make_dataset,
    replace_settings,
    sample_variable,
)


def compute_conditioning(x: np.ndarray, noise: float, ridge: float) -> dict[str, Any]:
    """Measure the conditioning of the training features `x`, of shape (examples, width)."""
    singular_values = np.linalg.svd(x, compute_uv=False)
    # A unit change in the labels along a singular vector moves the weights by 1 / singular value.
    # A positive `ridge` bounds that gain.
    gains = singular_values / np.maximum(singular_values**2 + len(x) * ridge, 1e-100)
    return {
        "smallest": singular_values[-1],
        "largest": singular_values[0],
        "rank": np.linalg.matrix_rank(x),
        "noise_weight_change": noise**2 * np.sum(gains**2),
        "reliable": is_reliable(x, 0),
    }


def run_trial(settings: SimpleNamespace, seed: int) -> Iterator[dict[str, Any]]:
    """Yield the conditioning, the test MSE and each enabled ablation's MSE for each width."""
    x, y = make_dataset(settings, seed, "train", settings.n_train)
    x_test, y_test = make_dataset(settings, seed, "test", settings.n_test)
    # Noiseless labels that the first 20 features represent exactly.
    scale = np.sqrt(min(20, settings.max_width))
    y_exact, y_exact_test = x[:, :20].sum(axis=1) / scale, x_test[:, :20].sum(axis=1) / scale
    # Labels of the training inputs with independent noise.
    noiseless_settings = replace_settings(settings, noise=0)
    _, y_noiseless = make_dataset(noiseless_settings, seed, "train", settings.n_train)
    fresh_noise = sample_variable(seed, "fresh noise", settings.n_train, 1)[:, 0]
    y_fresh_noise = y_noiseless + settings.noise * fresh_noise

    for width in settings.widths:
        features = x[:, :width]
        w = fit_least_squares(features, y, settings.ridge)
        row = compute_conditioning(features, settings.noise, settings.ridge)
        row["test_mse"] = compute_mse(x_test, w, y_test)
        if settings.weak:  # Discard the directions whose singular values are below the cutoff.
            _, singular_values, directions = np.linalg.svd(features, full_matrices=False)
            strong_directions = directions[singular_values >= settings.cutoff * singular_values[0]]
            w_truncated = strong_directions.T @ (strong_directions @ w)
            row["test_mse_weak"] = compute_mse(x_test, w_truncated, y_test)
        if settings.exact:
            w_exact = fit_least_squares(features, y_exact, settings.ridge)
            row["test_mse_exact"] = compute_mse(x_test, w_exact, y_exact_test)
        if settings.seen:
            row["test_mse_seen"] = compute_mse(x, w, y_fresh_noise)
        yield row


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield one CSV row of medians over trials for each of `settings.widths`."""
    trials = [list(run_trial(settings, seed)) for seed in iter_trial_seeds(settings)]
    for width, rows in zip(settings.widths, zip(*trials, strict=True), strict=True):
        medians = {name: np.median([float(row[name]) for row in rows]) for name in rows[0]}
        yield {"width": width, **medians, "reliable": medians["reliable"] >= 0.5}
