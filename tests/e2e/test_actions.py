"""Actions are applied exactly once and in order, under latency and across outages."""

import sys

import pytest

import core
from core.edits import EditList
from tests.support.latency_proxy import LatencyProxy
from tests.support.server import APP_COMMAND, run_server

from .test_previews import FIRST_PANEL_SELECTOR, POINTS_SELECTOR, get_center

CURVE_POINTS_JS = """() => [...document.querySelectorAll(".st-key-scene .mark-line.role-mark path")]
  .map(line => line.__data__.mark.items.map(({datum}) => [datum.x, datum.y]))"""


@pytest.fixture
def open_slow_page(slow_proxy, open_page):
    """Return a function that opens a relative URL through `slow_proxy`."""
    return lambda url: open_page(f"{slow_proxy.url}/{url}").wait_until_ready()


def step_slider(tab, label, key="ArrowRight"):
    """Move slider `label` by one step, and commit the value by removing the focus."""
    tab.get_slider(label).press(key)
    tab.get_slider(label).blur()


def matches_reloaded_page(tab):
    """Return whether the sliders, metrics and curves are unchanged by a reload."""

    def get_snapshot():
        sliders = tab.wait_until_ready().page.locator(".stSlider input")
        return (
            sliders.evaluate_all("all => all.map(e => e.value)"),
            tab.metric_values,
            tab.page.evaluate(CURVE_POINTS_JS),
        )

    before = get_snapshot()
    tab.page.reload()
    after = get_snapshot()
    assert after[:2] == before[:2]
    return after == before


def get_point_center(tab, index):
    return get_center(
        tab.page.locator(POINTS_SELECTOR).last.locator("path").nth(index).bounding_box()
    )


def test_rapid_actions_are_applied_in_order(open_slow_page):
    tab = open_slow_page("polynomial_overfitting?degree=3")
    step_slider(tab, "Degree")
    tab.click("Pin")
    step_slider(tab, "Degree")
    tab.click("New sample").click("New sample")
    step_slider(tab, "Training points")
    tab.wait_until_idle()
    assert tab.query == {
        "degree": "5",
        "n_train": "18",
        "seed": "6",
        "pin": "degree:4;n_train:15;seed:4",
    }
    assert matches_reloaded_page(tab)


@pytest.mark.parametrize(
    ("label", "query"), [("Training points", {"n_train": "18"}), ("Degree", {"degree": "4"})]
)
def test_slider_move_during_pending_reset_is_applied_after_it(
    open_slow_page, slow_proxy, label, query
):
    tab = open_slow_page("polynomial_overfitting?degree=3&ridge=0.01")
    with slow_proxy.pause_traffic():
        tab.click("Reset")
        step_slider(tab, label)
    assert tab.wait_until_idle().query == query
    assert matches_reloaded_page(tab)


def test_reset_during_playback_is_applied_after_the_final_move(open_slow_page):
    tab = open_slow_page("polynomial_overfitting?degree=15")
    tab.click("Play").wait_for_metric("Too simple")
    # Both clicks occur in one event loop task, as is possible on a slow phone.
    tab.page.get_by_role("button", name="Reset").evaluate(
        "reset => [document.querySelector('button.play'), reset].forEach(element => element.click())"
    )
    assert tab.wait_for_query(degree=None).wait_until_ready().query == {}


def test_rapid_main_button_clicks_are_all_applied(open_slow_page):
    tab = open_slow_page("bias_and_variance?samples=1")
    for _ in range(3):
        tab.click("Measure another year")
    assert tab.wait_until_idle().query == {"samples": "4"}


def test_double_click_removes_one_point_and_queued_edits_are_all_applied(
    open_slow_page, slow_proxy
):
    tab = open_slow_page("polynomial_overfitting?degree=3&edits=x0.3~-0.5,x0.6~1,x0.8~1")
    first, second, (x, y) = (
        get_point_center(tab, 15),
        get_point_center(tab, 16),
        get_point_center(tab, 17),
    )
    left, top = get_center(tab.get_bounding_box(FIRST_PANEL_SELECTOR))
    mouse = tab.page.mouse
    with slow_proxy.pause_traffic():
        mouse.dblclick(*first)
        mouse.click(*second)
        for start in (y, y + 20):  # The second drag starts where the first ended.
            mouse.move(x, start)
            mouse.down()
            mouse.move(x, start + 20, steps=2)
            mouse.up()
        mouse.dblclick(left, top - 40)
    moved, added = EditList().parse(tab.wait_until_idle().query["edits"])
    assert (moved.x, added.x) == pytest.approx((0.8, 0.5), abs=0.01)
    assert moved.y < 0.55  # After only one drag, y would be about 0.7.
    assert matches_reloaded_page(tab)


def test_back_during_playback_restores_the_previous_state(open_slow_page):
    tab = open_slow_page("polynomial_overfitting")
    tab.page.locator(".stVegaLiteChart [class*=tips1] path").nth(3).click()
    tab.wait_for_query(degree=3).wait_until_ready().click("Play").wait_for_metric("Too simple")
    tab.page.go_back()
    assert tab.wait_for_text("Degree 9 is badly").wait_until_ready().query == {}
    assert matches_reloaded_page(tab)


def test_back_overrides_an_in_flight_action(open_slow_page, slow_proxy):
    tab = open_slow_page("polynomial_overfitting").click("New sample").wait_for_query(seed=5)
    with slow_proxy.pause_traffic():
        tab.click("New sample").page.go_back()
    assert tab.wait_until_idle().query == {}
    assert matches_reloaded_page(tab)


