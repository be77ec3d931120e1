"""Serialisation and parsing of the page state."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.classroom.catalog import COURSE
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import PageState
from app.state.query_string import parse_query
from tests.support.lesson_states import INVALID_VALUES, limit_examples, make_parameters_strategy
from tests.support.lesson_variants import ALL_LESSONS, get_lesson_key
from tests.support.lesson_view import parse_url_query


@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=get_lesson_key)
@limit_examples(8)
@given(data=st.data())
def test_shared_url_lists_every_parameter_and_round_trips(lesson, data):
    parameters = data.draw(make_parameters_strategy(lesson))
    pin = lesson.make_parameters(seed=8)
    state = PageState(parameters, pin, hide=("seed",), ask=True, projector=True)
    state = state.update(parameters=parameters.replace(seed=9))
    query = parse_url_query(state.to_url("http://example.org/base"))
    assert query.keys() >= lesson.parameters.keys()
    parsed = parse_query(query, lesson)
    assert (parsed, parsed.notices) == (state, ())


@given(lesson=st.sampled_from(ALL_LESSONS), data=st.data())
def test_arbitrary_values_parse_to_a_state_that_round_trips(lesson, data):
    keys = st.sampled_from([*lesson.parameters, "pin", "figure", "guess", "start"])
    values = st.sampled_from(INVALID_VALUES) | st.text(max_size=20) | st.floats().map(str)
    state = parse_query(data.draw(st.dictionaries(keys, values, max_size=6)), lesson)
    reparsed = parse_query(state.to_query(), lesson)
    assert (reparsed, reparsed.notices) == (state, ())


@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=get_lesson_key)
def test_unknown_figure_gives_a_notice_and_the_main_figure(lesson):
    state = parse_query({"figure": "missing"}, lesson)
    (notice,) = state.notices
    assert "figure=missing" in notice and all(figure.id in notice for figure in lesson.figures)
    assert state.figure == lesson.figures[0].id


def test_saved_link_with_hide_also_hides_newer_parameters():
    saved = (
        "degree=9&n_train=15&noise=0.25&ridge=0&seed=4&max_degree=15&target=sine&basis=powers"
        "&placement=random&others=0&hide=n_train,noise,ridge,seed,others"
    )
    assert {"edits", "sticks", "show"} < set(
        parse_query(parse_url_query("?" + saved), COURSE.lessons[0]).hide
    )


@pytest.mark.parametrize("pin", ["", "x", "noise:nan", "n_train:500;max_width:2000;trials:64"])
def test_invalid_pin_gives_a_notice(pin):
    state = parse_query({"pin": pin, "noise": "0.2"}, DOUBLE_DESCENT)
    assert "pin" in state.notices[0]
    assert state.parameters["noise"] == 0.2


@pytest.mark.parametrize("start", ["x", "start=start", "n_train=-1", "hide=nothing", "%00=1&pin=;"])
def test_invalid_start_does_not_affect_other_values(start):
    state = parse_query({"noise": "0.2", "ask": "1", "start": start}, DOUBLE_DESCENT)
    assert (state.parameters["noise"], state.start.parameters["n_train"]) == (0.2, 100)
