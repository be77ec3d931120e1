"""For students: join the lecturer's room."""

import streamlit as st

from app.ui import COURSE
from app.ui.live.sliders import end_run
from app.ui.page.chrome import start_page
from app.ui.page.home import JOIN
from app.ui.room.joining import render_join_page

start_page(COURSE, JOIN)
st.title(JOIN.question, anchor=False)
render_join_page()
end_run()
