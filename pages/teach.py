"""For lecturers: plans for classes, and their homework."""

from functools import partial

import streamlit as st

from app.ui import COURSE
from app.classroom import plan_file
from app.classroom.homework.choosing_a_model import CHOOSING_HOMEWORK
from app.classroom.homework.definition import TEACH, TEACH_CHOOSING
from app.classroom.homework.double_descent import DESCENT_HOMEWORK
from app.lessons.common.descent_analysis import MIN_WIDTH_TO_THRESHOLD_RATIO
from app.state import cpu_limit
from app.ui.forms.homework_form import render_codes_input, render_questions, render_sheet_form
from app.ui.forms.widen_button import render_widen_button
from app.ui.live.sliders import end_run
from app.ui.page import control_panel
from app.ui.page.chrome import render_notices, start_page
from app.ui.room import hosting
from app.ui.widgets.controls import render_control
from app.ui.widgets.public_url import get_base_url, warn_if_local

state, _ = start_page(COURSE, TEACH, TEACH_CHOOSING)
base_url = get_base_url(TEACH.path)
st.title(TEACH.question, anchor=False)
render_notices(state)
st.markdown(
    "**Open a room,** and the class joins with one code. Their phones follow your steps, and their "
    "votes and curves appear on your screen. To send a view of your own, press **Share** on any "
    "lesson. Each step also works without a room, as a link for the projector and one for students."
)
warn_if_local(base_url)
hosting.render_hosted_rooms([lesson.path for lesson in COURSE.lessons])

for name, plan in COURSE.plans.items():
    st.header(f"{name}: {sum(step.minutes for step in plan)} minutes", anchor=False)
    hosting.render_open_room_button(
        "Open a room", partial(plan_file.make_plan, plan), f"open-{plan[0].number}"
    )
    start_minute = 0
    for step in plan:
        with st.container(key=f"step-{step.number}", horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{start_minute}–{start_minute + step.minutes} min**", width=104)
            st.markdown(
                f"**{step.title}**  \n{step.notes}  \n:small[**Expected answer.** {step.answer}]  "
                f"\n:small[**Usual misconception.** {step.misconception}]",
                width="stretch",
            )
            st.link_button("Projector", COURSE.make_projector_state(step.number).to_url(base_url))
            st.link_button("Students", step.state.to_url(base_url))
        start_minute += step.minutes

st.header("Homework", anchor=False)
render_control(state.parameters, "topic")
homework = DESCENT_HOMEWORK if state.parameters.lesson is TEACH else CHOOSING_HOMEWORK
text_column, side_column = st.columns((7, 3), gap="medium")
with side_column:
    control_panel.render_control_panel(state, show_class_actions=False)
with text_column:
    st.markdown("Each student gets a link with a sample of their own, and needs no programming.")
    render_questions(homework, state.parameters.settings)
    st.markdown(
        "**Anyone can compute the answers,** since the app shows them to whoever has the link. "
        "Treat it as practice, not as an exam. Nothing is stored on the server: a code always "
        "gives the same seed, so you can make the sheet again."
    )

codes = render_codes_input()
if cpu_limit.exceeds_cpu_limit(state.parameters):
    control_panel.render_cpu_limit_warning(state)
elif (
    homework is DESCENT_HOMEWORK
    and state.parameters["max_width"] < MIN_WIDTH_TO_THRESHOLD_RATIO * state.parameters["n_train"]
):
    st.warning("The questions need a chart that reaches well past the training examples.")
    render_widen_button(state)
else:
    render_sheet_form(homework, codes, state.parameters.settings, base_url)
end_run()
