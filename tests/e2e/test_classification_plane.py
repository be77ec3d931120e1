"""Editing and inspecting the classification plane by mouse, touch and keyboard."""

import pytest

from core import ClassifySettings
from core.data.two_classes import sample_two_classes
from core.plane_edits import PlaneEditList
from tests.support.browser_page import LAPTOP_VIEWPORT, PHONE_VIEWPORT, TOUCH_OPTIONS

PLANE_SELECTOR = ".st-key-scene .panel0_group > g > path.background"
FIGURE_SELECTOR = ".st-key-figure-regions_and_errors"
SMALL_SAMPLE = sample_two_classes(ClassifySettings(n_train=10))
INPUT_DEVICES = [
    pytest.param(LAPTOP_VIEWPORT, {}, id="mouse"),
    pytest.param(PHONE_VIEWPORT, TOUCH_OPTIONS, id="touch"),
]


def to_screen_position(tab, x, y):
    box = tab.wait_until_ready().get_bounding_box(PLANE_SELECTOR)
    assert box["width"] == pytest.approx(box["height"], abs=3)
    return box["x"] + box["width"] * (x + 1) / 2, box["y"] + box["height"] * (1 - y) / 2


def get_edits_after(tab, action):
    previous_url = tab.page.url
    action()
    tab.page.wait_for_url(lambda url: url != previous_url)
    return PlaneEditList().parse(tab.wait_until_idle().query.get("edits", ""))


def wait_for_annotation(tab, text):
    tab.page.wait_for_selector(f"{FIGURE_SELECTOR}[data-live][data-tag*='{text}']")


@pytest.mark.parametrize(("viewport_size", "touch_options"), INPUT_DEVICES)
def test_point_can_be_added_flipped_dragged_and_removed(
    open_shared_page, viewport_size, touch_options
):
    def tap_at(x, y):
        return get_edits_after(tab, lambda: press(*to_screen_position(tab, x, y)))

    def drag_point(start, end):
        if touch_options:
            return tab.swipe(start, end, long_press=True)
        tab.page.mouse.move(*start)
        tab.page.mouse.down()
        tab.page.mouse.move(*end, steps=4)
        return tab.page.mouse.up()

    tab = open_shared_page("classification?n_train=10", viewport_size, **touch_options)
    press, before = (
        tab.page.touchscreen.tap if touch_options else tab.page.mouse.click,
        tab.wait_until_ready().get_chart_geometry(),
    )
    assert tap_at(-0.7, 0.1) == (pytest.approx((10001, -0.7, 0.1, 0), abs=0.02),)
    assert tab.wait_until_ready().get_chart_geometry() != before
    tab.click("Flip", "radio").wait_for_query(tool="flip")
    assert tap_at(-0.7, 0.1)[0].label == 1
    moved = get_edits_after(
        tab,
        lambda: drag_point(to_screen_position(tab, -0.7, 0.1), to_screen_position(tab, -0.3, 0.5)),
    )
    assert moved == (pytest.approx((10001, -0.3, 0.5, 1), abs=0.02),)
    tab.click("Remove", "radio").wait_for_query(tool="remove")
    assert tap_at(-0.3, 0.5) == ()
    assert tap_at(*SMALL_SAMPLE.coordinates[2])[0] == (3, None, None, None)


def test_queued_clicks_use_the_tool_selected_at_click_time(open_page, slow_proxy):
    tab = open_page(f"{slow_proxy.url}/classification?n_train=10")
    first, second, sample_point = (
        to_screen_position(tab, *position)
        for position in ((-0.7, 0.1), (0.1, -0.9), SMALL_SAMPLE.coordinates[2])
    )
    with slow_proxy.pause_traffic():
        tab.page.mouse.click(*first)
        tab.click("Add ▲", "radio").page.mouse.click(*second)
        tab.click("Remove", "radio").page.mouse.click(*sample_point)
    edits = PlaneEditList().parse(tab.wait_for_query(tool="remove").query["edits"])
    assert [(edit.point, edit.label) for edit in edits] == [(3, None), (10001, 0), (10002, 1)]


def test_the_keyboard_adds_and_moves_a_point(open_shared_page):
    def press_keys(*names):
        return get_edits_after(tab, lambda: [tab.page.keyboard.press(name) for name in names])

    tab = open_shared_page("classification?n_train=10").wait_until_ready()
    tab.page.get_by_role("application").focus()
    assert press_keys("ArrowUp", "Enter") == ((10001, 0.031, 0.031, 0),)
    wait_for_annotation(tab, "The nearest point is a circle")
    assert press_keys(" ", "ArrowLeft", "ArrowLeft", " ") == ((10001, -0.094, 0.031, 0),)


@pytest.mark.parametrize(
    ("query", "annotation"),
    [
        ("k=15", "of the 15 nearest points are triangles"),
        ("model=tree&depth=3", "So it says triangle"),
        ("model=forest", "of the 101 trees say triangle"),
    ],
)
def test_hover_explains_the_prediction_without_changing_state(open_shared_page, query, annotation):
    tab = open_shared_page(f"classification?{query}")
    position, before, sent_count = (
        to_screen_position(tab, -0.4, 0.7),
        tab.get_chart_geometry(),
        len(tab.sent_messages),
    )
    tab.page.mouse.move(*position)
    wait_for_annotation(tab, annotation)
    assert tab.get_chart_geometry() != before
    tab.page.mouse.move(5, 5)
    tab.page.wait_for_selector(f"{FIGURE_SELECTOR}:not([data-live])")
    assert (tab.wait_until_stable().get_chart_geometry(), len(tab.sent_messages)) == (
        before,
        sent_count,
    )


@pytest.mark.parametrize(("viewport_size", "touch_options"), INPUT_DEVICES)
@pytest.mark.parametrize(
    ("model", "text_at_point", "text_elsewhere"),
    [
        ("neighbours", "is a circle", "is a triangle"),
        ("tree", "says circle", "says triangle"),
        ("forest", "say circle", "say triangle"),
    ],
)
def test_hover_explains_the_prediction_at_the_pointer_position(
    open_shared_page, viewport_size, touch_options, model, text_at_point, text_elsewhere
):
    query = f"model={model}&wrong=0&edits=10001~0.245~0.812~0&tool=why"
    tab = open_shared_page(f"classification?{query}", viewport_size, **touch_options)
    move_pointer = tab.page.touchscreen.tap if touch_options else tab.page.mouse.move
    for position, expected in [((0.245, 0.812), text_at_point), ((-0.4, 0.7), text_elsewhere)]:
        move_pointer(*to_screen_position(tab, *position))
        wait_for_annotation(tab, expected)


def test_held_slider_updates_both_charts(open_shared_page):
    tab = open_shared_page("classification").wait_until_ready()
    shading = tab.page.locator(f"{FIGURE_SELECTOR} .mark-symbol.role-mark path").first
    before = shading.get_attribute("d")
    tab.get_slider("Neighbours").focus()
    for _ in range(12):
        tab.page.keyboard.down("ArrowLeft")
    errors = tab.wait_for_metric("Too simple").page.locator(f"{FIGURE_SELECTOR} svg.marks").last
    errors.get_by_text("101 neighbours").first.wait_for()
    assert shading.get_attribute("d") != before
    tab.page.keyboard.up("ArrowLeft")
    tab.wait_for_query(k=101)
