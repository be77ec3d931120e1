"""Projector mode: figure sizing, plan navigation and exiting."""

import pytest
import segno

from app.classroom.catalog import COURSE

from .test_lessons import LESSON_PATHS

SHORT_VIEWPORT = (1280, 600)


def fills_viewport(tab):
    tab.page.wait_for_function(
        """() => {
          const main = document.querySelector('.stMain'), metrics = document.querySelector('.st-key-numbers');
          const gap = innerHeight - metrics?.getBoundingClientRect().bottom;
          const panels = [...main.querySelectorAll(overfitLab.MARKUP.chartPanel)].map(e => e.getBBox().height);
          // The page scrolls if the viewport is too short for the minimum panel height of 150 px.
          if (!panels.length || Math.min(...panels) < 150) return false;
          return Math.max(...panels) === 150 || (main.scrollHeight <= main.clientHeight && gap >= 0 && gap < innerHeight / 12) }""",
        timeout=15_000,
    )
    return tab.wait_until_idle().get_overflow()[0] == 0


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_every_figure_fills_the_viewport_in_projector_mode(open_page, server, path):
    query = "projector=1&levels=0,0.1,0.3,1&pin=seed:9" + ("" if path == "leakage" else "&trials=2")
    tab = open_page(f"{server.url}/{path}?{query}", SHORT_VIEWPORT)
    assert fills_viewport(tab)
    for figure_option in (
        tab.page.get_by_role("radiogroup", name="Figure").get_by_role("radio").all()[1:]
    ):
        figure_option.click()
        assert fills_viewport(
            tab.wait_for_query(figure=figure_option.inner_text().lower().replace(" ", "_"))
        )
    tab.set_viewport_size((1920, 1080))
    assert fills_viewport(tab)
    tab.page.keyboard.press("Escape")
    tab.wait_for_query(projector=None).wait_for_text("Take it away")


def test_secondary_figure_is_projected_with_its_controls(open_shared_page):
    tab = open_shared_page("singular_values?trials=2").wait_for_text("Take it away")
    tab.page.locator(".st-key-project-switches button").click()
    tab.wait_for_query(figure="switches").page.get_by_text("Ignore weak directions").click()
    tab.wait_for_text("The peak is gone")


def test_projector_mode_can_be_exited_on_an_empty_upload_page(open_page, server):
    tab = open_page(f"{server.url}/your_data?table=upload&projector=1")
    tab.click("Leave").wait_for_query(projector=None)


@pytest.mark.parametrize("plan", COURSE.plans)
def test_every_plan_step_shows_its_qr_code_and_links_to_the_next(open_page, server, plan):
    steps = {step_id: step for step_id, (name, step) in COURSE.steps.items() if name == plan}
    tab = open_page(
        COURSE.make_projector_state(next(iter(steps))).to_url(server.url), SHORT_VIEWPORT
    )
    for step_id, step in steps.items():
        qr_code_uri = segno.make_qr(step.state.to_url(server.url), error="l").png_data_uri(
            scale=10, border=3
        )
        image = tab.wait_for_query(plan=step_id).page.locator(f"img[src='{qr_code_uri}']")
        if step.state.ask:
            tab.page.locator(".st-key-question button").first.click()
            tab.wait_for_text("You predicted")
        box = tab.wait_until_ready() and image.bounding_box()
        assert box["height"] >= 150 and box["y"] + box["height"] <= SHORT_VIEWPORT[1]
        assert tab.page.locator(".st-key-sidebar").evaluate("e => e.scrollHeight <= e.clientHeight")
        assert tab.find_layout_defects() == []
        tab.click("Next" if step_id != list(steps)[-1] else "Previous", "link")
    tab.wait_for_query(plan=list(steps)[-2])
