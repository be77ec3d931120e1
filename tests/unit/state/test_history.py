"""Which parameters carry between views, on generated action sequences."""

from hypothesis import given
from hypothesis import strategies as st

from app.state import PageState
from app.state.history import History
from app.state.query_string import parse_query
from tests.support.lesson_states import limit_examples
from tests.support.lesson_variants import ALL_LESSONS

LESSONS = {lesson.key: lesson for lesson in ALL_LESSONS}
# No combination of these values reaches the CPU limit.
VALUES = {
    "n_train": [10, 15, 25],
    "noise": [0.05, 0.25, 0.5],
    "ridge": [0.0, 1e-4, 1e-2],
    "width": [30, 60, 100],
    "degree": [3, 9, 15],
}
FEATURE_VIEWS = [
    "double_descent-",
    "double_descent-axis",
    "singular_values-",
    "noise_comparison-",
    "three_fixes-",
]
POLYNOMIAL_VIEWS = ["polynomial_overfitting-", "bias_and_variance-", "three_fixes-polynomial"]
VIEWS = [*FEATURE_VIEWS, *POLYNOMIAL_VIEWS, "double_descent-curve"]
assignments = st.sampled_from([(name, value) for name in VALUES for value in VALUES[name]])
visits = st.tuples(st.just("visit"), st.sampled_from(VIEWS))
manual_actions = st.one_of(
    visits,
    st.tuples(st.just("set"), assignments),
    st.tuples(st.sampled_from(["toggle_pin", "reset"]), st.none()),
)
presets = st.tuples(st.just("preset"), st.tuples(assignments, st.booleans()))
manual_action_lists = st.lists(manual_actions, min_size=8, max_size=25)
action_lists = st.lists(st.one_of(manual_actions, presets), min_size=8, max_size=25)


class Session:
    def __init__(self, actions):
        self.history, self.state = History(), PageState(LESSONS[VIEWS[0]].make_parameters())
        for action in actions:
            self.apply_action(*action)

    def apply_action(self, kind, argument):
        state, lesson = self.state, self.state.parameters.lesson
        if kind == "visit":
            state = self.history.resume(LESSONS[argument])
        elif kind == "set" and argument[0] in lesson.parameters:
            state = state.update(parameters=state.parameters.replace(**dict([argument])))
        elif kind == "toggle_pin":
            state = state.update(pin=None if state.pin else state.parameters)
        elif kind == "reset":
            state = PageState(lesson.make_parameters())
        elif kind == "preset" and argument[0][0] in lesson.parameters:
            assignment, has_pin = argument
            state = PageState(
                lesson.make_parameters(**dict([assignment])),
                lesson.make_parameters() if has_pin else None,
            )
        self.state = parse_query(state.to_query(), state.parameters.lesson)
        assert not self.state.notices
        self.history.record_view(self.state, is_preset=kind == "preset")

    def get_views(self):
        return {key: self.history.resume(LESSONS[key]) for key in VIEWS}


@given(action_lists, st.lists(visits, min_size=1, max_size=4))
def test_navigation_does_not_change_any_view(actions, detour):
    session = Session(actions)
    expected = session.get_views()
    assert expected[session.state.parameters.lesson.key] == session.state
    for action in detour:
        session.apply_action(*action)
    assert session.get_views() == expected


@limit_examples(12)
@given(action_lists)
def test_final_state_is_independent_of_earlier_navigation(actions):
    with_detours = []
    current_view = VIEWS[0]
    for action in actions:
        with_detours += [*(("visit", key) for key in [*VIEWS, current_view]), action]
        current_view = action[1] if action[0] == "visit" else current_view
    assert Session(with_detours).get_views() == Session(actions).get_views()


@given(manual_action_lists, assignments)
def test_change_propagates_only_within_a_settings_class(actions, assignment):
    session, (name, value) = Session(actions), assignment
    source, before = session.state.parameters.lesson, session.get_views()
    is_propagated = (
        name not in source.defaults and session.state.parameters.values.get(name, value) != value
    )
    session.apply_action("set", assignment)
    for key, state in session.get_views().items():
        lesson, expected = LESSONS[key], before[key].parameters
        if name in lesson.parameters and lesson is source:
            expected = expected.replace(**{name: value})
        elif (
            name in lesson.parameters
            and lesson.settings_class is source.settings_class
            and is_propagated
        ):
            is_default = value == source.parameters[name].default
            expected = expected.replace(
                **{name: lesson.parameters[name].default if is_default else value}
            )
        assert state.parameters == expected
        assert bool(state.pin) == bool(before[key].pin)
        if state.pin:
            unaffected = [n for n in lesson.parameters if not (n == name and n in lesson.defaults)]
            assert state.pin.select(unaffected) == before[key].pin.select(unaffected)


@given(manual_action_lists, presets)
def test_views_of_a_settings_class_agree_after_a_manual_change(actions, preset):
    session = Session([*actions, preset])
    session.apply_action("set", ("n_train", 20))
    source = session.state
    for state in session.get_views().values():
        lessons = state.parameters.lesson, source.parameters.lesson
        if lessons[0].settings_class is lessons[1].settings_class:
            names = [
                n for n in VALUES if all(n in e.parameters and n not in e.defaults for e in lessons)
            ]
            assert state.parameters.select(names) == source.parameters.select(names)
            assert (state.pin and state.pin.select(names)) == (
                source.pin and source.pin.select(names)
            )


@given(action_lists, presets)
def test_preset_does_not_affect_other_pages(actions, preset):
    session = Session(actions)
    path, before = session.state.parameters.lesson.path, session.get_views()
    session.apply_action(*preset)
    for key, state in session.get_views().items():
        assert LESSONS[key].path == path or state == before[key]
