"""Render a vote: the students' ballot, and the projector's vote count and results chart."""

from collections import Counter

import altair as alt
import pandas as pd
import streamlit as st

from app.classroom import policy
from app.classroom.models import Room, Round
from app.formatting import format_count
from app.lessons.common.glossary import annotate_terms
from app.state import Question
from app.state.page_state import NO_GUESS

from ..runtime import session
from .participant import Participant

BAR_FONT_SIZE = 20


def render_vote(participant: Participant, question: Question) -> None:
    """Render the question. Nothing about the answer is sent to the browser before Reveal.

    After Reveal a student has a guess, so their page shows the figure and doesn't call this.
    """
    room = participant.room
    with st.container(key="question", gap="xsmall"):
        st.markdown(annotate_terms(question.text, set()), unsafe_allow_html=True)
        if policy.shows_vote_results(room, participant.is_host):
            _render_vote_results(room, question)
        elif not participant.is_host:
            _render_ballot(participant, question)
        else:
            st.markdown("  ·  ".join(f"**{option}**" for option in question.options))
            st.metric(
                _format_vote_count_label(room.current_round),
                f"{len(room.current_round.answers)} of {len(room.students)}",
            )


def _format_vote_count_label(vote_round: Round) -> str:
    attempt_number = vote_round.attempt_number
    return f"Votes so far, in round {attempt_number}" if attempt_number > 1 else "Votes so far"


def _render_ballot(participant: Participant, question: Question) -> None:
    vote_round = participant.room.current_round
    selected_option = (participant.submitted_answer or {}).get("choice")
    with st.container(horizontal=True):
        for option_number, option in enumerate(question.options, 1):
            vote = {
                "choice": option_number,
                "vote": option,
                "right": question.answer and option == question.answer,
            }
            st.button(
                option,
                key=f"vote-{vote_round.number}-{option_number}",
                width="stretch",
                on_click=participant.submit_answer,
                args=(vote,),
                type="primary" if option_number == selected_option else "secondary",
                wrap=True,
            )
    prefix = "Vote again. " if vote_round.attempt_number > 1 else ""
    st.caption(
        "Your vote is counted. You can change it until the answer is shown."
        if selected_option
        else f"{prefix}Your vote is anonymous."
    )


def _render_vote_results(room: Room, question: Question) -> None:
    rounds = [vote_round for vote_round in (room.previous_round, room.current_round) if vote_round]
    st.altair_chart(
        _make_vote_chart(question, rounds), width="stretch", alt="The votes for each answer"
    )
    answer = (
        f"The answer is “{question.answer}”."
        if question.answer
        else "These settings can't decide it."
    )
    st.markdown(f"**{answer}**")
    st.button(
        "Show the figure", type="primary", on_click=session.update_state, kwargs={"guess": NO_GUESS}
    )


def _make_vote_chart(question: Question, rounds: list[Round]) -> alt.LayerChart:
    rows = []
    for vote_round in rounds:
        counts = Counter(vote["choice"] for vote in vote_round.answers.values())
        is_latest = vote_round is rounds[-1]
        prefix = f"Round {vote_round.attempt_number}: " if len(rounds) > 1 else ""
        for option_number, option in enumerate(question.options, 1):
            share = counts[option_number] / max(counts.total(), 1)
            text = f"{prefix}{format_count(counts[option_number], 'vote')} ({share:.0%})"
            rows.append(
                {
                    "option": f"✓ {option}" if option == question.answer else option,
                    "round": vote_round.attempt_number,
                    "share": share,
                    "text": text,
                    "colour": "green" if option == question.answer else "gray",
                    "opacity": 1 if is_latest else 0.4,
                }
            )
    axis = alt.Axis(title=None, labelFontSize=BAR_FONT_SIZE, labelLimit=420)
    base = alt.Chart(pd.DataFrame(rows), height=42 * len(rows)).encode(
        # The domain extends past 100%, to leave space for the longest bar's label.
        alt.X("share:Q", axis=None, scale=alt.Scale(domain=(0, 1.9))),
        alt.Y("option:N", sort=None, axis=axis),
        alt.YOffset("round:O"),
    )
    green, gray = (st.get_option(f"theme.light.{name}Color") for name in ("green", "gray"))
    colours = alt.Scale(domain=["green", "gray"], range=[green, gray])
    bars = base.mark_bar().encode(
        alt.Color("colour:N", scale=colours, legend=None), alt.Opacity("opacity:Q", scale=None)
    )
    labels = base.mark_text(align="left", dx=8, fontSize=BAR_FONT_SIZE, color="gray").encode(
        text="text:N"
    )
    chart: alt.LayerChart = bars + labels
    return chart
