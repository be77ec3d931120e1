"""Render the form that builds a homework workbook from student codes."""

from functools import partial

import pandas as pd
import streamlit as st

from app.classroom.homework.class_list import WHOLE_LINES, parse_class_list, split_gradebook_header
from app.classroom.homework.models import Homework
from app.classroom.homework.workbook import build_workbook
from app.formatting import format_count
from core.escaping import format_code_span, format_list
from core.homework import MAX_CODE_COUNT, Roster, parse_roster

from ..exports.downloads import render_download_button


def render_codes_input() -> list[str]:
    """Render the class list input, and return the parsed codes, or [] if they are invalid."""
    text = st.text_area(
        f"Student codes (up to {MAX_CODE_COUNT}), one a line or pasted from a class list",
        key="student-codes",
        placeholder="s1001\ns1002\ns1003",
        width=740,
    )
    lines, header_rows = split_gradebook_header(
        [line for line in text.splitlines() if line.strip()]
    )
    candidates = parse_class_list(lines)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        candidate_name = (
            st.selectbox("The codes are in", candidates, width=220)
            if len(candidates) > 1
            else WHOLE_LINES
        )
        cells, has_header = candidates[candidate_name]
        if any(cells[:1]) and st.toggle(f"{format_code_span(cells[0])} is a heading", has_header):
            cells = cells[1:]
    try:
        roster = parse_roster("\n".join(cells))
    except ValueError as error:
        st.warning(str(error))
        return []
    if codes := roster.codes:
        st.markdown(
            f"**{format_count(len(codes), 'student')}:** "
            f"{format_list(list(map(format_code_span, codes)))}."
        )
    if header_rows:
        st.caption(
            f"Not students, so left out: {format_list(list(map(format_code_span, header_rows)))}."
        )
    if lines_without_code := [
        line for line, cell in zip(lines[::-1], cells[::-1], strict=False) if not cell
    ]:
        line_list = format_list([format_code_span(line) for line in reversed(lines_without_code)])
        st.warning(
            f"{format_count(len(lines_without_code), 'row')} with no code in that column will get "
            f"no link: {line_list}."
        )
    _render_duplicate_notices(roster)
    return codes


def render_sheet_form(
    homework: Homework, codes: list[str], settings: object, base_url: str
) -> None:
    """Render the build button, and the last sheet for as long as the arguments are unchanged."""
    request = (codes, settings, base_url)
    if st.button("Make the sheet", type="primary"):
        if not codes:
            st.warning("There are no codes to make it from. Paste one on each line.")
            return
        rows, progress_bar = [], st.progress(0.0)
        for index, code in enumerate(codes):
            progress_bar.progress(index / len(codes), f"Student {index + 1} of {len(codes)}")
            rows.append(homework.make_student_row(code, settings, base_url))
        progress_bar.empty()
        st.session_state["sheet"] = request, rows
    cached_request, rows = st.session_state.get("sheet", (None, []))
    if cached_request != request:
        return
    render_download_button(
        f"Download the sheet for {format_count(len(rows), 'student')} (Excel)",
        f"homework_{homework.name}.xlsx",
        partial(build_workbook, rows, homework.make_tasks(settings)),
    )
    link_column = st.column_config.LinkColumn(display_text="Open", width="small")
    st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        column_config={"Link": link_column},
        alt="Each student's link and answers",
    )


def _render_duplicate_notices(roster: Roster) -> None:
    if repeated := [format_code_span(code) for code in roster.duplicates]:
        st.info(f"Listed more than once, and kept once: {format_list(repeated)}.")
    for codes in roster.seed_collisions:
        st.info(
            f"By chance, {format_list([format_code_span(code) for code in codes])} get the same "
            "seed and the same answers."
        )


def render_questions(homework: Homework, settings: object) -> None:
    with st.container(key="homework"):
        st.markdown("\n".join(f"1. {task.question}" for task in homework.make_tasks(settings)))
