"""Model selection: choose on validation data, and evaluate once on the test set."""

from functools import partial
from operator import itemgetter

import streamlit as st

from app.ui import COURSE, Page
from app.classroom.homework.choosing_a_model import CHOOSING_HOMEWORK
from app.lessons.choosing_a_model import analysis, captions
from app.lessons.choosing_a_model.dataset import MAX_POINT_COUNT
from app.lessons.choosing_a_model.definition import CHOOSING
from app.lessons.choosing_a_model.table_variant import (
    MISSING_TABLE_LESSON,
    ONE_INPUT_NEEDED,
    get_or_create_table_lesson,
    make_source_parameters,
)
from app.state import Preset
from app.ui.forms import upload, upload_form
from app.ui.forms.homework_form import render_questions

sources_by_lesson = {get_or_create_table_lesson(source): source for source in upload.get_sources()}
page = Page(
    COURSE,
    CHOOSING,
    *sources_by_lesson,
    MISSING_TABLE_LESSON,
    lead=lambda parameters: captions.STEP_INTRODUCTIONS[parameters["step"]],
)
if page.lesson is MISSING_TABLE_LESSON:
    page.render_and_stop(
        partial(st.info, f"{upload_form.ERASED_NOTICE} Upload it again on **Your data**.")
    )
source = sources_by_lesson.get(page.lesson)
if source and source.unresolved_ambiguity:
    page.render_and_stop(
        partial(st.info, f"{source.unresolved_ambiguity.question} Say which on **Your data**.")
    )
if source and (
    problem := source.get_validation_error(make_source_parameters(source, page.parameters))
):
    page.render_and_stop(partial(st.warning, f"{problem} {ONE_INPUT_NEEDED}"))

result: analysis.Result = page.compute_result()

if page.state.homework and not source:
    page.render_sidebar(lambda: render_questions(CHOOSING_HOMEWORK, page.parameters.settings))

page.render_prediction()
if page.parameters["step"] == "test" and result.committed_degree is None:
    page.render_action_button("Commit, and open the test set", "committed", itemgetter("degree"))
elif page.parameters["step"] == "test" and result.committed_degree is not None:
    score = captions.format_test_error(result, result.committed_degree)
    page.render_action_button(
        f"Your degree {result.committed_degree} has test error {score}", "committed", None
    )
page.render_main_figure(captions.make_homework_metrics if page.state.homework else None)
if source:
    page.render_note(source.describe_forecasting(make_source_parameters(source, page.parameters)))
    page.render_note(source.credit)

LEAVE_ONE_OUT = Preset(
    "What if each point is held out by itself?", {"folds": MAX_POINT_COUNT}, pin_overrides={}
)
TABLE_PRESETS = [
    Preset("Is a straight line enough?", {"degree": 1}),
    Preset("Do single splits agree?", {"step": "tries"}),
]
BUILT_IN_PRESETS = [
    Preset("Is a straight line enough for real cars?", {"data": "cars", "degree": 1}),
    Preset("Do single splits agree on the cars?", {"data": "cars", "step": "tries", "folds": 10}),
    Preset(
        "Do more points make the winner honest?", {"step": "many", "n_train": 200}, pin_overrides={}
    ),
]
page.render_explanation(presets=[LEAVE_ONE_OUT, *(TABLE_PRESETS if source else BUILT_IN_PRESETS)])
page.render_footer_and_stop()
