"""Render the file uploader and the form for pasted cells."""

import streamlit as st

from app.state import PageState
from core.escaping import format_code_span
from core.tables.errors import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, MIN_ROWS

from ..runtime import internals, session
from . import upload

LIMITS_TEXT = (
    f"Text such as CSV, or a workbook (xlsx, xls or ods), of up to {MAX_FILE_BYTES >> 20} MB, "
    f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
)
ERASED_NOTICE = (
    "**The uploaded table has been erased,** or never reached this tab. It lasts only until a "
    "reload or a long disconnection, and doesn't travel with a link."
)


def render_upload_form() -> None:
    upload_state = upload.get_upload_state()
    if not upload_state.source and (state := session.get_current_run().state) != PageState(
        upload.AWAITING_UPLOAD.make_parameters()
    ):
        reason = ERASED_NOTICE if state.parameters["sent"] else "**This link needs a file.**"
        st.info(f"{reason} Upload the same table, and its view comes back.")
    render_upload_error("file")
    key = f"file-{upload_state.attempt_count}"  # A new key empties the widget for the next file.
    # Every file type is accepted, so that `upload.receive_file` can report a specific error.
    st.file_uploader(
        f"Replace {format_code_span(upload_state.file_name)} with another table"
        if upload_state.source
        else "Your table",
        key=key,
        help=LIMITS_TEXT,
        max_upload_size=MAX_FILE_BYTES >> 20,
        on_change=_receive_file,
        args=(key,),
    )
    key = f"cells-{upload_state.accepted_count}"  # Rejected text stays in the text area.
    with (
        st.expander("Or paste cells from a spreadsheet", bool(st.session_state.get(key))),
        st.form(f"paste-{upload_state.accepted_count}", border=False),
    ):
        st.text_area("Cells", key=key, label_visibility="collapsed")
        render_upload_error("cells")
        st.form_submit_button("Use these cells", on_click=_receive_cells, args=(key,))
    if upload_state.source:
        st.button(
            "Erase my table",
            icon=":material/delete:",
            type="tertiary",
            on_click=upload.erase_upload,
        )
    else:
        st.markdown(
            f"{LIMITS_TEXT} It needs {MIN_ROWS} rows, and a column of numbers or of yes and no. It "
            "stays in memory for your visit only, and doesn't travel with a link."
        )


def render_upload_error(origin: upload.Origin) -> None:
    """Render the latest error if it came from `origin`, until the query changes."""
    upload_state, query = upload.get_upload_state(), st.query_params.to_dict()
    if upload_state.error_query not in (None, query):
        upload_state.error_message = ""
    upload_state.error_query = query
    if upload_state.error_message and upload_state.error_origin == origin:
        st.warning(upload_state.error_message)


def _receive_file(key: str) -> None:
    if (file := st.session_state[key]) is not None:
        try:
            upload.receive_file(file.name, file.getvalue(), "file")
        finally:
            internals.delete_upload(file.file_id)


def _receive_cells(key: str) -> None:
    if (text := st.session_state[key]).strip():
        upload.receive_file("Pasted cells", text.encode(errors="replace"), "cells")
    else:
        upload.get_upload_state().set_error(
            "The box is empty. Paste your cells into it first.", "cells"
        )
