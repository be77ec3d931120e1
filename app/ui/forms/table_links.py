"""Render buttons and links to other validation methods for a table."""

import streamlit as st

from app.lessons.your_data.source import Source
from app.state import PageState

from ..runtime import session


def render_validation_links(source: Source, state: PageState) -> None:
    """Render the leakage, leave-one-out and cross-validation options that apply to `state`."""
    parameters = state.parameters
    if source.has_date_input(parameters):
        st.page_link(
            "pages/leakage.py",
            label="Why dates need care",
            icon=":material/arrow_forward:",
            query_params={"case": "future"},
        )
    if not source.is_polynomial(parameters):
        return
    if state.has_control("every_row") and not source.uses_leave_one_out(parameters):
        label = f"Train on all {len(source.get_prepared_table(parameters).y):,} rows"
        st.button(
            label, width="stretch", on_click=session.set_parameters, kwargs={"every_row": True}
        )
    (column,) = parameters.get_effective_value("columns")
    st.page_link(
        "pages/choosing_a_model.py",
        label="Cross-validate on this table",
        icon=":material/arrow_forward:",
        query_params={"data": source.key, "predict": parameters["predict"], "column": column}
        | ({"fingerprint": str(source.fingerprint)} if source.fingerprint else {}),
    )
