"""Theoretical error and singular values. They hold only for Gaussian features.

The error is from Belkin, Hsu and Xu, "Two models of double descent for weak features". The singular
values are the edges of the Marchenko–Pastur law.
"""

import numpy as np
import pandas as pd

from ..data.random_features import make_gaussian_weights
from ..fields import require_settings_type
from ..settings import DescentSettings


def theory(settings: DescentSettings) -> pd.DataFrame:
    """Compute the theoretical test error and extreme singular values of Gaussian features.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. `features` must be "gaussian".

    Returns
    -------
    pandas.DataFrame
        One row per width, with columns `width`, `expected_test_mse`, `smallest` and `largest`. The
        error is a mean, not a median. It is infinite for widths within 1 of `n_train`, and NaN if
        `ridge` is nonzero.
    """
    require_settings_type(settings, DescentSettings)
    if settings.features != "gaussian":
        raise ValueError(
            f"features must be gaussian for the theory to hold, not {settings.features}."
        )
    n, d = settings.n_train, np.arange(1, settings.max_width + 1)
    squared_weights = make_gaussian_weights(settings.max_width) ** 2
    explained = np.cumsum(squared_weights)
    unexplained = explained[-1] - explained + settings.noise**2
    gap = np.abs(d - n) - 1
    error = explained * np.maximum(1 - n / d, 0) + unexplained * (
        1 + np.minimum(d, n) / gap.clip(1)
    )
    return pd.DataFrame(
        {
            "width": d,
            "expected_test_mse": np.nan if settings.ridge else np.where(gap > 0, error, np.inf),
            "smallest": np.abs(np.sqrt(n) - np.sqrt(d)),
            "largest": np.sqrt(n) + np.sqrt(d),
        }
    )
