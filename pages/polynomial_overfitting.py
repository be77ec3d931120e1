"""Polynomial overfitting: a curve that fits its training points too closely generalises badly."""

from functools import partial

from app.ui import COURSE, Page
from app.lessons.common import polynomial_analysis
from app.lessons.polynomial_overfitting import captions
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.state import Preset
from app.ui.forms.point_editor import render_point_editor

page = Page(
    COURSE, POLYNOMIAL, lead=lambda parameters: captions.STEP_INTRODUCTIONS[parameters["show"]]
)
result: polynomial_analysis.Result = page.compute_result()

page.render_prediction()
page.render_main_figure()
if page.state.has_control("edits"):
    page.render_note(captions.EDITING_HELP if page.parameters["show"] != "points" else "")
    page.render_sidebar(partial(render_point_editor, result.fits))

if page.parameters["show"] != "errors":
    page.render_explanation(presets=[])
    page.render_footer_and_stop()

page.render_explanation(
    presets=[
        Preset(
            "Can more points tame degree 15?",
            {"degree": 15, "n_train": 100},
            pin_overrides={"degree": 15},
        ),
        Preset("Does a penalty on wild curves calm this one?", {"ridge": 1e-4}, pin_overrides={}),
        Preset("How much does the curve owe to luck?", {"others": True}),
        Preset(
            "Can a far bendier curve ever calm down again?",
            {"degree": 100, "max_degree": 100, "basis": "legendre", "placement": "spread"},
        ),
    ]
)

page.render_text("## The weights", *page.captions.sections["weights"])
page.render_secondary_figure("weights")

page.render_footer_and_stop()
