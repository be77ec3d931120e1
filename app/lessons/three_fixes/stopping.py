"""The early-stopping fix: test error against the number of gradient descent steps."""

from app.charts import Axis
from app.formatting import IMPRECISE_LABEL, format_ratio
from app.state import ParameterValues, Question
from core.experiments.extrema import CurvePoint, find_minimum
from core.experiments.fixes import make_steps_grid, make_unregularised_grid
from core.experiments.model_family import ModelFamily
from core.experiments.sweep import compute_sweep, estimate_grid_seconds

from .fix import (
    VALIDATION_NOTE,
    Fix,
    FixResult,
    analyse_tuning,
    describe_baseline_warning,
    format_point_error,
    format_steps,
    make_curve_panels,
    make_early_stopping_layer,
    make_errors_panel,
    make_fix_result,
    make_scored_story,
    make_tuning_guides,
)

EARLY_STOPPING_EXPLANATION = (
    "Gradient descent starts with every weight at zero, and learns the broad shape first. The fine "
    "wiggles, which make a fit fragile, take far more steps, so stopping early leaves them out."
)


def _compute_result(model: ModelFamily, parameters: ParameterValues) -> FixResult:
    steps = parameters["steps"]
    sweep = compute_sweep(model, make_steps_grid(model, steps))
    analysis = analyse_tuning(sweep, model.size, steps)
    best, last = analysis.best, analysis.last
    converged = find_minimum(compute_sweep(model, make_unregularised_grid(model)).curve("test"))
    verdict = (
        f"**At {model}, validation says to stop after {format_steps(best.x)}.**"
        f"{describe_baseline_warning(best.value, sweep.guess)} "
        + _describe_further_training(model, best, last, converged)
    )
    options = ("Training to the very end", "Stopping part of the way")
    question = Question(
        f"A model of {model} is trained step by step. Which is the safer way to a low test error?",
        options,
        options[model.compare_errors(converged.value, best.value) > 0] if converged else None,
        verdict,
    )
    scores = {
        "after the chosen steps": format_point_error(analysis.selected),
        "at validation's pick": format_point_error(best),
        f"after {format_steps(last.x)}": format_point_error(last),
    }
    story = make_scored_story(
        question, scores, [verdict, EARLY_STOPPING_EXPLANATION], VALIDATION_NOTE
    )

    x_axis = Axis("Steps of gradient descent", "log", (1, sweep.grid.values[-1]), is_integer=True)
    panels = make_curve_panels(
        model,
        lambda settings: [make_early_stopping_layer("After the chosen steps", settings, steps)],
    )
    guides = make_tuning_guides("steps", steps, analysis)
    panels += [make_errors_panel(sweep, model, x_axis, 170 if panels else 310, guides)]
    return make_fix_result(
        model, analysis, story, "Error against the steps of gradient descent", panels, sweep.summary
    )


def _describe_further_training(
    model: ModelFamily, best: CurvePoint, last: CurvePoint, converged: CurvePoint | None
) -> str:
    """Describe training beyond `best`. `last`, the final plotted step, may not have converged."""
    text = ""
    if model.compare_errors(last.value, best.value) > 0:
        text = (
            f"Training on to {format_steps(last.x)} makes test error "
            f"{format_ratio(last.value, best.value)} higher. "
        )
    if not converged:
        return f"{text}Where training would end is {IMPRECISE_LABEL}."
    if model.compare_errors(converged.value, last.value):
        return (
            f"{text}Even {format_steps(last.x)} is stopping early: training to the very end would "
            f"give a test error of {format_point_error(converged)}."
        )
    return text or (
        "Stopping early gains nothing here: test error at the end is "
        f"{format_point_error(converged)}."
    )


STOPPING = Fix(
    "Stopping early",
    parameter_names=("steps",),
    compute_result=_compute_result,
    estimate_seconds=lambda model: sum(
        estimate_grid_seconds(model, make_grid(model))
        for make_grid in (make_steps_grid, make_unregularised_grid)
    ),
    make_grid=lambda model, parameters: make_steps_grid(model, parameters["steps"]),
    large_models_note=(
        "Large models are saved at intervals and scored on held-out data, and the best copy is "
        "kept. Language models often see most of their text only once, so they stop long before "
        "they fit it exactly."
    ),
)
