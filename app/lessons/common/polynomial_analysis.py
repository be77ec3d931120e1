"""Judge a polynomial fit against other degrees and ridge strengths, and compute plot ranges."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from app.state import ParameterValues
from core import PolynomialSettings, TableSettings
from core.arrays import Array
from core.experiments.bias_variance import NoisyFits
from core.experiments.extrema import TIE_RATIO, is_tiny_error
from core.experiments.polynomial import PolynomialResult, compute_zero_threshold
from core.settings import RIDGE_LABELS

Verdict = Literal[
    "too simple", "about right", "recovered", "mildly overfitting", "badly overfitting", "imprecise"
]
# Upper bounds on (validation RMSE / lowest validation RMSE) for these verdicts.
ABOUT_RIGHT_ERROR_RATIO = 1.25
MILD_OVERFIT_ERROR_RATIO = 2.0


class FitScore(NamedTuple):
    """One fit's errors. Tuples sort by validation RMSE, then by degree, then by ridge."""

    validation_rmse: float
    degree: int
    ridge: float
    train_rmse: float


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    fit: FitScore
    better_fit: FitScore | None = None  # None if `fit` is about right, recovered or imprecise.


@dataclass(frozen=True)
class Result:
    parameters: ParameterValues
    fits: PolynomialResult  # At the current ridge strength.
    unregularised: PolynomialResult  # At ridge 0.
    judgement: Judgement
    other_samples: NoisyFits | None = None  # Fits to the same inputs with resampled noise.


def fit_and_judge[S: (PolynomialSettings, TableSettings)](
    parameters: ParameterValues[S], fit_polynomials: Callable[[S], PolynomialResult]
) -> Result:
    """Call `fit_polynomials` at the current ridge and each of `RIDGE_LABELS`, and judge the fit."""
    settings = parameters.settings
    fits_by_ridge = {
        ridge: fit_polynomials(replace(settings, ridge=ridge))
        for ridge in {*RIDGE_LABELS, settings.ridge}
    }
    return Result(
        parameters,
        fits_by_ridge[settings.ridge],
        fits_by_ridge[0],
        judge_fit(fits_by_ridge, settings.ridge),
    )


def judge_fit(fits_by_ridge: Mapping[float, PolynomialResult], ridge: float) -> Judgement:
    """Judge the selected degree at `ridge` against every reliable fit in `fits_by_ridge`."""
    result = fits_by_ridge[ridge]
    rounding_floor = compute_zero_threshold(result.validation_by_degree)
    candidates = [
        FitScore(
            max(fits.validation_by_degree[degree], rounding_floor),
            degree,
            candidate_ridge,
            fits.train_by_degree[degree],
        )
        for candidate_ridge, fits in fits_by_ridge.items()
        for degree in np.flatnonzero(fits.reliable_by_degree).tolist()
    ]
    fit = FitScore(
        max(result.validation_rmse, rounding_floor), result.degree, ridge, result.train_rmse
    )
    min_rmse, interpolates = min(candidates).validation_rmse, is_interpolating(result)
    if not result.reliable:
        return Judgement("imprecise", fit)
    if fit.validation_rmse <= ABOUT_RIGHT_ERROR_RATIO * min_rmse:
        has_recovered = interpolates and fit.degree > result.threshold
        return Judgement("recovered" if has_recovered else "about right", fit)
    if is_tiny_error(fit.validation_rmse**2, result.validation_by_degree[0] ** 2):
        return Judgement("about right", fit)

    is_overfitting = _is_overfitting(fit, candidates)
    better_fit = _find_better_fit(
        fit,
        [
            candidate
            for candidate in candidates
            if not (is_overfitting and _is_more_flexible(candidate, fit))
        ],
    )
    if _is_more_flexible(better_fit, fit) and not (interpolates and fit.degree):
        return Judgement("too simple", fit, better_fit)
    is_mild = fit.validation_rmse <= MILD_OVERFIT_ERROR_RATIO * min_rmse
    return Judgement("mildly overfitting" if is_mild else "badly overfitting", fit, better_fit)


def _is_clearly_lower(error: float, other_error: float) -> bool:
    return ABOUT_RIGHT_ERROR_RATIO * error < other_error


