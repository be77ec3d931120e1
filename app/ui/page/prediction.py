"""Render a prediction question, and the verdict on the visitor's answer."""

import streamlit as st

from app.lessons.common.glossary import annotate_terms
from app.state import Question

from ..runtime import session


def render_question(question: Question) -> None:
    with st.container(key="question", gap="xsmall"):
        st.header("Predict first", anchor=False)
        st.markdown(annotate_terms(question.text, set()), unsafe_allow_html=True)
        row = st.container(horizontal=True)
        for option_number, option in enumerate(question.options, 1):
            # Clearing `start` makes the values at the time of the vote the starting point.
            vote = {"guess": option_number, "start": None}
            row.button(
                option, width="stretch", wrap=True, on_click=session.update_state, kwargs=vote
            )


def render_verdict(question: Question, option_number: int, has_changed: bool) -> None:
    """Render whether the prediction was correct.

    `option_number` is 1-based, and past the last option if the visitor made no prediction.
    `has_changed` is whether the parameters differ from those that `question` was about.
    """
    if option_number > len(question.options):
        if question.answer:
            qualifier = " for the starting settings" if has_changed else ""
            st.info(f"**The answer{qualifier} is “{question.answer}”.**")
        return
    guess = question.options[option_number - 1]
    prefix = f"{'For the starting settings you' if has_changed else 'You'} predicted “{guess}”"
    if guess == question.answer:
        st.success(f"**{prefix}, and that's right.**")
    elif question.answer is None:
        st.warning(
            f"**{prefix}, but {'they' if has_changed else 'these settings'} can't decide it.**"
        )
    else:
        st.warning(f"**{prefix}, but the answer is “{question.answer}”.**")
