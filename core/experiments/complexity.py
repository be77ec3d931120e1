"""Effective parameter counts, and two reference models: a linear fit and infinite width.

A fit's prediction at x is s(x)·y, for its training labels y. Its effective number of parameters is
n times the mean of ‖s(x)‖² (Curth, Jeffares and van der Schaar, "A U-turn on Double Descent").
"""

import numpy as np
import pandas as pd

from ..arrays import FLOAT32, Array, ArrayDict, IntArray
from ..data.lazy_dataset import FeatureFunction
from ..data.random_features import Trial
from ..fields import require_settings_type
from ..settings import DescentSettings
from ..solvers.factorisations import compute_ridge_pseudoinverse
from ..solvers.scoring import compute_gram_matrices, evaluate_at_noise, split_examples
from ..work.cost import estimate_kernel_seconds, estimate_pseudoinverse_seconds
from .descent import descent_curves, make_trial_table
from .spread import Spread, is_median_reliable
from .trials import copy_settings, get_trial_seeds, run_linear_trials

THRESHOLD_RATIOS = (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 1, 1.1, 1.4, 2)
# float64 is used if the squared magnitude of the terms exceeds the result by this factor.
MAX_FLOAT32_CANCELLATION = 1e7
MAX_KERNEL_CONDITION_NUMBER = 1e12


def make_effective_width_grid(settings: DescentSettings) -> IntArray:
    """Return a sparse grid, densest near the threshold, since each width needs a factorisation."""
    max_width = settings.max_width
    ratios = np.append(THRESHOLD_RATIOS, 2.0 ** np.arange(2, 15))
    widths = np.append(np.rint(min(settings.n_train, max_width) * ratios), [1, max_width])
    return np.unique(widths.clip(1, max_width)).astype(int)


def _run_effective_trial(settings: DescentSettings) -> ArrayDict:
    trial = Trial(settings)
    train = trial.sample_dataset("train", settings.n_train).compute_features(0, settings.max_width)
    test = trial.sample_dataset("test", settings.n_test)
    assert test.float32_features
    effective_by_width = []
    for width in make_effective_width_grid(settings):
        weights = compute_ridge_pseudoinverse(train[:width].T, settings.ridge)
        squared_magnitude = np.sum(weights**2) * test.float32_features.magnitude**2 * len(train.T)
        effective = 0.0
        if squared_magnitude < 1e15:
            effective = _compute_effective(
                weights.astype(FLOAT32), test.float32_features.feature_function, settings.n_test
            )
        if squared_magnitude > MAX_FLOAT32_CANCELLATION * effective:
            effective = _compute_effective(weights, test.feature_function, settings.n_test)
        effective_by_width.append(effective)
    return {"effective": np.array(effective_by_width)}


def _compute_effective(weights: Array, make_features: FeatureFunction, n_test: int) -> float:
    """Return n times the mean ‖s(x)‖², where s(x) is `weights` (n, width) times x's features."""
    n_train, width = weights.shape
    total = sum(
        _sum_squares(weights @ make_features(slice(width), batch))
        for batch in split_examples(n_test, n_train + width)
    )
    return float(n_train * total / n_test)


def _sum_squares(matrix: Array) -> float:
    return float(np.vecdot(matrix, matrix).sum(dtype=float))


def estimate_effective_seconds(settings: DescentSettings) -> float:
    widths, n_train = make_effective_width_grid(settings).tolist(), settings.n_train
    return settings.trials * sum(
        estimate_pseudoinverse_seconds(n_train, w, settings.n_test) for w in widths
    )


def _gather_effective(settings: DescentSettings) -> Array:
    require_settings_type(settings, DescentSettings)
    seconds = estimate_effective_seconds(settings)
    return np.asarray(
        run_linear_trials(_run_effective_trial, settings, seconds=seconds)["effective"]
    )


def compute_effective_curve(settings: DescentSettings) -> Spread:
    widths, test_curve = make_effective_width_grid(settings), descent_curves(settings).test
    return Spread(widths, _gather_effective(settings), test_curve.trial_reliable[:, widths - 1])


def effective_parameters(settings: DescentSettings) -> pd.DataFrame:
    """Compute the effective number of parameters on a grid of widths.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. The result does not depend on `noise`.

    Returns
    -------
    pandas.DataFrame
        One row per trial and grid width, with columns `seed`, `width` and `effective`: `n_train`
        times the mean of ‖s(x)‖² over the test inputs, where the prediction is s(x)·y.
    """
    effective = _gather_effective(settings)
    return make_trial_table(settings, make_effective_width_grid(settings), effective=effective)


def _compute_residual_gram(predictions: Array, labels: Array) -> Array:
    return np.asarray(compute_gram_matrices((predictions - labels)[:, None])[0] / labels.shape[1])


