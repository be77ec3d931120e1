"""Start a page run, and render the parts that all pages share: tab title, style sheet and menu."""

import time
from functools import partial
from html import escape
from urllib.parse import urlencode

import streamlit as st

from app.classroom.course import Course
from app.state import Lesson, PageState
from core.escaping import format_list

from ..live import browser
from ..runtime import internals, page_globals, session
from ..runtime.assets import read_asset
from ..runtime.progress import ProgressReporter
from ..runtime.run_queue import FIGURE_DELAY_SECONDS, PROJECTOR_DELAY_SECONDS, acquire_slot
from ..runtime.startup import configure_process

STYLE = read_asset("style.css")
PROJECTOR_STYLE = read_asset("projector.css")
# The style sheet shows this link only in a cross-site iframe, where cookies aren't sent.
NEW_TAB_LINK = (
    "<a class='own-tab' href='.' target='_blank'>Open this in its own tab, to upload or "
    "download</a>"
)
UNEXPECTED_ERROR_MESSAGE = (
    "Something went wrong on our side. Reload the page to try again. If that fails, start it again "
    "with its usual settings, or pick a lesson from the menu."
)


def start_page(course: Course, *variants: Lesson) -> tuple[PageState, ProgressReporter]:
    """Parse the URL for one of `variants`, and render everything above the page's title."""
    configure_process()
    path = variants[0].path
    page_globals.clear_after_this_run()
    internals.set_error_handler(partial(_render_error_page, course, path))
    acquire_slot(
        PROJECTOR_DELAY_SECONDS if "projector" in st.query_params else FIGURE_DELAY_SECONDS
    )
    state = session.begin_run(*variants)
    st.set_page_config(
        f"{variants[0].name} · Overfit Lab" if path else "Overfit Lab", internals.ICON, "wide"
    )
    st.html(f"<style>{STYLE}{PROJECTOR_STYLE if state.projector else ''}</style>")
    browser.mount_component()
    if not state.is_minimal:
        st.html(_build_menu_html(course, path))
    if state.frame or not state.is_minimal:
        st.html(NEW_TAB_LINK)
    return state, ProgressReporter(state.parameters)


def _render_error_page(course: Course, path: str, _error: Exception) -> bool:
    """Return whether to suppress the traceback. Streamlit has already logged the error."""
    st.html(f"<style>{STYLE}</style>")
    st.html(_build_menu_html(course, path))
    st.error(UNEXPECTED_ERROR_MESSAGE)
    st.html(f"<a href='{path or '.'}' target='_self'>Start this page again</a>")
    browser.send_message("failed", {"failed": time.time()})
    return bool(st.get_option("client.showErrorDetails") != "full")


def _build_menu_html(course: Course, current_path: str) -> str:
    """Return the menu as plain anchors for `page.js`. `st.page_link` costs a fifth of a run."""

    def format_anchor(lesson: Lesson) -> str:
        query = urlencode(session.get_history().get_menu_query(lesson), safe=",:")
        href = escape(f"{lesson.path}?{query}".removesuffix("?"))
        aria_current = " aria-current='page'" if lesson.path == current_path else ""
        return f"<a href='{href}'{aria_current}>{lesson.name}</a>"

    parts = "".join(
        f"<div data-part='{name}'>{''.join(map(format_anchor, lessons))}</div>"
        for name, lessons in course.parts.items()
    )
    name = next(
        (
            f"{n}. {lesson.name}"
            for n, lesson in enumerate(course.lessons, 1)
            if lesson.path == current_path
        ),
        "Lessons",
    )
    lessons = (
        f"<button popovertarget='lessons'>{name}</button><div id='lessons' popover>{parts}</div>"
    )
    home = "<a href='.'><b>Overfit Lab</b></a>"
    teach = format_anchor(course.teach_page)
    return f"<nav class='menu' aria-label='Lessons'>{home}{lessons}{teach}</nav>"


def render_notices(state: PageState) -> None:
    if state.notices:
        st.warning("  \n".join(state.notices), icon=":material/link:")
    if state.lowered:
        settings = format_list(state.parameters.describe_values(state.lowered))
        st.info(f"To keep this view quick enough, it was given less work. {settings}.")
