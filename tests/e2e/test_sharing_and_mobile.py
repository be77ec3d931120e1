"""Sharing a customised lesson, the phone layout and glossary terms."""

import pytest

from app.ui.page.chrome import STYLE
from tests.support.browser_page import PHONE_VIEWPORT
from tests.support.server import run_server

from .test_lessons import LESSON_PATHS


def test_shared_link_opens_the_customised_lesson_on_a_phone(open_page):
    with run_server("--server.baseUrlPath=course/lab") as server:
        base_url = f"{server.url}/course/lab"
        lecturer = open_page(base_url).click("Double descent", "link").wait_for_query(view="curve")
        lecturer.click("The experiment", "radio").wait_for_text("The widest model wins")
        lecturer.get_slider("Training examples").press("ArrowLeft")
        metric_values = lecturer.wait_for_text("for 95 examples").metric_values
        lecturer.click("Share").wait_for_text("Hide controls")
        lecturer.page.get_by_text("Ask for a prediction first").click()
        lecturer.wait_for_text("ask=1").page.get_by_text("Hide controls").click()
        lecturer.wait_for_text("hide=")
        url = lecturer.page.locator(".st-key-copy-link pre code").inner_text().strip()
        assert url.startswith(f"{base_url}/double_descent?n_train=95&max_width=400&")
        lecturer.page.context.grant_permissions(["clipboard-read"])
        lecturer.click("Copy link").wait_for_text("Copied")
        assert lecturer.page.evaluate("navigator.clipboard.readText()").strip() == url
        assert lecturer.page.get_by_alt_text("A QR code").is_visible()

        student = open_page(url, PHONE_VIEWPORT, has_touch=True, is_mobile=True)
        student.wait_for_text("Predict first")
        assert student.page.locator(".st-key-numbers").count() == 0
        student.page.get_by_role("button", name="A smaller model").tap()
        student.wait_for_text("but the answer is “The widest model”").wait_for_text("Take it away")
        assert student.metric_values == metric_values
        assert student.page.get_by_role("slider").count() == 1
        student.wait_for_text("Label noise: 0.05")
        lecturer.page.close()
        student.page.close()


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_phone_layout_has_one_column_with_the_main_slider_below_the_figure(open_shared_page, path):
    tab = open_shared_page(path, PHONE_VIEWPORT, color_scheme="dark")
    tab.wait_until_ready()
    chart, control = tab.get_bounding_box(".stVegaLiteChart svg"), tab.get_bounding_box(".stSlider")
    assert tab.get_overflow()[0] == 0
    assert chart["x"] + chart["width"] <= PHONE_VIEWPORT[0]
    assert chart["y"] + chart["height"] < control["y"]
    assert control["y"] + control["height"] <= PHONE_VIEWPORT[1]


def test_glossary_term_shows_its_definition_on_focus(open_shared_page):
    tab = open_shared_page("double_descent", PHONE_VIEWPORT)
    tab.wait_until_ready()
    term = tab.page.locator("dfn").first
    term.focus()
    assert "played no part" in term.evaluate("e => getComputedStyle(e, '::after').content")
    assert term.evaluate("e => getComputedStyle(e).textDecorationStyle") == "dotted"
    assert "text-decoration:" not in STYLE  # Safari before 26.2 drops the shorthand