def _compute_gaussian_kernel(a: Array, b: Array, frequency: float) -> Array:
    """Compute the kernel by one matrix product, using -‖a - b‖²/2 = a·b - ‖a‖²/2 - ‖b‖²/2."""
    left = np.column_stack([a, -np.vecdot(a, a) / 2, np.ones(len(a))])
    right = np.column_stack([b, np.ones(len(b)), -np.vecdot(b, b) / 2])
    exponents = frequency**2 * left @ right.T
    return np.asarray(np.exp(exponents, out=exponents))


def _predict_linear(x: Array, labels: Array, x_test: Array) -> Array:
    x_mean, label_mean = x.mean(axis=0), labels.mean(axis=1, keepdims=True)
    coefficients = np.linalg.lstsq(x - x_mean, (labels - label_mean).T)[0]
    return np.asarray(label_mean + coefficients.T @ (x_test - x_mean).T)


def _run_reference_models_trial(settings: DescentSettings, with_effective: bool) -> ArrayDict:
    """Score a linear fit and the infinite-width limit of Fourier features.

    The limit is interpolation with a Gaussian kernel, for any finite ridge.
    """
    trial, counts = Trial(settings), {"train": settings.n_train, "test": settings.n_test}
    x, x_test = (
        trial.sample_variable(f"{role} inputs", n, settings.inputs) for role, n in counts.items()
    )
    labels, test_labels = (trial.sample_dataset(role, n).labels for role, n in counts.items())
    kernel = _compute_gaussian_kernel(x, x, settings.frequency)
    smallest, largest = np.linalg.eigvalsh(kernel)[[0, -1]]
    if not (reliable := largest < MAX_KERNEL_CONDITION_NUMBER * smallest):
        # Jitter keeps the result finite. It is still marked as unreliable.
        kernel += np.eye(len(x)) * largest / MAX_KERNEL_CONDITION_NUMBER
    weights = np.linalg.solve(kernel, labels.T).T
    # `inv` solves for a right inverse. `kernel` is symmetric, so its transpose is the left one.
    inverse = np.linalg.inv(kernel).T if with_effective else None
    predictions, effective = np.empty_like(test_labels), 0.0
    for batch in split_examples(settings.n_test, settings.n_train):
        test_kernel = _compute_gaussian_kernel(x, x_test[batch], settings.frequency)
        predictions[:, batch] = weights @ test_kernel
        if inverse is not None:
            effective += _sum_squares(inverse @ test_kernel) * settings.n_train / settings.n_test
    return {
        "line": _compute_residual_gram(_predict_linear(x, labels, x_test), test_labels),
        "infinite": _compute_residual_gram(predictions, test_labels),
        "effective": np.array(effective if with_effective else np.nan),
        "reliable": np.array(reliable),
    }


def _score_reference_models(settings: DescentSettings, with_effective: bool) -> ArrayDict:
    seconds = settings.trials * estimate_kernel_seconds(settings.n_train, settings.n_test)
    key_settings = copy_settings(settings, max_width=1, ridge=0.0)
    results = run_linear_trials(
        _run_reference_models_trial, key_settings, with_effective, seconds=seconds
    )
    return results | {
        name: evaluate_at_noise(results[name], settings.noise) for name in ("line", "infinite")
    }


def compute_reference_errors(settings: DescentSettings) -> tuple[float, float]:
    """Return the median test MSE of a linear fit and of infinite width, NaN if unavailable."""
    if settings.features == "gaussian":
        return np.nan, np.nan
    results = _score_reference_models(settings, False)
    has_limit = settings.features == "fourier" and is_median_reliable(results["reliable"])
    infinite_width_error = np.median(results["infinite"]) if has_limit else np.nan
    return float(np.median(results["line"])), float(infinite_width_error)


def infinite_width(settings: DescentSettings) -> pd.DataFrame:
    """Score the infinite-width limit of Fourier features: Gaussian kernel interpolation.

    Parameters
    ----------
    settings : DescentSettings
        The experiment. `features` must be "fourier". `max_width` and `ridge` have no effect.

    Returns
    -------
    pandas.DataFrame
        One row per trial, with columns `seed`, `test_mse`, `effective` (the effective number of
        parameters) and `reliable`.
    """
    require_settings_type(settings, DescentSettings)
    if settings.features != "fourier":
        raise ValueError("features must be fourier, as only they have this infinite limit.")
    results = _score_reference_models(settings, True)
    columns = {"test_mse": results["infinite"]} | {
        name: results[name] for name in ("effective", "reliable")
    }
    return pd.DataFrame({"seed": get_trial_seeds(settings), **columns})
