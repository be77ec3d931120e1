"""Reference script for the noise-comparison lesson: errors and their decomposition."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from app.lessons.common.reference.least_squares import iter_with_progress
from app.lessons.common.reference.random_features import replace_settings
from app.lessons.common.reference.width_errors import compute_width_rows


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, Any]]:
    """Yield one CSV row for each noise level and width.

    Test error is split into three shares: the same model's error on noiseless labels, the error
    that noise adds to the fit, and the noise floor.
    """
    noiseless_rows = list(compute_width_rows(replace_settings(settings, noise=0)))
    for noise in iter_with_progress(sorted(set(settings.levels)), "Noise level"):
        noisy_rows = compute_width_rows(replace_settings(settings, noise=noise))
        for row, noiseless_row in zip(noisy_rows, noiseless_rows, strict=True):
            clean_share = min(noiseless_row["test_mse"] / row["test_mse"], 1)
            floor_share = min(noise**2 / row["test_mse"], 1 - clean_share)
            shares = {
                "clean_share": clean_share,
                "added_share": 1 - clean_share - floor_share,
                "floor_share": floor_share,
            }
            yield {"noise": noise} | row | shares
