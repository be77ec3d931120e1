"""Slider previews, point drags and projector mode in Firefox and WebKit, in a large window."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from core.edits import EditList
from tests.support.browser_page import CHART_GEOMETRY_JS

from .test_previews import FIRST_PANEL_SELECTOR, POINTS_SELECTOR

WINDOW_SIZE = 1920, 1080
ELEMENT_CENTER_JS = """const {x, y, width, height} = [...document.querySelectorAll(arguments[0])].at(-1).getBoundingClientRect();
return [Math.round(x + width / 2), Math.round(y + height / 2)]"""
Y_AXIS_JS = """const panel = document.querySelector(arguments[0]);
const {y0, y1} = overfitLab.viewIn(document).data("axes0")[0];
return [y0, y1, panel.getBoundingClientRect().height]"""


def find_executable_or_skip(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"no {names[0]} on PATH"
    )


@contextmanager
def run_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find_executable_or_skip("firefox-esr", "firefox")
    options.add_argument("--headless")
    with webdriver.Firefox(
        options, webdriver.FirefoxService(find_executable_or_skip("geckodriver"))
    ) as driver:
        yield driver


@contextmanager
def run_webkit():
    options, driver_path = webdriver.WebKitGTKOptions(), find_executable_or_skip("WebKitWebDriver")
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    command = [
        find_executable_or_skip("Xvfb"),
        "-displayfd",
        "1",
        "-screen",
        "0",
        "{}x{}x24".format(*WINDOW_SIZE),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            environment = os.environ | {"DISPLAY": f":{xvfb.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(driver_path, env=environment)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            xvfb.terminate()


@pytest.fixture(scope="module", params=[run_firefox, run_webkit])
def driver(request):
    with request.param() as driver:
        driver.set_window_size(*WINDOW_SIZE)
        yield driver


@pytest.mark.parametrize("query", ["degree=5", "degree=5&projector=1"])
def test_mouse_drags_points_and_sliders(driver, server, query):
    def wait_until(condition):
        return WebDriverWait(driver, 60, 0.1).until(lambda _: condition())

    def get_chart_geometry():
        return driver.execute_script(f"return ({CHART_GEOMETRY_JS})()")

    def get_query_value(name):
        return dict(parse_qsl(urlsplit(driver.current_url).query)).get(name, "")

    def get_stable_center(selector):
        wait_until(lambda: driver.execute_script("return window.overfitLab?.isIdle?.()"))
        centers = []
        wait_until(
            lambda: (
                centers.append(driver.execute_script(ELEMENT_CENTER_JS, selector))
                or centers[-5:] == centers[-1:] * 5
            )
        )
        return centers[-1]

    def perform_mouse_actions(*steps):
        actions = webdriver.ActionChains(driver, 50)
        pointer = actions.w3c_actions.pointer_action
        for step in steps:
            getattr(pointer, step)() if isinstance(step, str) else pointer.move_to_location(*step)
        actions.perform()

    driver.get(f"{server.url}/polynomial_overfitting?{query}")
    wait_until(get_chart_geometry)
    assert driver.execute_script("return innerWidth >= 1700 && innerHeight >= 930")

    x, y = get_stable_center(f"{POINTS_SELECTOR} path:nth-child(7)")
    before = get_chart_geometry()
    perform_mouse_actions((x, y), "pointer_down", (x, y - 15), (x, y - 30))
    wait_until(lambda: get_chart_geometry() != before)
    perform_mouse_actions("pointer_up")
    assert [
        edit.point for edit in EditList().parse(wait_until(lambda: get_query_value("edits")))
    ] == [7]

    x, y = get_stable_center(FIRST_PANEL_SELECTOR)
    y_min, y_max, panel_height = driver.execute_script(Y_AXIS_JS, FIRST_PANEL_SELECTOR)
    perform_mouse_actions((x, y - 90), "click")
    wait_until(lambda: "x" in get_query_value("edits"))
    added = EditList().parse(get_query_value("edits"))[-1]
    relative_position = added.x, (added.y - y_min) / (y_max - y_min)
    assert relative_position == pytest.approx((0.5, 0.5 + 90 / panel_height), abs=0.01)

    x, y = get_stable_center(".st-key-playable-degree [data-testid=stSliderThumbValue]")
    before = get_chart_geometry()
    perform_mouse_actions((x, y + 22), "pointer_down", (x + 30, y + 22), (x + 60, y + 22))
    wait_until(lambda: get_chart_geometry() != before)
    assert get_query_value("degree") == "5"
    perform_mouse_actions("pointer_up")
    wait_until(lambda: get_query_value("degree") != "5")
    if "projector" in query:
        assert get_stable_center(".st-key-numbers")[1] < driver.execute_script("return innerHeight")
