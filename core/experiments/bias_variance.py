"""Exact decomposition of a polynomial's expected error into bias, variance and noise.

The expectation is over label noise only: the training inputs are fixed.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict
from ..data.polynomial_sample import TRUE_CURVES, make_polynomial_features, sample_training_points
from ..fields import require_settings_type
from ..settings import PolynomialSettings, get_highest_degree
from ..solvers.factorisations import compute_qr, compute_qr_r
from ..solvers.polynomials import fit_all_degrees
from .polynomial import estimate_polynomial_seconds
from .trials import run_linear_trials

MIDPOINTS = (np.arange(1000) + 0.5) / 1000
SAMPLE_COUNT = 20


def _run_bias_variance_trial(settings: PolynomialSettings) -> ArrayDict:
    x, (clean, _) = sample_training_points(settings, settings.n_train)
    terms, grid_terms = (
        make_polynomial_features(inputs, settings.max_degree, settings.basis)
        for inputs in (x, MIDPOINTS)
    )
    column_space = compute_qr(terms.T)[0].T  # Noise orthogonal to this space changes no fit.
    weights, reliable = fit_all_degrees(terms, np.vstack([clean, column_space]), settings.ridge)
    residuals = weights[0] @ grid_terms - TRUE_CURVES[settings.target](MIDPOINTS)
    r_factor = compute_qr_r(grid_terms.T)  # R preserves sums of squares.
    variance = sum(
        np.sum((noise_weights @ r_factor.T) ** 2, axis=1) for noise_weights in weights[1:]
    )
    return {
        "bias_squared": np.mean(residuals**2, axis=1),
        "variance": np.asarray(variance) / len(MIDPOINTS),
        "reliable": reliable,
    }


def compute_bias_variance(settings: PolynomialSettings) -> ArrayDict:
    """Return the columns of `bias_variance` as arrays."""
    key_settings = replace(settings, degree=0, max_degree=get_highest_degree(settings))
    unit_noise_results = run_linear_trials(
        _run_bias_variance_trial, key_settings, seconds=4 * estimate_polynomial_seconds(settings)
    )
    bias = unit_noise_results["bias_squared"][0]
    variance = settings.noise**2 * unit_noise_results["variance"][0]
    return {
        "degree": np.arange(len(bias)),
        "bias_squared": bias,
        "variance": variance,
        "noise": np.full(len(bias), settings.noise**2),
        "total": bias + variance + settings.noise**2,
        "reliable": unit_noise_results["reliable"][0],
    }


def bias_variance(settings: PolynomialSettings) -> pd.DataFrame:
    """Decompose a polynomial's expected squared error, at every degree.

    Parameters
    ----------
    settings : PolynomialSettings
        The sample and model. Degrees run from 0 to the larger of `degree` and `max_degree`.

    Returns
    -------
    pandas.DataFrame
        One row per degree, with columns `degree`, `bias_squared`, `variance`, `noise`, `total` and
        `reliable`. Errors are in squared label units, averaged over x in [0, 1].
    """
    require_settings_type(settings, PolynomialSettings)
    return pd.DataFrame(compute_bias_variance(settings))


@dataclass(frozen=True)
class NoisyFits:
    """Fits of one degree to resampled noise. Row 0 fits clean labels, and is the expected fit."""

    basis: str
    weights: Array  # Shape (1 + SAMPLE_COUNT, n_terms).
    reliable: bool
    x: Array
    labels: Array  # Shape (1 + SAMPLE_COUNT, n_train).

    def predict(self, x: Array) -> Array:
        terms = make_polynomial_features(x, self.weights.shape[1] - 1, self.basis)
        return np.asarray(self.weights @ terms)


def fit_noisy_samples(settings: PolynomialSettings) -> NoisyFits:
    """Fit `settings.degree` to `SAMPLE_COUNT` noise samples. The first is `polynomial`'s sample."""
    x, (clean, first_noise) = sample_training_points(settings, settings.n_train)
    extra_noise = np.random.default_rng(settings.seed).standard_normal((len(x), SAMPLE_COUNT - 1)).T
    labels = clean + settings.noise * np.vstack([np.zeros(len(x)), first_noise, extra_noise])
    terms = make_polynomial_features(x, settings.degree, settings.basis)
    weights, reliable = fit_all_degrees(terms, labels, settings.ridge)
    return NoisyFits(settings.basis, weights[:, -1], bool(reliable[-1]), x, labels)
