"""Lesson behaviour that needs a browser: deep links, rendered charts and rapid key presses."""

import io
from urllib.parse import urlencode

import pandas as pd
import pytest

from app.classroom.catalog import COURSE
from tests.support.server import run_server

LESSON_PATHS = list(dict.fromkeys(lesson.path for lesson in COURSE.lessons))


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_deep_link_renders_as_the_first_request_to_a_cold_server(open_page, path):
    # With the default seed, the server would also spend about 10 s precomputing preview frames.
    query = {"n_train": "40", "seed": "7"}
    if path == "neural_network":
        query |= {"n_train": "250", "trials": "1"}
    with run_server() as cold_server:
        tab = open_page(f"{cold_server.url}/{path}?{urlencode(query)}")
        assert len("".join(filter(None, tab.get_curve_paths()))) > 500
        assert not any("NaN" in (curve or "") for curve in tab.get_curve_paths())
        for selector in (".stVegaLiteChart", ".stSlider"):
            box = tab.get_bounding_box(selector)
            assert box["y"] + box["height"] <= 720
        assert [defect for defect in tab.find_layout_defects() if " overlaps " not in defect] == []
        assert tab.query == query
        tab.page.close()


def test_rapid_key_presses_on_two_sliders_are_all_applied(open_shared_page):
    tab = open_shared_page("double_descent")
    before = tab.get_curve_paths()
    for label, press_count, interval_ms in [
        ("Label noise", 12, 30),
        ("Training examples", 3, 230),
        ("Label noise", 5, 210),
    ]:
        tab.get_slider(label).focus()
        for _ in range(press_count):
            tab.page.keyboard.press("ArrowRight")
            tab.page.wait_for_timeout(interval_ms)  # The simulated typing speed.
    tab.page.wait_for_url("**?n_train=115&noise=0.22")
    tab.wait_for_text("for 115 examples")
    assert tab.query == {"n_train": "115", "noise": "0.22"}
    assert tab.get_curve_paths() != before


def test_settings_persist_across_reloads_and_lessons(open_page, server):
    tab = open_page(f"{server.url}/double_descent?n_train=50").click("New sample")
    tab.page.wait_for_url("**seed=116")
    tab.click("Singular values", "link").wait_for_text("bottoms out at the interpolation")
    tab.click("Polynomial overfitting", "link").wait_for_text("Degree 9 is badly")
    tab.click("Noise comparison", "link").wait_for_text("stays at width 50")
    tab.page.reload()
    assert tab.wait_for_text("stays at width 50").query == {"n_train": "50", "seed": "116"}


def test_the_back_button_undoes_a_change(open_page, server):
    tab = open_page(f"{server.url}/polynomial_overfitting?degree=3")
    tab.click("Reset").wait_for_text("Degree 9 is")
    tab.page.go_back()
    assert tab.wait_for_text("Degree 3 is about right").get_slider("Degree").input_value() == "3"


def test_tooltip_and_csv_show_the_computed_errors(open_shared_page):
    tab = open_shared_page("double_descent")
    tab.get_curve_paths()
    tab.hover_over(".stVegaLiteChart .mark-rule.role-mark line")  # the threshold
    tab.wait_for_text("Test error: 15.6")
    table = pd.read_csv(io.BytesIO(tab.download_file("CSV"))).set_index("width")
    assert table.test_mse[[30, 100, 400]].tolist() == pytest.approx([0.4796, 15.59, 0.2348], 1e-3)


def test_long_computation_shows_a_progress_bar(open_shared_page):
    tab = open_shared_page("double_descent?trials=40&max_width=1500&n_train=20")
    tab.get_slider("Training examples").press("PageUp")
    tab.page.get_by_role("progressbar").wait_for()
    tab.page.get_by_role("progressbar").wait_for(state="detached", timeout=60_000)
    assert tab.wait_until_idle().metric_values[2].endswith("at width 1,500")


def test_popover_controls_show_current_values_after_reset(open_shared_page):
    tab = open_shared_page("polynomial_overfitting?noise=0.4").click("More settings")
    assert tab.get_slider("Label noise").input_value() == "0.4"
    tab.page.keyboard.press("Escape")
    tab.click("Reset").wait_for_text("0.644").click("More settings")
    assert tab.get_slider("Label noise").input_value() == "0.25"
