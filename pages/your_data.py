"""The same experiments, on a sample table or the visitor's own."""

from functools import partial

import streamlit as st

from app.ui import COURSE, Page
from app.lessons.your_data import captions
from app.lessons.your_data.preparation import describe_preparation, describe_training_rows
from app.lessons.your_data.presets import make_presets
from app.ui.forms import upload
from app.ui.forms.table_links import render_validation_links
from app.ui.forms.table_preview import render_ambiguity_prompt, render_preview, render_suspect_lines
from app.ui.forms.upload_form import render_upload_error, render_upload_form
from app.ui.forms.widen_button import render_widen_button

upload.sync_with_query()
sources = {source.lesson: source for source in upload.get_sources()}
page = Page(
    COURSE,
    *sources,
    upload.AWAITING_UPLOAD,
    lead=captions.describe_what_to_watch,
)
if page.parameters["table"] == "upload":
    page.render_above_figure(partial(render_upload_error, "page"))
if page.lesson is upload.AWAITING_UPLOAD:
    page.render_and_stop(render_upload_form)

source = sources[page.lesson]
page.render_above_figure(partial(render_preview, source, page.parameters))
if not ((problem := source.get_validation_error(page.parameters)) or source.unresolved_ambiguity):
    page.render_note(describe_training_rows(source, page.parameters))
    page.render_sidebar(partial(render_validation_links, source, page.state))
    page.render_note(source.describe_forecasting(page.parameters))
if parse_result := source.parse_result:
    page.render_above_figure(partial(render_suspect_lines, parse_result))
    page.render_sidebar(render_upload_form)
if source.unresolved_ambiguity:
    page.render_and_stop(partial(render_ambiguity_prompt, source.unresolved_ambiguity))
if problem:
    page.render_and_stop(partial(st.warning, problem))

story = captions.make_story(page.compute_result(show_drafts=True))
page.render_prediction()
page.render_main_figure()
page.render_explanation(
    presets=make_presets(source, page.parameters),
    render_extra=partial(render_widen_button, page.state, story.is_truncated),
)

page.render_text(
    "## How the table was prepared", describe_preparation(source, page.parameters), source.credit
)

page.render_footer_and_stop()
