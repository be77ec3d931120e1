"""Rendered pages show what `LessonView` computes: on each tab, at boundaries and at random.

`--hypothesis-profile=thorough` multiplies the number of random examples.
"""

import json
import re
from itertools import cycle

import altair
import jsonschema
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.state import PageState
from tests.support.app_driver import AppDriver
from tests.support.caption_invariants import (
    PAGE_INVARIANTS,
    assert_invariants,
    assert_no_raw_values,
    assert_valid_axes,
    assert_valid_view,
)
from tests.support.lesson_states import (
    get_free_parameters,
    has_result,
    limit_examples,
    list_boundary_values,
    list_tab_variants,
    make_parameter_strategy,
    make_query_strategy,
    make_small_parameters,
)
from tests.support.lesson_variants import ALL_LESSONS, LESSON_PATHS, get_lesson_key
from tests.support.lesson_view import LessonView

for_each_lesson = pytest.mark.parametrize("lesson", ALL_LESSONS, ids=get_lesson_key)


def render_parameters(parameters, **state_fields):
    return AppDriver(parameters.lesson.path, **PageState(parameters, **state_fields).to_query())


def get_figure_tables(figures):
    """Return the layer tables of each figure, by title."""
    return {
        figure.title: [dict(layer.table) for panel in figure.panels for layer in panel.layers]
        for figure in figures
    }


def assert_page_matches_view(page):
    """Check `page` against its `LessonView`, and return the page patterns that matched."""
    assert_no_raw_values(page)
    if page.parameters.values.get("table") == "upload":  # The page is waiting for a file.
        assert not page.figures and page.app.file_uploader
        return set()
    view = LessonView(page.parameters.lesson.path, **page.query)
    assert view.parameters == page.parameters
    if not has_result(page.parameters):
        assert not page.figures and re.search("Lower|no inputs|It needs 8 rows", page.text)
        return set()
    assert_valid_view(view)
    assert_valid_axes(page.figures)
    actual, expected = get_figure_tables(page.figures), get_figure_tables(view.figures)
    np.testing.assert_equal(actual, {title: expected[title] for title in actual})
    if page.state.is_minimal or page.state.figure:  # These show one figure and no captions.
        return set()
    assert page.metrics == view.metrics
    pd.testing.assert_frame_equal(page.csv, view.csv)
    page_text = page.text
    assert [text for text in view.paragraphs if text not in page_text] == []
    if not page.state.hide:  # A figure is omitted if all its controls are hidden.
        assert actual.keys() == expected.keys()
        assert [text for text in view.iter_texts() if text not in page_text] == []
    return assert_invariants(page, PAGE_INVARIANTS)


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_every_tab_shows_what_the_lesson_view_computes(path):
    matched = set()
    for lesson in [lesson for lesson in ALL_LESSONS if lesson.path == path]:
        base = make_small_parameters(lesson)
        steps = [
            base.replace(**{name: step})
            for name in base.find_names_with_role("step")
            for step in lesson.parameters[name].kind.labels
            if step != base[name] and not lesson.parameters[name].is_tab
        ]
        for parameters in [*list_tab_variants(base), *steps]:
            matched |= assert_page_matches_view(render_parameters(parameters))
    # A pattern that never matches is probably out of date with the page's wording.
    assert PAGE_INVARIANTS.get(path, {}).keys() - matched == set()


@pytest.mark.slow
@pytest.mark.usefixtures("preview_frames")
@for_each_lesson
def test_boundary_values_render(lesson):
    tab_variants = cycle(list_tab_variants(make_small_parameters(lesson)))
    for name, definition in get_free_parameters(lesson).items():
        for value in list_boundary_values(definition.kind):
            assert_page_matches_view(render_parameters(next(tab_variants).replace(**{name: value})))


@pytest.mark.slow
@pytest.mark.usefixtures("preview_frames")
@for_each_lesson
@limit_examples(3)
@given(data=st.data())
def test_random_queries_render_with_preview_frames(lesson, data):
    page = AppDriver(lesson.path, **data.draw(make_query_strategy(lesson)))
    if "Predict first" in page.headings:
        assert_no_raw_values(page)
        page.click(page.button_labels[0])
    assert_page_matches_view(page)


def apply_random_action(page, data):
    """Click a button, switch a tab or set a widget, as drawn from `data`."""
    lesson = page.parameters.lesson
    names = [name for name, item in lesson.parameters.items() if page.find_widget(item.label)]
    targets = {
        "widget": names,
        "tab": [name for name in names if lesson.parameters[name].is_tab],
        "button": [label for label in page.button_labels if label != "Share"],
    }
    action = data.draw(st.sampled_from([key for key in targets if targets[key]]), label="action")
    target = data.draw(st.sampled_from(targets[action]), label="target")
    if action == "button":
        page.click(target)
    else:
        kind, _ = page.parameters.get_type_and_value(target)
        value = data.draw(make_parameter_strategy(target, kind), label="value")
        page.set_widget(lesson.parameters[target].label, value)


@pytest.mark.slow
@for_each_lesson
@limit_examples(3)
@given(data=st.data(), is_tailored=st.booleans())
def test_random_actions_keep_the_page_valid_and_reloadable(lesson, data, is_tailored):
    parameters = make_small_parameters(lesson)
    visible = {*lesson.find_parameter_names(is_tab=True), *parameters.main_controls, "seed"}
    hide = lesson.list_names_except(visible) if is_tailored else ()
    page = render_parameters(parameters, hide=hide)
    for _ in range(6):
        apply_random_action(page, data)
        assert_page_matches_view(page)
    reloaded = AppDriver(lesson.path, **page.query)
    assert (reloaded.metrics, reloaded.notices) == (page.metrics, page.notices)


@pytest.mark.slow
@pytest.mark.usefixtures("preview_frames")
@for_each_lesson
def test_every_tab_renders_preview_frames_and_valid_vega_lite(lesson):
    pages = map(render_parameters, list_tab_variants(make_small_parameters(lesson)))
    specs = {chart.proto.spec for page in pages for chart in page.app.get("vega_lite_chart")}
    validator = jsonschema.Draft7Validator(altair.vegalite.schema.core.load_schema())
    for spec_json in specs:
        # Vega-Lite passes on title expressions, `layout` and `on`, but its schema omits them.
        spec = json.loads(re.sub(r'"title": {"expr": "[^"]*"}', '"title": ""', spec_json))
        del spec["config"]["legend"]["layout"]
        for param in spec["params"]:
            param.pop("on", None)
        error = jsonschema.exceptions.best_match(validator.iter_errors(spec))
        assert error is None, (error.json_path, error.message[-300:])


@pytest.mark.slow
@for_each_lesson
def test_main_slider_changes_chart_data_but_not_its_spec(lesson):
    page = render_parameters(make_small_parameters(lesson))
    before = page.app.get("vega_lite_chart")[0].proto
    name = next(n for n in ("n_train", "folds", "genes") if n in page.parameters.active_names)
    slider = lesson.parameters[name]
    page.set_widget(slider.label, 20 if slider.kind.low <= 20 else slider.kind.high)
    after = page.app.get("vega_lite_chart")[0].proto
    assert after.spec == before.spec
    assert after.datasets != before.datasets
    assert_page_matches_view(page)
