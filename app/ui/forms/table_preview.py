"""Render the parse summary, the table preview and the controls for parse options."""

from typing import Any

import pandas as pd
import streamlit as st

from app.formatting import format_count
from app.lessons.your_data.definition import AUTOMATIC, DECIMAL_MARKS, SKIP_LINES_TYPE
from app.lessons.your_data.preparation import MAX_VISIBLE_NOTES, summarise_parsing
from app.lessons.your_data.source import Source
from app.state import ParameterValues
from core.escaping import format_code_span, format_list, truncate_text
from core.tables.column_selection import is_text
from core.tables.diagnostics import Ambiguity
from core.tables.layout import ParseResult
from core.tables.numbers import MAX_VALUE_CHARACTERS, truncate_cells

from . import upload
from .upload_form import render_upload_error

# Numbers of leading and trailing rows, and of columns, in the preview.
HEAD_COUNT, TAIL_COUNT = 40, 10
TYPE_LABELS = {"i": "numbers", "f": "numbers", "M": "dates"}


def render_preview(source: Source, parameters: ParameterValues) -> None:
    # Streamlit identifies an expander by its label and initial state. The initial state therefore
    # changes only with the label, and is then copied from the previous expander.
    label, session_state = summarise_parsing(source, parameters), st.session_state
    if session_state.get("preview-start", (0, False))[0] != hash(label):
        session_state["preview-start"] = hash(label), session_state.get("preview", False)
    expander = st.expander(
        label, session_state["preview-start"][1], key="preview", on_change="rerun"
    )
    if not expander.open:
        return
    with expander:
        if parse_result := source.parse_result:
            _render_corrections(parse_result)
            if hidden_notes := parse_result.notes[MAX_VISIBLE_NOTES:]:
                st.caption("  \n".join(hidden_notes))
        _render_grid(source.table, show_line_numbers=bool(parse_result))
        st.caption("The first and last rows and columns, as read.")


def render_suspect_lines(parse_result: ParseResult) -> None:
    """Render a button that skips each group of lines that may not be data."""
    for index, (reason, lines) in enumerate(
        list(parse_result.suspect_lines.items())[:MAX_VISIBLE_NOTES]
    ):
        skip = tuple(sorted({*parse_result.skipped_lines, *lines}))
        if len(skip) <= SKIP_LINES_TYPE.max_length:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(reason, width="content")
                label = f"Leave out {format_count(len(lines), 'line')}"
                st.button(
                    label,
                    key=f"suspect-{index}",
                    size="small",
                    on_click=upload.apply_correction,
                    args=("page",),
                    kwargs={"skip": skip},
                )


def render_ambiguity_prompt(ambiguity: Ambiguity, origin: upload.Origin = "page") -> None:
    """Render one button for each interpretation of the ambiguous cell."""
    heading = "Which is right?" if ambiguity.resolved_value is None else "Is this right?"
    st.markdown(f"**{heading}** {ambiguity.question}")
    name_by_mark: dict[object, str] = {mark: name for name, mark in DECIMAL_MARKS.items()}
    with st.container(horizontal=True):
        for value, text in ambiguity.labels.items():
            parameter_value = name_by_mark.get(value) or int(value)
            st.button(
                text,
                key=f"{ambiguity.argument}-{parameter_value}",
                type="primary" if value == ambiguity.resolved_value else "secondary",
                on_click=upload.apply_correction,
                args=(origin,),
                kwargs={ambiguity.argument: parameter_value},
            )