def _is_overfitting(fit: FitScore, candidates: list[FitScore]) -> bool:
    """Return whether `fit` overfits, even if a more flexible candidate has a lower error."""
    min_lower_degree_rmse = min(
        (
            candidate.validation_rmse
            for candidate in candidates
            if candidate.ridge == fit.ridge and candidate.degree < fit.degree
        ),
        default=np.inf,
    )
    is_over_regularised = any(
        candidate.validation_rmse < min_lower_degree_rmse
        and _is_clearly_lower(candidate.train_rmse, fit.train_rmse)
        for candidate in candidates
        if candidate.degree == fit.degree and candidate.ridge < fit.ridge
    )
    return (
        _is_clearly_lower(min_lower_degree_rmse, fit.validation_rmse)
        and fit.validation_rmse > 2 * fit.train_rmse
        and not is_over_regularised
    )


def _is_more_flexible(other: FitScore, fit: FitScore) -> bool:
    """Return whether `other` has a higher degree or a lower ridge than `fit`.

    If degree and ridge disagree, the fit with the lower training RMSE is the more flexible.
    """
    has_looser_setting = other.degree > fit.degree or other.ridge < fit.ridge
    has_tighter_setting = other.degree < fit.degree or other.ridge > fit.ridge
    return (
        other.train_rmse < fit.train_rmse
        if has_looser_setting and has_tighter_setting
        else has_looser_setting
    )


def _find_better_fit(fit: FitScore, candidates: list[FitScore]) -> FitScore:
    """Return the best candidate, or the best one at `fit.ridge` if that is nearly as good."""
    max_tied_rmse = TIE_RATIO * min(candidates).validation_rmse
    best = min(
        (candidate for candidate in candidates if candidate.validation_rmse <= max_tied_rmse),
        key=lambda candidate: (candidate.ridge, candidate),
    )
    best_at_same_ridge = min(candidate for candidate in candidates if candidate.ridge == fit.ridge)
    same_ridge_rmse = best_at_same_ridge.validation_rmse
    is_clear_improvement = _is_clearly_lower(same_ridge_rmse, fit.validation_rmse)
    is_near_best = not _is_clearly_lower(best.validation_rmse, same_ridge_rmse)
    return best_at_same_ridge if is_clear_improvement and is_near_best else best


def make_curve_grid(fits: PolynomialResult) -> Array:
    """Return x values dense enough for every degree, with the training x if a fit interpolates."""
    degree_count, train_x = len(fits.weights_by_degree), fits.train[0]
    uniform_grid = np.linspace(*fits.extent, max(120, 3 * degree_count))
    return np.union1d(uniform_grid, train_x) if len(train_x) <= degree_count else uniform_grid


def is_interpolating(result: PolynomialResult) -> bool:
    """Return whether the training RMSE is negligible relative to that of a constant fit."""
    return bool(result.train_rmse <= 1e-4 * result.train_by_degree[0])


def compute_y_limits(fits: PolynomialResult) -> tuple[float, float]:
    """Return y limits that do not depend on the selected degree.

    They cover all labels, and extend by up to half the label range for the curves whose validation
    error is no higher than a constant's.
    """
    labels = np.append(fits.train[1], fits.validation[1])
    low, high = labels.min(), labels.max()
    label_range, errors = (high - low) or 2, fits.validation_by_degree
    curves = fits.curves(np.linspace(*fits.extent, 60))[errors <= errors[0]]
    low = max(min(low, curves.min()), low - label_range / 2) - label_range / 20
    high = min(max(high, curves.max()), high + label_range / 2) + label_range / 20
    step = 10 ** math.floor(math.log10(label_range)) / 2
    return step * math.floor(low / step), step * math.ceil(high / step)


def find_training_error_increase(result: PolynomialResult) -> int | None:
    """Return the first degree after which training RMSE grows by more than `TIE_RATIO`, if any."""
    errors, reliable = result.train_by_degree, result.reliable_by_degree
    rounding_floor = compute_zero_threshold(errors)
    is_increase = errors[1:] > TIE_RATIO * np.maximum(errors[:-1], rounding_floor)
    is_increase &= reliable[1:] & reliable[:-1]
    return int(np.argmax(is_increase)) if is_increase.any() else None
