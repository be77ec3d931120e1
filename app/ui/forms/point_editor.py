"""Render the form that adds, moves and removes points by keyboard."""

import streamlit as st

from core.edits import MAX_ABSOLUTE_LABEL, MIN_POINT_COUNT
from core.experiments.polynomial import PolynomialResult

from ..runtime import session


def render_point_editor(fits: PolynomialResult) -> None:
    expander = st.expander("Edit points by keyboard", key="editor", on_change="rerun")
    if not expander.open or fits.point_numbers is None:
        return
    points = dict(zip(fits.point_numbers.tolist(), zip(*fits.train, strict=True), strict=True))
    labels = {0: "A new point"} | {
        n: f"At x = {points[n][0]:.3f} (no. {n})" for n in sorted(points, key=points.__getitem__)
    }
    point_number = expander.selectbox(
        "Point", list(labels), format_func=labels.__getitem__, key="point"
    )
    x, y = map(float, points.get(point_number, (0.5, 0)))
    with expander.form("edit", border=False):
        if not point_number:
            st.number_input("x", 0.0, 1.0, x, 0.05, key="new-x")
        st.number_input(
            "y", -MAX_ABSOLUTE_LABEL, MAX_ABSOLUTE_LABEL, y, 0.1, key=f"y-{point_number}-{y}"
        )

        point_id = (x, y) if point_number < 0 else point_number or None

        def submit_edit(key: str = f"y-{point_number}-{y}") -> None:
            session.edit_points(point_id, st.session_state.get("new-x"), st.session_state[key])

        with st.container(horizontal=True):
            st.form_submit_button("Move it" if point_number else "Add it", on_click=submit_edit)
            is_removable = bool(point_number) and len(points) > MIN_POINT_COUNT
            st.form_submit_button(
                "Remove it",
                on_click=session.edit_points,
                args=(point_id,),
                disabled=not is_removable,
            )
