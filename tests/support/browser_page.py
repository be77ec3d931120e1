"""Drive the app in a Playwright page."""

import os
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

LAPTOP_VIEWPORT, PHONE_VIEWPORT = (1280, 720), (390, 844)
TOUCH_OPTIONS = {"has_touch": True, "is_mobile": True}
CURVE_SELECTOR = ".stVegaLiteChart :is(.mark-line, .mark-symbol).role-mark path"
CHART_GEOMETRY_JS = """() => [...document.querySelectorAll(".stVegaLiteChart .role-mark :is(path, line)")]
  .filter(e => !e.closest("[class*=tips]"))
  .map(e => e.getAttribute("d") + e.getAttribute("transform")).join()"""
STABLE_LAYOUT_JS = f"""async () => {{
  const snapshot = () => ({CHART_GEOMETRY_JS})() + [...document.querySelectorAll("svg.marks, .stSlider")].map(e => JSON.stringify(e.getBoundingClientRect()));
  await document.fonts.ready;
  for (let stableFrames = 0, before; stableFrames < 12; before = snapshot()) {{
    await new Promise(requestAnimationFrame);
    const inTransition = document.getAnimations().some(animation => animation instanceof CSSTransition);
    stableFrames = !inTransition && snapshot() === before ? stableFrames + 1 : 0;
  }}
  return true;
}}"""


# Streamlit loads each widget type's code on first use, and shows a skeleton until then. A test that
# blocked the network at that point would never get the widget.
IS_IDLE_JS = """() => window.overfitLab?.isIdle?.() && document.querySelector("h1")
  && document.querySelector("[data-test-script-state=notRunning]") && !document.querySelector("[data-testid=stSkeleton]")"""
NAVIGATE_JS = (
    """url => { history.pushState({}, "", url); dispatchEvent(new PopStateEvent("popstate")) }"""
)
LAYOUT_DEFECTS_JS = Path(__file__).with_name("layout.js").read_text("utf-8")


def find_chromium(prefer_headless_shell=False):
    """Return the path of Chromium, or None. The CHROMIUM environment variable takes precedence.

    The headless shell has no browser UI, which saves about 2 s of CPU time for each context.
    """
    names = ["chromium", "chromium-browser", "google-chrome"]
    if prefer_headless_shell:
        names.insert(0, "chromium-headless-shell")
    if override := os.environ.get("CHROMIUM"):
        names.insert(0, override)
    return next(filter(None, map(shutil.which, names)), None)


