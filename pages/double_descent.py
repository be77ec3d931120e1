"""Test error falls, peaks at the interpolation threshold, and falls again."""

from functools import partial

from app.ui import COURSE, Page
from app.classroom.homework.double_descent import DESCENT_HOMEWORK
from app.formatting import mark_instruction
from app.lessons.double_descent import one_input, other_axes
from app.lessons.double_descent.analysis import Result
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import Preset
from app.ui.forms.homework_form import render_questions
from app.ui.forms.widen_button import render_widen_button

LEADS = {
    "experiment": "Follow the :orange[test error] as the model gains weights, or width"
    + mark_instruction("n_train", ", and move **Training examples**")
    + "."
    + mark_instruction("view", " New to this? First **See it as a curve**."),
    "curve": "This :violet[curve] is a sum of waves, each with one weight. Its width is how many."
    + mark_instruction("width", " Press **Play**."),
    "axis": "Both charts show the same :orange[test errors]. The lower one measures how flexible "
    "each fit really is." + mark_instruction("width", " Press **Play**."),
}
page = Page(
    COURSE,
    DOUBLE_DESCENT,
    one_input.ONE_INPUT,
    other_axes.OTHER_AXES,
    lead=lambda parameters: LEADS[parameters["view"]],
)

if page.lesson is one_input.ONE_INPUT:
    page.compute_result()
    page.render_prediction()
    page.render_main_figure()
    page.render_explanation(
        presets=[
            Preset("What if there is one wave for each point?", {"width": 15}),
            Preset(
                "What if there are far more waves than points?",
                {"width": 400},
                pin_overrides={"width": 15},
            ),
            Preset("Is every perfect fit a good one?", {"width": 400, "other": True}),
            Preset("Does it still calm down with 25 points?", {"width": 400, "n_train": 25}),
        ]
    )
    page.render_text("## What is a feature?")
    page.render_secondary_figure("waves")
    page.render_footer_and_stop()

if page.lesson is other_axes.OTHER_AXES:
    page.compute_result(show_drafts=True)
    page.render_prediction()
    page.render_main_figure()
    page.render_explanation(
        presets=[
            Preset("Do the weights themselves shrink again?", {"measure": "norm", "width": 400}),
            Preset(
                "Does it still turn back with regularisation?", {"ridge": 1e-2}, pin_overrides={}
            ),
            Preset("Does noise change the effective parameters?", {"noise": 0.3}, pin_overrides={}),
        ]
    )
    page.render_footer_and_stop()

result: Result = page.compute_result(show_drafts=True)

if page.state.homework:
    page.render_sidebar(
        partial(render_questions, DESCENT_HOMEWORK, page.state.starting_point.parameters.settings)
    )

page.render_prediction()
page.render_main_figure()
page.render_explanation(
    render_extra=partial(render_widen_button, page.state, result.analysis.shape == "cut short"),
    presets=[
        Preset("Does the peak move with half the examples?", {"n_train": 50}, pin_overrides={}),
        Preset("Is the peak still there with no label noise?", {"noise": 0.0}, pin_overrides={}),
        Preset(
            "Does the widest model still win on noisy labels?", {"noise": 0.3}, pin_overrides={}
        ),
        Preset("Can a little regularisation remove the peak?", {"ridge": 1e-4}, pin_overrides={}),
        Preset("Can the curve look right while nothing is learned?", {"frequency": 10.0}),
    ],
)

page.render_text(
    "## What one model predicts",
    "Only the first input changes here."
    + mark_instruction("width", " Drag the width to the threshold and past it."),
)
page.render_secondary_figure("prediction")

page.render_footer_and_stop()
