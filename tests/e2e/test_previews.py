"""Client-side previews: slider drags, playback, hovering and point drags."""

import re

import numpy as np
import pytest

import core
from core.edits import EditList
from tests.support.browser_page import PHONE_VIEWPORT, TOUCH_OPTIONS

PREVIEW_SLIDERS = [
    ("", "How bendy"),
    *(
        ("polynomial_overfitting", label)
        for label in ("Degree", "Regularisation", "Training points")
    ),
    ("bias_and_variance", "Degree"),
    ("choosing_a_model", "Fold held out"),
    ("double_descent", "Label noise"),
    ("double_descent", "Chosen width"),
    ("double_descent", "Training examples"),
    ("double_descent", "Frequency spread"),
    ("double_descent?view=axis", "Chosen width"),
    ("classification?k=51", "Neighbours"),
    ("classification?model=tree", "Depth"),
    ("leakage?genes=50", "Genes"),
    ("leakage?case=repeats", "Visits per patient"),
    ("leakage?case=future", "Degree"),
    ("double_descent?view=curve", "Chosen width"),
    *(("singular_values", label) for label in ("Nudge one label", "Label noise", "Chosen width")),
    ("noise_comparison", "Noise level 2"),
    ("three_fixes", "Chosen width"),
    ("three_fixes?fix=ridge", "Regularisation"),
    ("three_fixes?fix=stop", "Steps of training"),
    ("three_fixes?fix=ridge&model=polynomial", "Degree"),
    ("neural_network?steps=9", "Steps"),
    ("neural_network?view=train&width=8", "Chosen width"),
    ("neural_network?view=widen&steps=9", "Steps"),
    ("your_data", "Chosen width"),
    ("your_data?table=auto&columns=horsepower", "Degree"),
]
HOVER_TARGET_SELECTOR = ".stVegaLiteChart [class*=tips1] path"
FIRST_PANEL_SELECTOR = ".st-key-scene .panel0_group > g > path.background"
POINTS_SELECTOR = ".st-key-scene .panel0_group .mark-symbol.role-mark:has(path:nth-child(14))"


def is_caption_dimmed(tab):
    """Return whether the caption is dimmed to mark it as out of date."""
    caption = tab.page.locator(".stMarkdown", has_text="What happened")
    tab.wait_until_stable()
    return float(caption.evaluate("e => getComputedStyle(e).opacity")) < 0.5


@pytest.mark.parametrize(("url", "label"), PREVIEW_SLIDERS)
def test_dragging_a_slider_redraws_the_figure_without_sending_messages(
    open_shared_page, url, label
):
    tab = open_shared_page(url).wait_until_ready()
    x, y = tab.get_thumb_center(label)
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    before, sent_count, query = tab.get_chart_geometry(), len(tab.sent_messages), tab.query
    tab.page.mouse.move(x + 45, y, steps=4)
    tab.wait_for_redraw(before)
    assert (len(tab.sent_messages), tab.query) == (sent_count, query)

    tab.page.mouse.up()
    tab.page.wait_for_selector("body:not([data-previewing])", state="attached")
    assert tab.wait_until_ready().query != query
    if url in ("polynomial_overfitting", "singular_values"):  # No preview data remains.
        assert (
            tab.get_chart_geometry()
            == tab.navigate_to(tab.page.url).wait_until_ready().get_chart_geometry()
        )


@pytest.mark.parametrize(
    "url",
    ["double_descent?", "double_descent?seed=7", "singular_values?seed=7", "your_data?seed=7"],
)
def test_held_slider_previews_an_estimate_of_the_peak(open_shared_page, url):
    tab = open_shared_page(url).wait_until_ready()
    tab.get_slider("Training examples").focus()
    for key, step_count, n_train in (("ArrowLeft", 10, 50), ("ArrowRight", 16, 130)):
        before = tab.get_curve_paths()
        for _ in range(step_count):
            tab.page.keyboard.down(key)
        tab.page.wait_for_selector(f"[data-tag='Training examples: {n_train} (an estimate)']")
        assert tab.wait_until_stable().get_curve_paths() != before and "n_train" not in tab.query
        assert any(number.startswith("≈") for number in tab.metric_values)
        if url.startswith("double"):
            peak, threshold = (
                tab.page.get_by_text(text, exact=True).first.bounding_box()
                for text in ("Peak", "Interpolation threshold")
            )
            assert get_center(peak)[0] == pytest.approx(get_center(threshold)[0], abs=8)
    tab.page.keyboard.up("ArrowRight")
    tab.page.keyboard.up("ArrowLeft")
    assert "≈" not in "".join(tab.wait_for_query(n_train=130).wait_until_ready().metric_values)


