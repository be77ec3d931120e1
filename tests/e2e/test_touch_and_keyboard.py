"""Touch input, small viewports and keyboard navigation."""

from urllib.parse import urlencode

import pytest

from app.classroom.supplied_plans import make_restricted_state
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from tests.support.browser_page import PHONE_VIEWPORT, TOUCH_OPTIONS


@pytest.mark.parametrize("offset", [0, 150], ids=["on the thumb", "on the track"])
def test_vertical_swipe_on_a_slider_scrolls_and_horizontal_swipe_moves_it(open_shared_page, offset):
    tab = open_shared_page("double_descent?trials=2", PHONE_VIEWPORT, **TOUCH_OPTIONS)
    tab.wait_for_text("Take it away")
    x, y = tab.get_thumb_center("Training examples")
    tab.swipe((x + offset, y), (x + offset + 25, y - 200))
    assert tab.wait_until_stable().scroll_top > 100
    assert tab.get_slider("Training examples").input_value() == "100"
    assert tab.get_bounding_box("[data-testid=stMainMenu]")["y"] < 0

    x, y = tab.get_thumb_center("Training examples")
    tab.swipe((x + offset, y), (x + offset + 40, y + 5))
    tab.page.wait_for_url("**n_train=*")
    assert int(tab.query["n_train"]) > 100 + offset


def test_a_tap_on_a_track_moves_its_slider(open_shared_page):
    tab = open_shared_page("polynomial_overfitting", PHONE_VIEWPORT, **TOUCH_OPTIONS)
    tab.wait_for_text("Take it away")
    x, y = tab.get_thumb_center("Degree")
    tab.page.touchscreen.tap(x - 40, y)
    tab.page.wait_for_url("**degree=*")


@pytest.mark.parametrize("label", ["Fits to other samples", "Training points"])
def test_tap_on_help_shows_the_tooltip_without_changing_state(open_shared_page, label):
    tab = open_shared_page("polynomial_overfitting", PHONE_VIEWPORT, **TOUCH_OPTIONS)
    tab.wait_for_text("Take it away")
    tab.page.get_by_role("button", name=f"Help for {label}").tap()
    tab.page.get_by_role("tooltip").wait_for()
    assert tab.wait_until_stable().wait_until_idle().query == {}


def test_only_visible_control_and_its_figure_fit_the_phone_viewport(open_shared_page):
    query = urlencode(
        make_restricted_state(
            DOUBLE_DESCENT.make_parameters(trials=2), "width", figure="prediction"
        ).to_query()
    )
    tab = open_shared_page(f"double_descent?{query}", PHONE_VIEWPORT, **TOUCH_OPTIONS)
    tab.wait_for_text("Take it away")
    assert (
        tab.get_bounding_box(".stSlider")["y"] + tab.get_bounding_box(".stSlider")["height"]
        < PHONE_VIEWPORT[1]
    )
    assert "First input" in tab.page.locator(".stVegaLiteChart").first.text_content()


def test_keyboard_focus_is_visible_and_enters_the_settings_popover(open_page, server):
    tab = open_page(server.url)
    start_link = tab.page.get_by_role("link", name="Start lesson 1")
    tab.page.keyboard.press("Tab")
    start_link.focus()
    assert start_link.evaluate("e => getComputedStyle(e).outlineStyle") == "solid"
    start_link.press("Enter")
    tab.wait_for_text("Take it away")
    tab.page.get_by_role("button", name="More settings").press("Enter")
    tab.page.wait_for_function("document.activeElement.closest('.st-key-more-settings')")


def test_verdict_does_not_wrap_inside_a_word_on_a_tablet(open_shared_page):
    tab = open_shared_page("polynomial_overfitting", (768, 1024)).wait_for_metric("overfitting")
    line_count_js = """e => {
      const text = e.firstChild, word = new Range();
      word.setStart(text, text.data.indexOf("over")); word.setEnd(text, text.length);
      return word.getClientRects().length }"""
    assert tab.page.locator("[data-testid=stMetricValue] p").last.evaluate(line_count_js) == 1


@pytest.mark.parametrize(
    "path", ["polynomial_overfitting", "bias_and_variance", "choosing_a_model"]
)
def test_first_slider_is_inside_the_phone_viewport(open_shared_page, path):
    tab = open_shared_page(path, (390, 700), **TOUCH_OPTIONS)
    tab.wait_until_ready()
    box = tab.get_bounding_box(".stSlider")
    assert box["y"] + box["height"] <= 700


def test_next_button_is_near_the_top_and_double_tap_commits_once(open_page, server):
    tab = open_page(
        f"{server.url}/polynomial_overfitting?show=points", PHONE_VIEWPORT, **TOUCH_OPTIONS
    )
    tab.wait_until_ready()
    assert tab.get_bounding_box(".st-key-lead button")["y"] < 200
    tab.open(f"{server.url}/choosing_a_model?step=test").wait_until_ready()
    box = tab.get_bounding_box(".st-key-main-action button")
    for _ in range(2):
        tab.page.touchscreen.tap(box["x"] + box["width"] * 0.75, box["y"] + box["height"] / 2)
        tab.wait_for_query(committed=6).wait_until_ready()
        assert tab.query == {
            "step": "test",
            "committed": "6",
        }


def test_phone_menu_lists_every_lesson(open_page, server):
    tab = open_page(server.url, PHONE_VIEWPORT, **TOUCH_OPTIONS).click("Lessons")
    links = tab.page.locator(".menu [popover] a").filter(visible=True)
    assert links.count() == 11
    links.filter(has_text="Leakage").tap()
    tab.wait_for_text("5. Leakage")
    assert links.count() == 0
    assert tab.click("5. Leakage").click("Double descent", "link").wait_for_query(view="curve")
