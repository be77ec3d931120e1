"""Search each lesson's parameters for false captions and invalid figures, without rendering."""

from itertools import combinations, product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from app.charts.datasets import make_datasets
from app.state import PageState
from core.parameter_types import Boolean, Choice, ListOf
from tests.support.caption_invariants import CAPTION_INVARIANTS, assert_valid_view
from tests.support.lesson_states import (
    has_result,
    limit_examples,
    list_tab_variants,
    make_query_strategy,
    make_small_parameters,
)
from tests.support.lesson_variants import ALL_LESSONS, LESSON_PATHS, get_lesson_key
from tests.support.lesson_view import LessonView

# Widths and `n_train` keep their defaults, because many captions need the default peak.
GRID_SIZES = {"trials": 2, "n_test": 100}
# Queries for the phrases that appear at no grid point, by page path.
EXTRA_QUERIES = {
    "leakage": [{"case": "future", "degree": 2, "properly": 1}],
    "double_descent": [
        {"view": "curve", "width": 13},
        {"view": "curve", "width": 400, "n_train": 25},
    ],
    "polynomial_overfitting": [
        {"degree": 100, "basis": "legendre", "placement": "spread"},
        {"seed": 135, "noise": 0.1, "degree": 9},
    ],
}


def list_grid_values(kind):
    """Return the lowest, middle and highest value of `kind`, or all values of a discrete one."""
    match kind:
        case ListOf(item_type=Choice(labels)):
            return [tuple(labels)[:length] for length in (1, 2, None)]
        case ListOf(item_type=item_type):
            return [(value, item_type.low) for value in list_grid_values(item_type)]
        case Choice(labels):
            return list(labels)
        case Boolean():
            return [False, True]
    positions = kind.slider_positions
    return [positions[0], positions[len(positions) // 2], positions[-1]]


def iter_pairwise_grid(base):
    """Vary each pair of main controls of `base`, plus `noise` and `ridge`, which captions cite."""
    candidates = dict.fromkeys([*base.main_controls, "noise", "ridge"])
    names = [name for name in candidates if name in base.active_names]
    for pair in combinations(names, min(2, len(names))):
        for values in product(*(list_grid_values(base.get_type_and_value(n)[0]) for n in pair)):
            yield base.replace(**dict(zip(pair, values, strict=True)))


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSON_PATHS)
def test_captions_hold_on_a_pairwise_grid(path):
    queries = {
        tuple(PageState(parameters).to_query().items())
        for lesson in ALL_LESSONS
        if lesson.path == path
        for base in list_tab_variants(make_small_parameters(lesson, GRID_SIZES))
        for parameters in iter_pairwise_grid(base)
        if has_result(parameters)
    }
    matched, failures = set(), []
    for query in [*map(dict, sorted(queries)), *EXTRA_QUERIES.get(path, [])]:
        try:
            matched |= assert_valid_view(LessonView(path, **query))
        except AssertionError as failure:
            failures.append(f"{query}: {failure}"[:600])
    assert not failures, "\n\n".join(failures[:8])
    # A pattern that never matches is probably out of date with the caption's wording.
    assert CAPTION_INVARIANTS.get(path, {}).keys() - matched == set()


@pytest.mark.slow
@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=get_lesson_key)
@limit_examples(10)
@given(data=st.data())
def test_captions_hold_for_random_queries(lesson, data):
    view = LessonView(lesson.path, **data.draw(make_query_strategy(lesson)))
    assume(has_result(view.parameters))
    assert_valid_view(view)
    assert view.question.answer in (*view.question.options, None)
    assert all(make_datasets(figure) for figure in view.figures if figure.panels)


@pytest.mark.parametrize("path", ["singular_values", "three_fixes", "noise_comparison"])
def test_figure_is_not_blank_when_no_fit_is_reliable(path):
    query = {"features": "relu", "frequency": 0.1, "inputs": 1, "trials": 2, "seed": 4914}
    assert_valid_view(LessonView(path, **query))