def test_held_slider_receives_estimates_on_a_slow_connection(open_page, slow_proxy):
    tab = open_page(f"{slow_proxy.url}/double_descent?seed=7").wait_until_ready()
    tab.get_slider("Training examples").focus()
    for _ in range(14):
        tab.page.keyboard.down("ArrowLeft")
    tab.page.wait_for_selector("[data-tag='Training examples: 30 (an estimate)']")
    tab.page.keyboard.up("ArrowLeft")
    assert tab.wait_for_text("for 30 examples").query == {"n_train": "30", "seed": "7"}


def test_held_key_updates_the_metrics_and_dims_the_caption(open_shared_page):
    tab = open_shared_page("polynomial_overfitting").wait_until_ready()
    before, sent_count = tab.get_chart_geometry(), len(tab.sent_messages)
    tab.get_slider("Degree").focus()
    for _ in range(6):
        tab.page.keyboard.down("ArrowLeft")
    assert tab.wait_for_metric("0.231").metric_values == ["0.231", "0.233", "6", "About right"]
    assert is_caption_dimmed(tab)
    for _ in range(6):
        tab.page.keyboard.down("ArrowRight")
    assert not is_caption_dimmed(tab)
    assert (tab.get_chart_geometry(), len(tab.sent_messages)) == (before, sent_count)
    tab.page.keyboard.down("ArrowLeft")
    tab.page.keyboard.up("ArrowLeft")
    assert not is_caption_dimmed(tab.wait_for_query(degree=8))
    tab.page.keyboard.up("ArrowRight")


def test_approximate_metrics_are_marked_as_estimates(open_shared_page):
    tab = open_shared_page("double_descent").wait_until_ready()
    tab.get_slider("Label noise").focus()
    for _ in range(3):
        tab.page.keyboard.down("ArrowRight")
    estimate = float(tab.wait_for_metric("≈").metric_values[2].removeprefix("≈"))
    tab.page.keyboard.up("ArrowRight")
    exact = float(tab.wait_for_query(noise=0.08).wait_until_ready().metric_values[2].split()[0])
    assert estimate == pytest.approx(exact, rel=0.05)


def test_hover_previews_a_degree_and_click_selects_it(open_shared_page):
    tab = open_shared_page("polynomial_overfitting").wait_until_ready()
    before, sent_count = tab.get_chart_geometry(), len(tab.sent_messages)
    tab.hover_over(f"{HOVER_TARGET_SELECTOR}:nth-child(4)")
    assert is_caption_dimmed(tab.wait_for_metric("About right"))
    tab.page.mouse.move(0, 0)
    assert not is_caption_dimmed(tab.wait_for_metric("Badly overfitting"))
    assert (tab.get_chart_geometry(), len(tab.sent_messages)) == (before, sent_count)
    for _ in range(2):  # The same click must be applied again after a reset.
        tab.hover_over(f"{HOVER_TARGET_SELECTOR}:nth-child(4)")
        tab.page.mouse.down()
        tab.page.mouse.up()
        assert tab.wait_for_text("Degree 3 is about right").query == {"degree": "3"}
        tab.click("Reset").wait_for_text("Degree 9 is badly").wait_until_ready()
        assert tab.get_chart_geometry() == before


def test_playback_pauses_resumes_finishes_and_stops_on_reset(open_shared_page):
    tab = open_shared_page("polynomial_overfitting").wait_until_ready()
    sent_count = len(tab.sent_messages)
    tab.click("Play").wait_for_metric("Too simple")
    assert len(tab.sent_messages) == sent_count
    tab.click("Pause").page.wait_for_url(re.compile(r"[?&]degree=[0-8]\b"))
    assert not is_caption_dimmed(tab.wait_until_idle())
    tab.click("Play").wait_for_query(degree=15).wait_for_text("Play")
    tab.click("Play").wait_for_metric("Too simple").click("Reset").wait_for_query(degree=None)
    tab.wait_for_text("Play")
    assert not is_caption_dimmed(tab)
    assert tab.get_slider("Degree").get_attribute("aria-valuetext") == "9"


