"""The comparison tab: test error with no fix and with each of the three fixes."""

from dataclasses import dataclass, replace

import altair as alt
import numpy as np

from app.charts import Axis, Layer, Panel, Style, layers, styles
from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    format_count,
    format_number,
    format_short_number,
)
from app.state import ParameterValues, Question, Story
from core.escaping import format_list
from core.experiments.extrema import CurvePoint
from core.experiments.fixes import (
    FixComparison,
    compute_comparison,
    make_comparison_grids,
    make_steps_grid,
)
from core.experiments.model_family import ModelFamily
from core.experiments.sweep import estimate_grid_seconds

from .fix import (
    Fix,
    FixResult,
    describe_baseline_warning,
    format_steps,
    make_curve_panels,
    make_early_stopping_layer,
    make_fix_result,
    make_refit_layer,
    make_scored_story,
)

TEST_DATA_NOTE = (
    "All are scored on the same test data. The dotted level is the error of guessing the mean."
)


@dataclass(frozen=True)
class FixScore:
    name: str
    description: str
    error: float
    reliable: bool


def _make_fix_scores(model: ModelFamily, result: FixComparison) -> list[FixScore]:
    rows = unfixed, more_data, ridge, early_stopping = result.table.to_dict("records")
    descriptions = {
        "no fix": format_count(unfixed["examples"], model.example_noun),
        "more data": format_count(more_data["examples"], model.example_noun),
        "regularisation": f"a strength of {format_short_number(ridge['ridge'])}",
        "stopping early": f"a stop after {format_steps(early_stopping['steps'])}",
    }
    return [
        FixScore(name, description, row["test_error"], row["reliable"])
        for (name, description), row in zip(descriptions.items(), rows, strict=True)
    ]


def _make_story(model: ModelFamily, fix_scores: list[FixScore], baseline_error: float) -> Story:
    unfixed, more_data, ridge, early_stopping = fix_scores
    ranked = sorted((fix for fix in fix_scores[1:] if fix.reliable), key=lambda fix: fix.error)
    best, answer = ranked[0], None
    tied = [fix for fix in ranked if model.compare_errors(fix.error, best.error) == 0]
    if not more_data.reliable:  # The other two fixes are always reliable.
        verdict = (
            f"**The best fix can't be named at {model},** because with more data the fit is "
            f"{IMPRECISE_LABEL}. Of the other two, {best.name} has the lower test error."
        )
    elif unfixed.reliable and model.compare_errors(best.error, unfixed.error) >= 0:
        verdict = f"**No fix helps at {model}.**"
    elif len(tied) == 1:
        answer = best.name.capitalize()
        verdict = f"**Of the three fixes, {best.name} does best at {model}.**"
    else:
        verdict = (
            f"**{format_list([fix.name for fix in tied]).capitalize()} are level at {model}.**"
        )
    verdict += describe_baseline_warning(best.error, baseline_error)
    verdict += "" if unfixed.reliable else f" With no fix, the fit is {IMPRECISE_LABEL}."
    settings_text = (
        f"More data means {more_data.description} instead of {model.settings.n_train}. The other "
        f"two train on the original {model.example_noun}s, but they use {model.validation_count} "
        f"extra ones for validation, to pick their best settings: {ridge.description} and "
        f"{early_stopping.description}."
    )
    question = Question(
        f"Which fix gives the lowest test error at {model}?",
        tuple(fix.name.capitalize() for fix in fix_scores[1:]),
        answer,
        verdict,
    )
    scores = {
        f"with {fix_score.name}": format_number(fix_score.error)
        if fix_score.reliable
        else UNKNOWN_LABEL
        for fix_score in fix_scores
    }
    return make_scored_story(question, scores, [verdict, settings_text], TEST_DATA_NOTE)


def _draw_bars(chart: alt.Chart, _: Style) -> alt.Chart:
    bars: alt.Chart = chart.mark_rule(strokeWidth=36, opacity=0.3, y2="height").encode(
        x="x:Q", y="y:Q"
    )
    return bars


def _compute_result(model: ModelFamily, _: ParameterValues) -> FixResult:
    result = compute_comparison(model)
    fix_scores = _make_fix_scores(model, result)
    points = [
        CurvePoint(index, fix_score.error)
        for index, fix_score in enumerate(fix_scores)
        if fix_score.reliable
    ]
    bar_table = {
        "x": np.array([point.x for point in points], float),
        "y": np.array([point.value for point in points]),
    }
    panel_layers = [
        Layer(
            _draw_bars, bar_table, Style("orange", shape="filled"), "Test error", is_primary=True
        ),
        layers.make_hline("", result.baseline_error),
        layers.make_markers(styles.TEST, [("", point) for point in points]),
    ]
    x_axis = Axis(
        "Fix",
        limits=(-0.5, 3.5),
        category_names=("No fix", "More data", "Regularise", "Stop early"),
    )
    _unfixed, more_data, ridge, early_stopping = result.table.to_dict("records")
    curve_styles = [replace(style, colour="violet") for style in styles.TEST_VARIANTS]
    panels = make_curve_panels(
        model,
        lambda settings: [
            make_refit_layer(
                "More data", settings, curve_styles[0], ridge=0, n_train=more_data["examples"]
            ),
            make_refit_layer("Regularise", settings, curve_styles[1], ridge=ridge["ridge"]),
            make_early_stopping_layer(
                "Stop early", settings, early_stopping["steps"], curve_styles[3]
            ),
        ],
    )
    y_axis = Axis(f"Test error at {model} ({model.error_unit})", "log")
    panels += [Panel(x_axis, y_axis, 170 if panels else 310, panel_layers)]
    story = _make_story(model, fix_scores, result.baseline_error)
    return make_fix_result(
        model, fix_scores, story, "Test error with each fix", panels, lambda: result.table
    )


def make_comparison_fix(*fixes: Fix) -> Fix:
    return Fix(
        "Compare",
        parameter_names=(),
        compute_result=_compute_result,
        estimate_seconds=lambda model: sum(
            estimate_grid_seconds(model, grid) for grid in make_comparison_grids(model)
        ),
        make_grid=lambda model, _: make_steps_grid(model),
        large_models_note="\n\n".join(fix.large_models_note for fix in fixes),
    )