def test_downloads_and_menu_links_wait_for_pending_actions(open_slow_page):
    tab = open_slow_page("double_descent?seed=8100")
    step_slider(tab, "Training examples")
    assert b"'n_train': 105" in tab.download_file("Python script")
    step_slider(tab, "Training examples")
    tab.click("Noise comparison", "link").wait_for_text("What does more noise")
    assert tab.query["n_train"] == "110"
    tab.page.go_back()
    tab.wait_for_text("for 110 examples")


def test_actions_queued_during_an_outage_are_applied_after_a_restart(open_page):
    with run_server() as first_server, LatencyProxy(first_server.port) as proxy:
        tab = open_page(f"{proxy.url}/double_descent?trials=3").wait_until_ready()
        voter_page = open_page(f"{proxy.url}/polynomial_overfitting?ask=1")
        voter_page.wait_for_text("Predict first")
        proxy.drop_traffic()
        step_slider(tab, "Training examples")
        tab.click("Pin")
        step_slider(tab, "Label noise")
        tab.click("New sample")
        voter_page.click("Badly: it bends")
        tab.page.wait_for_function(
            "getComputedStyle(document.body, '::after').visibility === 'visible'"
        )
        first_server.process.terminate()
        first_server.process.wait()
        with run_server(port=first_server.port):
            proxy.restore_traffic()
            tab.wait_until_idle()
            assert tab.query == {
                "n_train": "105",
                "noise": "0.06",
                "trials": "3",
                "seed": "103",
                "pin": "noise:0.05;seed:100",
            }
            errors = core.double_descent(core.DescentSettings(105, noise=0.06, trials=3, seed=103))
            tab.wait_until_ready()
            assert tab.metric_values[2].startswith(
                f"{errors.query('width == 400').test_mse.median():.3f}"
            )
            assert matches_reloaded_page(tab)
            voter_page.wait_for_text("that's right")
            tab.page.close()
            voter_page.page.close()


def test_action_with_a_dropped_ack_is_applied_once(open_page, server):
    with LatencyProxy(server.port) as proxy:
        tab = open_page(f"{proxy.url}/polynomial_overfitting").wait_until_ready()
        proxy.drop_traffic(responses_only=True)
        tab.click("New sample")
        proxy.wait_for_dropped_ack()
        proxy.restore_traffic()
        assert tab.wait_until_idle().query == {"seed": "5"}
        tab.page.close()


PREFETCH_ONLY_APP = """
import sys
from streamlit.web import cli
from app.ui.live import sliders
from app.ui.runtime import session

def send_only_on_prefetch(factories, batch_id, send=sliders._send_frame_batches):
    if session.get_current_run().action.get("hint"):
        send({batch_id: factories[batch_id]}, batch_id)

sliders._send_frame_batches = send_only_on_prefetch
cli.main(["run", *sys.argv[1:]])
"""


def test_hovering_a_slider_prefetches_frames_from_a_busy_server(open_page):
    with run_server(command=[sys.executable, "-c", PREFETCH_ONLY_APP, APP_COMMAND[-1]]) as server:
        tab = open_page(f"{server.url}/polynomial_overfitting").wait_until_stable()
        before, (x, y) = tab.get_chart_geometry(), tab.get_thumb_center("Training points")
        tab.page.mouse.move(x, y)
        tab.page.mouse.down()
        tab.page.mouse.move(x + 60, y, steps=4)
        assert tab.wait_for_redraw(before).query == {}
        tab.page.mouse.up()
        assert int(tab.wait_until_stable().wait_until_idle().query["n_train"]) > 15
        tab.page.close()


DROP_ALTERNATE_ACTIONS_APP = """
import itertools, sys
from streamlit.web import cli
from app.ui.live import browser
handle_action, counter = browser._handle_action, itertools.count()
browser._handle_action = lambda: next(counter) % 2 and handle_action()
cli.main(["run", *sys.argv[1:]])
"""


def test_action_dropped_by_the_server_is_retried_and_applied_once(open_page):
    with run_server(
        command=[sys.executable, "-c", DROP_ALTERNATE_ACTIONS_APP, APP_COMMAND[-1]]
    ) as server:
        tab = open_page(f"{server.url}/polynomial_overfitting").wait_until_ready()
        for degree in (3, 5):
            tab.page.locator(".stVegaLiteChart [class*=tips1] path").nth(degree).click()
            tab.wait_for_query(degree=degree).wait_until_ready().click("New sample")
            tab.wait_until_ready()
        assert tab.query == {"degree": "5", "seed": "6"}
        tab.page.close()


def test_click_during_navigation_leaves_the_controls_working(open_slow_page):
    tab = open_slow_page("polynomial_overfitting?degree=3")
    link = tab.page.get_by_role("link", name="Bias and variance").first.element_handle()
    # Both clicks occur in one event loop task, like a room's signal and its step change.
    tab.page.get_by_role("button", name="New sample").evaluate(
        "(button, link) => [link, button].forEach(element => element.click())", link
    )
    tab.page.wait_for_selector(".menu [aria-current]:text('Bias and variance')")
    step_slider(tab.wait_until_ready(), "Degree")
    assert tab.wait_for_query(degree=4).page.locator("body[data-unconfirmed]").count() == 0


def test_action_completes_when_the_summary_arrives_before_the_ack(open_page, server):
    tab = open_page(f"{server.url}/polynomial_overfitting?degree=3").wait_until_ready()
    tab.page.evaluate(
        """() => {
          const {inbox} = overfitLab, deliver = inbox.push;
          inbox.push = message => message.receipt ? setTimeout(deliver, 1500, message) : deliver(message);
        }"""
    )
    step_slider(tab, "Degree")
    step_slider(tab.wait_for_query(degree=4), "Degree")
    assert tab.wait_for_query(degree=5).query == {"degree": "5"}
