"""Check for clipped or overlapping labels and layout shifts."""

from urllib.parse import urlencode

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.browser_page import LAPTOP_VIEWPORT, PHONE_VIEWPORT
from tests.support.lesson_states import limit_examples, make_query_strategy
from tests.support.lesson_variants import ALL_LESSONS

from .test_lessons import LESSON_PATHS

VIEWPORTS = [LAPTOP_VIEWPORT, (1920, 1080), PHONE_VIEWPORT]
DENSE_FIGURE_URLS = [
    "double_descent?noise=1&features=gaussian&show_weights=1",
    *(f"three_fixes?model=polynomial&fix={fix}" for fix in ("data", "ridge", "stop", "compare")),
    "three_fixes?model=polynomial&degree=9",
    "three_fixes?fix=ridge",
    "three_fixes?n_train=5&noise=0&frequency=0.1&inputs=1&trials=3&target=linear&features=relu&width=2&seed=1150",
    "your_data?table=auto&columns=weight",
]
POSITIONS_JS = (
    """all => all.map(e => e.getBoundingClientRect()).map(b => [b.x, b.y].map(Math.round))"""
)


@pytest.mark.parametrize("viewport_size", VIEWPORTS, ids=str)
def test_pages_have_no_layout_defects(open_shared_page, viewport_size):
    defects = [
        f"/{url} {defect}"
        for url in ["", "teach", *LESSON_PATHS, *DENSE_FIGURE_URLS]
        for defect in open_shared_page(url, viewport_size).find_layout_defects()
    ]
    assert defects == []


@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=lambda lesson: lesson.key)
def test_random_links_have_no_layout_defects(open_shared_page, lesson):
    # Shrinking is off, because each example loads a page in the browser.
    @settings(limit_examples(2), phases=[Phase.generate])
    @given(make_query_strategy(lesson), st.sampled_from(VIEWPORTS[::-1]))
    def check_layout(query, viewport_size):
        tab = open_shared_page(f"{lesson.path}?{urlencode(query | {'ask': 0})}", viewport_size)
        # Labels have fixed offsets, so they can overlap where their data points coincide.
        assert [defect for defect in tab.find_layout_defects() if " overlaps " not in defect] == []

    check_layout()


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_moving_the_first_slider_causes_no_layout_shift(open_shared_page, path):
    tab = open_shared_page(f"{path}?trials={30 if path == 'leakage' else 4}")
    tab.wait_for_text("Take it away")
    elements = tab.page.locator("[data-testid=stMetric], .st-key-controls > *, .st-key-tries h2")
    tab.wait_until_ready()
    before, previous_url = elements.evaluate_all(POSITIONS_JS), tab.page.url
    slider = tab.page.get_by_role("slider").first
    is_at_maximum = slider.input_value() == slider.get_attribute("max")
    slider.press("ArrowLeft" if is_at_maximum else "ArrowRight")
    tab.page.wait_for_url(lambda url: url != previous_url)
    tab.wait_until_ready()
    assert elements.evaluate_all(POSITIONS_JS) == before


def test_changed_prediction_feedback_causes_no_layout_shift(open_shared_page):
    tab = open_shared_page("double_descent?ask=1")
    tab.click("A smaller model").wait_for_text("You predicted")
    before = tab.get_bounding_box(".st-key-controls")["y"]
    tab.get_slider("Label noise").press("ArrowRight")
    tab.wait_for_text("For the starting")
    assert tab.get_bounding_box(".st-key-controls")["y"] == pytest.approx(before, abs=2)