def _render_corrections(parse_result: ParseResult) -> None:
    def apply_correction(name: str) -> None:
        value = st.session_state[f"{name}-{version}"]
        if name == "skip":
            _apply_skip_lines(parse_result, value)
        else:
            # A new sheet resets every correction, and a new header line resets `skip`.
            reset = upload.DEFAULT_PARSE_VALUES if name == "sheet" else {"skip": (AUTOMATIC,)}
            upload.apply_correction("corrections", **reset | {name: value + (name == "sheet")})

    def make_widget_options(name: str) -> dict[str, Any]:
        return {"key": f"{name}-{version}", "on_change": apply_correction, "args": (name,)}

    def format_line(line_number: int) -> str:
        return (
            f"Line {line_number}: {parse_result.line_previews.get(line_number, '…')}"
            if line_number
            else "None"
        )

    version, row = upload.get_upload_state().attempt_count, st.container(horizontal=True)
    if len(sheet_names := parse_result.sheet_names) > 1:
        labels = [f"{index}. {truncate_text(name)}" for index, name in enumerate(sheet_names, 1)]
        row.selectbox(
            "Sheet",
            range(len(sheet_names)),
            parse_result.sheet_index,
            labels.__getitem__,
            **make_widget_options("sheet"),
        )
    header_lines = sorted({0, parse_result.header_line, *list(parse_result.line_previews)[:20]})
    row.selectbox(
        "Column names",
        header_lines,
        header_lines.index(parse_result.header_line),
        format_line,
        **make_widget_options("header"),
    )
    placeholder = "Line numbers, such as 30, 41-45"
    row.text_input(
        "Lines to leave out",
        SKIP_LINES_TYPE.serialise(parse_result.skipped_lines),
        placeholder=placeholder,
        **make_widget_options("skip"),
    )
    render_upload_error("corrections")
    if parse_result.skipped_lines:
        previews = [format_code_span(format_line(line)) for line in parse_result.skipped_lines]
        st.caption(f"Left out: {format_list(previews, max_items=5)}.")
    for ambiguity in (item for item in parse_result.ambiguities if item.resolved_value is not None):
        render_ambiguity_prompt(ambiguity, "corrections")


def _apply_skip_lines(parse_result: ParseResult, text: str) -> None:
    upload_state = upload.get_upload_state()
    try:
        lines = set(SKIP_LINES_TYPE.parse(text.strip()) if text.strip() else ())
    except ValueError:
        upload_state.set_error(
            f"{format_code_span(text)} was ignored. Give up to {SKIP_LINES_TYPE.max_length:,} "
            "line numbers, such as 30, 41-45.",
            "corrections",
        )
        return
    unknown_lines = lines - {*parse_result.table.index, *parse_result.skipped_lines}
    if lines - unknown_lines != set(parse_result.skipped_lines) and not (
        unknown_lines and unknown_lines == lines
    ):
        upload.apply_correction("corrections", skip=tuple(sorted(lines - unknown_lines)))
    if unknown_lines:
        upload_state.set_error(
            "There is no row of values on line "
            f"{SKIP_LINES_TYPE.serialise(sorted(unknown_lines))}.",
            "corrections",
        )


def _get_preview_indices(count: int) -> list[int]:
    return sorted({*range(count)[:HEAD_COUNT], *range(count)[-TAIL_COUNT:]})


def _make_column_config(index: int, values: pd.Series) -> Any:
    type_label = TYPE_LABELS.get(values.dtype.kind, "text")
    label = f"{index + 1}. {truncate_text(str(values.name), MAX_VALUE_CHARACTERS)} ({type_label})"
    if values.dtype.kind == "M" and values.dt.normalize().equals(values):  # No value has a time.
        return st.column_config.DateColumn(label)
    return st.column_config.Column(label)


def _render_grid(table: pd.DataFrame, show_line_numbers: bool) -> None:
    # Columns are keyed by index, since a name could collide with one that Streamlit reserves.
    columns = {
        j: table.iloc[_get_preview_indices(len(table)), j]
        for j in _get_preview_indices(table.shape[1])
    }
    preview_table = pd.DataFrame(
        {str(j): truncate_cells(c) if is_text(c) else c for j, c in columns.items()}
    )
    st.dataframe(
        preview_table.rename_axis("Line"),
        height=220,
        hide_index=not show_line_numbers,
        column_config={str(j): _make_column_config(j, values) for j, values in columns.items()},
        placeholder="(gap)",
        alt="The table as it was read",
    )
