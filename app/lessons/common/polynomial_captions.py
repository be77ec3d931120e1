"""Captions and metrics for any polynomial fit."""

from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    format_count,
    format_error,
    format_number,
    format_short_number,
)
from core.escaping import format_list
from core.experiments.extrema import is_tiny_error
from core.experiments.polynomial import PolynomialResult
from core.settings import RIDGE_LABELS

from . import polynomial_analysis
from .polynomial_analysis import Judgement, Result


def format_errors(fits: PolynomialResult) -> list[str]:
    """Return the formatted training RMSE and validation RMSE."""
    errors = fits.train_rmse, fits.validation_rmse
    return [
        format_error(rmse, fits.validation_by_degree[0]) if fits.reliable else UNKNOWN_LABEL
        for rmse in errors
    ]


def make_metrics(result: Result) -> dict[str, str]:
    fits, (train, validation) = result.fits, format_errors(result.fits)
    metrics = {
        ":blue[Training error]": train,
        ":orange[Validation error]": validation,
        "Best degree": str(fits.best_degree),
        "Verdict": result.judgement.verdict.capitalize() if fits.reliable else "Not judged",
    }
    metric_count = {"points": 0, "curve": 1, "new": 2}.get(result.parameters.values.get("show", ""))
    return dict(list(metrics.items())[:metric_count])


def summarise_fit(fits: PolynomialResult, step: int = 4) -> str:
    """Return the figure's summary, limited to the quantities introduced by `step` (1 to 4)."""
    if step == 1:
        return f"There are {format_count(len(fits.train[0]), 'point')}."
    if not fits.reliable:
        return f"Degree {fits.degree} is {IMPRECISE_LABEL}."
    train_text, validation_text = format_errors(fits)
    text = f"Degree {fits.degree} has training error {train_text}"
    text += f" and validation error {validation_text}." if step > 2 else "."
    if step > 3:
        text += f" The best degree is {fits.best_degree}."
    return text


def describe_verdict(result: Result) -> str:
    fits, judgement = result.fits, result.judgement
    degree, best_degree, verdict = fits.degree, fits.best_degree, judgement.verdict
    if verdict == "imprecise":
        return (
            f"**Degree {degree} is {IMPRECISE_LABEL}.** Rounding errors spoil the fit, "
            f"so it is greyed out and not judged. The best reliable degree is {best_degree}."
        )
    baseline_rmse, validation_text = fits.validation_by_degree[0], format_errors(fits)[1]
    if not (better_fit := judgement.better_fit):
        predicate = "is about right"
        if verdict == "recovered":
            predicate = "passes through every training point, and has recovered"
        return f"**Degree {degree} {predicate}.** {_describe_good_fit(result)}"
    better_fit_text = f"degree {better_fit.degree}"
    if better_fit.ridge != judgement.fit.ridge:
        better_fit_text += f" with {_format_ridge(better_fit.ridge)}"
    return (
        f"**Degree {degree} is {verdict}.** Its validation error is {validation_text}, and that of "
        f"{better_fit_text} is only {format_error(better_fit.validation_rmse, baseline_rmse)}. "
        f"{_suggest_changes(judgement)}"
    )


def _describe_good_fit(result: Result) -> str:
    fits, validation_text = result.fits, format_errors(result.fits)[1]
    baseline_rmse = fits.validation_by_degree[0]
    if is_tiny_error(fits.validation_rmse**2, baseline_rmse**2):
        baseline_text = format_number(baseline_rmse)
        return (
            f"Its validation error of {validation_text} is tiny: a flat line's is {baseline_text}."
        )
    if fits.degree == fits.best_degree:
        return f"Its validation error is {validation_text}, and no other degree's is lower."
    return (
        f"Its validation error is {validation_text}, close to degree {fits.best_degree}'s "
        f"{format_error(fits.best_rmse, baseline_rmse)}, which is the lowest."
    )


def _format_ridge(ridge: float) -> str:
    if not ridge:
        return "no regularisation"
    return f"{RIDGE_LABELS[ridge]} regularisation ({format_short_number(ridge)})"


def _suggest_changes(judgement: Judgement) -> str:
    fit, better_fit = judgement.fit, judgement.better_fit or judgement.fit
    loosening_changes, tightening_changes = [], []
    if better_fit.degree > fit.degree:
        loosening_changes.append("a higher degree")
    elif better_fit.degree < fit.degree:
        tightening_changes.append("a lower degree")
    if better_fit.ridge < fit.ridge:
        loosening_changes.append("less regularisation")
    elif better_fit.ridge > fit.ridge:
        tightening_changes.append("more regularisation")
    if judgement.verdict == "too simple":
        changes = loosening_changes
    else:
        changes = tightening_changes or loosening_changes
    return f"Try {format_list(changes, 'with')}."


def explain_training_error(fits: PolynomialResult, ridge: float) -> str:
    text = "Training error can't choose a degree, because it rewards memorising the points."
    if not ridge:
        return f"{text} It never rises with the degree, however wild the curve gets."
    if (degree := polynomial_analysis.find_training_error_increase(fits)) is None:
        return text
    before, after = (format_number(rmse, 4) for rmse in fits.train_by_degree[degree : degree + 2])
    return (
        f"{text} With regularisation training error can even rise with the degree: from {before} "
        f"at degree {degree} to {after} at degree {degree + 1}."
    )
