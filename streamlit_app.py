"""The home page."""

import streamlit as st

from app.ui import COURSE
from app.ui.live.sliders import end_run
from app.ui.page.chrome import start_page
from app.ui.page.footer import render_lesson_links
from app.ui.page.home import HOME, JOIN
from app.ui.runtime import session
from app.ui.widgets.controls import render_control
from app.ui.widgets.figure_view import render_figure

state, _ = start_page(COURSE, HOME)
with st.container(key="hero", gap="xsmall"):
    st.title("Can a computer learn too well?", anchor=False)
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        st.markdown(
            "Hold a **point** and drag it, or let the curve bend more. Which curve would you trust "
            "for next year? Lesson 1 tests it.",
            width="content",
        )
        first_lesson = COURSE.lessons[0]
        st.page_link(
            first_lesson.page_file, label="Start lesson 1 →", query_params={"show": "points"}
        )

figure_column, contents_column = st.columns((3, 2), gap="large")
(definition,) = HOME.figures
figure = definition.make_figure(HOME.compute_result(state.parameters))
with figure_column:
    render_figure(figure, definition.id, state)
    render_control(state.parameters, "degree")
    if state.parameters["edits"]:
        st.button("Put the points back", on_click=session.reset_parameters)

(first_part_name, first_part_lessons), *later_parts = COURSE.parts.items()
with contents_column.container(key="contents-first", gap="xxsmall"):
    st.caption(f"**{first_part_name}.** New to this? Take these in order.")
    render_lesson_links(COURSE, first_part_lessons)
for index, (part, lessons) in enumerate([*later_parts, ("For a class", (COURSE.teach_page, JOIN))]):
    st.caption(f"**{part}**")
    with st.container(key=f"contents-rest-{index}"):
        render_lesson_links(COURSE, lessons)
end_run([(definition, figure)])