class BrowserPage:
    """Wrap a Playwright `page`, and record its errors, requests and websocket messages.

    Methods that only wait or click return `self`, so that calls can be chained.
    """

    def __init__(self, page):
        self.page, self.errors, self.request_urls, self.sent_messages = page, [], [], []
        self.received_messages = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._on_console_message)
        page.on("request", lambda request: self.request_urls.append(request.url))
        page.on("websocket", self._on_websocket)

    def _on_websocket(self, socket):
        socket.on("framesent", lambda frame: self.sent_messages.append(frame))
        socket.on("framereceived", lambda frame: self.received_messages.append(frame))

    def _on_console_message(self, message):
        # On a deep link, Streamlit first probes for its server under the page's path, and fails.
        is_expected = any(
            text in message.text for text in ("Failed to load", "_stcore", "Client Error")
        )
        if message.type == "error" and not is_expected:
            self.errors.append(message.text)

    def open(self, url):
        self.page.goto(url)
        return self.wait_until_idle()

    def navigate_to(self, url):
        """Show `url` with newly mounted elements, without a reload, as the app's menu does."""
        self.unmount_page().page.evaluate(NAVIGATE_JS, url)
        return self.wait_until_idle()

    def unmount_page(self):
        """Go to the nearly empty /join page, which discards charts, focus and scroll position."""
        if not self.page.url.endswith("/join"):
            self.page.mouse.move(0, 0)
            self.page.evaluate(NAVIGATE_JS, "/join")
            self.wait_until_idle()
        return self

    def set_viewport_size(self, size):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})

    def wait_until_idle(self):
        """Wait until every action has been applied and the script run has finished."""
        self.page.wait_for_function(IS_IDLE_JS, polling=50, timeout=120_000)
        return self

    def wait_until_ready(self):
        """Wait until the figure has its final size and the preview frames have arrived."""
        self.get_curve_paths()
        self.wait_until_idle().page.wait_for_function("overfitLab.hasFrames()")
        return self.wait_until_stable()

    def wait_until_stable(self):
        """Wait until fonts are loaded and the layout is unchanged for 12 animation frames."""
        self.page.wait_for_function(STABLE_LAYOUT_JS)
        return self

    def get_chart_geometry(self):
        return self.page.evaluate(CHART_GEOMETRY_JS)

    def wait_for_redraw(self, previous_geometry):
        self.page.wait_for_function(
            f"before => ({CHART_GEOMETRY_JS})() !== before", arg=previous_geometry
        )
        return self

    def wait_for_text(self, text):
        self.page.get_by_text(text).locator("visible=true").first.wait_for()
        return self.wait_until_idle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self

    def get_slider(self, label):
        return self.page.get_by_role("slider", name=label).first

    def wait_for_metric(self, text):
        """Wait until a metric's value contains `text`."""
        self.page.get_by_test_id("stMetricValue").filter(has_text=text).first.wait_for()
        return self.wait_until_idle()

    def wait_for_query(self, **expected):
        """Wait until the query string has the `expected` values. None requires an absent key."""
        expected_strings = {name: value and str(value) for name, value in expected.items()}
        self.page.wait_for_function(
            "w => Object.entries(w).every(([n, v]) => new URLSearchParams(location.search).get(n) === v)",
            arg=expected_strings,
        )
        return self.wait_until_idle()

    def swipe(self, start, end, long_press=False):
        """Swipe from `start` to `end` (x, y in pixels), using native touch events."""
        cdp_session = self.page.context.new_cdp_session(self.page)
        for step in range(13):
            x, y = (a + (b - a) * step / 12 for a, b in zip(start, end, strict=True))
            event = {
                "type": "touchMove" if step else "touchStart",
                "touchPoints": [{"x": x, "y": y}],
            }
            cdp_session.send("Input.dispatchTouchEvent", event)
            if long_press and not step:
                self.page.wait_for_selector("[data-tag='Now drag it']")
            if step:
                self.page.wait_for_timeout(16)
        cdp_session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def get_thumb_center(self, label):
        """Scroll slider `label` into view, and return its thumb's center as (x, y) in pixels."""
        thumb = self.get_slider(label).locator("xpath=../..")
        thumb.scroll_into_view_if_needed()
        box = thumb.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def get_curve_paths(self):
        self.page.wait_for_selector(CURVE_SELECTOR, state="attached")
        return self.page.eval_on_selector_all(
            CURVE_SELECTOR, "all => all.map(p => p.getAttribute('d'))"
        )

    def get_bounding_box(self, selector):
        return self.page.locator(selector).first.bounding_box()

    def hover_over(self, selector):
        self.wait_until_stable()
        box = self.get_bounding_box(selector)
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 3, steps=3)

    def find_layout_defects(self):
        """Return a description of each defect that layout.js detects, once the layout is stable."""
        return self.wait_until_stable().page.evaluate(LAYOUT_DEFECTS_JS)

    def get_overflow(self):
        """Return the horizontal and vertical scrollable overflow, in pixels."""
        script = "e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
        return self.page.get_by_test_id("stMain").evaluate(script)

    def download_file(self, name):
        with self.page.expect_download() as download_info:
            self.click(name)
        return download_info.value.path().read_bytes()

    @property
    def scroll_top(self):
        return self.page.get_by_test_id("stMain").evaluate("e => e.scrollTop")

    @property
    def metric_values(self):
        self.page.wait_for_selector("[data-testid=stMetricValue]")
        return self.page.get_by_test_id("stMetricValue").all_inner_texts()

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))