def get_rendered_curve(tab):
    """Return the fitted curve's x and y, converted from SVG pixels to data coordinates."""
    axes_js = "e => e.__data__.context.dataflow.data('axes0')[0]"
    axes = tab.page.locator(".st-key-scene .root > g").evaluate(axes_js)
    size = tab.page.locator(FIRST_PANEL_SELECTOR).evaluate(
        "e => [e.__data__.width, e.__data__.height]"
    )
    path = tab.page.locator(".st-key-scene .panel0_group .mark-line.role-mark path").last
    pixels = np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", path.get_attribute("d")), float) / size
    x = axes["x0"] + pixels[:, 0] * (axes["x1"] - axes["x0"])
    return x, axes["y1"] - pixels[:, 1] * (axes["y1"] - axes["y0"])


def get_center(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_curve_for_a_dragged_point_matches_core(open_shared_page):
    tab = open_shared_page("polynomial_overfitting?degree=5").wait_until_ready()
    for _ in range(2):
        x, y = get_center(
            tab.page.locator(POINTS_SELECTOR).last.locator("path").nth(6).bounding_box()
        )
        tab.page.mouse.move(x, y)
        tab.page.mouse.down()
        before, sent_count, previous_url = (
            tab.get_chart_geometry(),
            len(tab.sent_messages),
            tab.page.url,
        )
        tab.page.mouse.move(x, y - 25, steps=5)
        assert is_caption_dimmed(tab.wait_for_redraw(before))
        preview_curve = get_rendered_curve(tab)
        assert len(tab.sent_messages) == sent_count

        tab.page.mouse.up()
        tab.page.wait_for_url(lambda url, previous_url=previous_url: url != previous_url)
        assert not is_caption_dimmed(tab.wait_until_ready())
        edits = EditList().parse(tab.query["edits"])
        fits = core.polynomial(core.PolynomialSettings(degree=5), edits)
        for curve_x, curve_y in (preview_curve, get_rendered_curve(tab)):
            assert curve_y == pytest.approx(fits.curves(curve_x)[5], abs=5e-3)
    assert [edit.point for edit in edits] == [7]
    tab.click("Reset").wait_for_query(edits=None)


def test_click_adds_a_point_and_second_click_removes_it(open_shared_page):
    tab = open_shared_page("polynomial_overfitting").wait_until_ready()
    before, (x, y) = (
        tab.get_chart_geometry(),
        get_center(tab.get_bounding_box(FIRST_PANEL_SELECTOR)),
    )
    tab.page.mouse.click(x, y - 60)
    tab.page.wait_for_url(re.compile(r"edits=x0\.(49|5)"))
    point = tab.wait_until_ready().page.locator(POINTS_SELECTOR).last.locator("path").nth(15)
    tab.page.mouse.click(*get_center(point.bounding_box()))
    assert tab.wait_for_query(edits=None).wait_until_ready().get_chart_geometry() == before


def test_long_press_drags_a_point_without_scrolling(open_shared_page):
    tab = open_shared_page("polynomial_overfitting", PHONE_VIEWPORT, **TOUCH_OPTIONS)
    tab.wait_until_ready()
    x, y = get_center(tab.page.locator(POINTS_SELECTOR).last.locator("path").nth(1).bounding_box())
    tab.swipe((x, y), (x, y - 40), long_press=True)
    tab.page.wait_for_url(re.compile(r"edits=\d"))
    assert tab.scroll_top == 0


def test_swipe_from_a_point_scrolls_without_moving_it(open_shared_page):
    tab = open_shared_page("polynomial_overfitting", PHONE_VIEWPORT, **TOUCH_OPTIONS)
    tab.wait_until_ready()
    x, y = get_center(tab.page.locator(POINTS_SELECTOR).last.locator("path").nth(1).bounding_box())
    tab.swipe((x, y), (x, y - 220))
    assert tab.wait_until_stable().wait_until_idle().scroll_top > 100 and tab.query == {}


def test_stale_elements_are_hidden_while_frames_are_being_computed(open_page, server):
    tab = open_page(f"{server.url}/double_descent?ask=1&seed=8").click("A smaller model")
    tab.page.get_by_text("You predicted").wait_for()
    tab.page.wait_for_function("overfitLab.isIdle()")
    assert not tab.page.get_by_role("button", name="They are level").is_visible()
    assert tab.page.locator("[data-test-script-state=running]").count()
