"""Fit polynomials of every degree, and diagnose the selected fit."""

from dataclasses import replace

import numpy as np

import core
from app.lessons.common.polynomial_analysis import (
    Result,
    compute_y_limits,
    fit_and_judge,
    make_curve_grid,
)
from app.state import ParameterValues
from core.data.polynomial_sample import TRUE_CURVES
from core.experiments.bias_variance import fit_noisy_samples
from core.experiments.polynomial import PolynomialResult, find_lowest_error_index

STEPS = {"points": "1 Points", "curve": "2 Curve", "new": "3 Check", "errors": "4 Errors"}
EVALUATION_GRID = (np.arange(500) + 0.5) / 500
HUGE_WEIGHT_RATIO = 10.0  # Threshold on max |weight| / max |training label|.


def compute_result(parameters: ParameterValues[core.PolynomialSettings]) -> Result:
    def fit_polynomials(settings: core.PolynomialSettings) -> PolynomialResult:
        fits = core.polynomial(settings, parameters["edits"])
        x, y = fits.validation
        validation_count = parameters["n_validation"]
        return replace(fits, validation=(x[:validation_count], y[:validation_count]))

    result = fit_and_judge(parameters, fit_polynomials)
    if parameters["others"] and "others" in parameters.active_names:
        return replace(result, other_samples=fit_noisy_samples(parameters.settings))
    return result


def exceeds_y_limits(fits: PolynomialResult) -> bool:
    (low, high), curve = compute_y_limits(fits), fits.curves(make_curve_grid(fits))[fits.degree]
    return bool(curve.min() < low or curve.max() > high)


def is_error_caused_by_noise(result: Result) -> bool:
    """Return whether noiseless labels would more than halve the distance to the true function."""
    settings = result.parameters.settings
    if result.parameters["edits"]:
        return False
    true_values = TRUE_CURVES[settings.target](EVALUATION_GRID)
    clean_distance, noisy_distance = (
        np.linalg.norm(fits.curves(EVALUATION_GRID)[fits.degree] - true_values)
        for fits in (core.polynomial(replace(settings, noise=0.0)), result.fits)
    )
    return bool(clean_distance < noisy_distance / 2)


def find_closest_degree(result: PolynomialResult, target: str) -> int:
    """Return the reliable degree whose curve is nearest the true function."""
    residuals = result.curves(EVALUATION_GRID) - TRUE_CURVES[target](EVALUATION_GRID)
    return find_lowest_error_index(
        np.sqrt(np.mean(residuals**2, axis=1)), result.reliable_by_degree
    )


def find_largest_weight(result: PolynomialResult) -> tuple[int, float]:
    """Return the index and the value of the weight with the largest magnitude."""
    term_index = int(np.argmax(np.abs(result.weights)))
    return term_index, float(result.weights[term_index])


def has_huge_weights(result: PolynomialResult) -> bool:
    """Return whether a weight is so much larger than the labels that the terms must cancel."""
    return bool(
        abs(find_largest_weight(result)[1]) > HUGE_WEIGHT_RATIO * np.abs(result.train[1]).max()
    )
