"""Render a lesson's footer: equations, code excerpt, glossary and links to other lessons."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from app.classroom.course import Course
from app.lessons.common.glossary import GLOSSARY
from app.state import Lesson

from ..runtime import session


def render_expanders(lesson: Lesson, glossary_terms: set[str]) -> None:
    """Render the footer's expanders. Each has content only while it is open."""
    expander = partial(st.expander, on_change="rerun")
    if (
        lesson.equations_markdown
        and (equations := expander("The equations, and where to read more", key="maths")).open
    ):
        equations.markdown(lesson.equations_markdown)
    if lesson.reference_script and (code := expander("The code, in brief", key="code")).open:
        in_core = lesson.reference_script.excerpt_functions[0].__module__.startswith("core.")
        engine_text = (
            "this very code" if in_core else "a faster engine, which gives the same numbers"
        )
        code.markdown(
            f"This is the main part of the Python script above. The page itself runs {engine_text}."
        )
        code.code(lesson.reference_script.excerpt_source)
    if (glossary := expander("The words on this page", key="words")).open:
        entries = [
            f"- **{term}**: {GLOSSARY[term][1]}" for term in sorted(glossary_terms, key=str.lower)
        ]
        glossary.markdown("\n".join(entries))


def render_next_lesson_link(course: Course, path: str) -> None:
    next_index = [lesson.path for lesson in course.pages].index(path) + 1
    for lesson in course.lessons[next_index : next_index + 1]:
        st.page_link(
            lesson.page_file,
            label=f"**Next: {lesson.name}**",
            icon=":material/arrow_forward:",
            query_params=session.get_history().get_menu_query(lesson),
        )


def render_lesson_links(course: Course, lessons: Sequence[Lesson]) -> None:
    for lesson in lessons:
        number_prefix = (
            f"{course.lessons.index(lesson) + 1}\u2002" if lesson in course.lessons else ""
        )
        label = f"**{number_prefix}{lesson.name}** {lesson.description}"
        query = session.get_history().get_menu_query(lesson)
        st.page_link(lesson.page_file, label=label, width="stretch", query_params=query)
