"""User-perceived latency, measured in Chromium."""

import time

import numpy as np
from playwright.sync_api import sync_playwright

from tests.support.browser_page import CURVE_SELECTOR, BrowserPage, find_chromium
from tests.support.server import APP_COMMAND, LAUNCHER_COMMAND, run_server

PREVIEW_SLIDERS = [
    ("polynomial_overfitting", "Degree"),
    ("polynomial_overfitting", "Regularisation"),
    ("bias_and_variance", "Degree"),
    ("choosing_a_model", "Fold held out"),
    ("double_descent", "Label noise"),
    *(
        ("double_descent", label)
        for label in ("Training examples", "Frequency spread", "Regularisation")
    ),
    ("double_descent?view=curve", "Chosen width"),
    ("double_descent?view=axis", "Chosen width"),
    ("classification?k=15", "Neighbours"),
    ("classification?model=tree&depth=3", "Depth"),
    ("classification?model=forest&trees=3", "Trees"),
    ("leakage?genes=50", "Genes"),
    ("leakage?case=repeats", "Visits per patient"),
    ("singular_values", "Training examples"),
    ("singular_values", "Label noise"),
    ("noise_comparison", "Noise level 2"),
    ("three_fixes?fix=stop", "Steps of training"),
    ("neural_network?steps=16", "Steps"),
    ("your_data", "Chosen width"),
]

# Resolves with the milliseconds from the next key press to the frame after the chart changes.
REDRAW_TIMER_JS = """() => { window.redrawn = new Promise(done => {
  const chart = document.querySelector('.st-key-scene .stVegaLiteChart');
  const paths = () => [...chart.querySelectorAll('.role-mark :is(path, line)')];
  const curves = () => paths().map(e => e.getAttribute('d') + e.getAttribute('transform')).join();
  const before = curves();
  addEventListener('keydown', press => {
    setTimeout(() => done(NaN), 1000);  // With subsampled frames, a step may change nothing.
    const watcher = new MutationObserver(() => {
      if (curves() === before || !curves()) return;
      watcher.disconnect();
      requestAnimationFrame(() => done(performance.now() - press.timeStamp));
    });
    watcher.observe(chart, {subtree: true, attributes: true, childList: true});
  }, {once: true, capture: true});
})}"""


def iter_preview_latencies(tab, label):
    """Yield the milliseconds that the browser takes to preview each step of slider `label`."""
    tab.wait_until_ready()
    if not tab.get_slider(label).count():
        tab.click("More settings").wait_until_ready()
    tab.get_slider(label).focus()
    for key in (["ArrowRight"] * 5 + ["ArrowLeft"] * 5) * 2:
        tab.page.wait_for_timeout(150)
        tab.page.evaluate(REDRAW_TIMER_JS)
        tab.page.keyboard.down(key)
        yield tab.page.evaluate("window.redrawn")


def iter_release_latencies(tab):
    """Yield the milliseconds from each key release until the server's page replaces the preview."""
    for key in ["ArrowRight", "ArrowLeft"] * 2:
        tab.page.keyboard.down(key)
        tab.page.wait_for_selector("body[data-previewing]", state="attached")
        start_time = time.perf_counter()
        tab.page.keyboard.up(key)
        tab.page.wait_for_function("!document.body.hasAttribute('data-previewing')", polling=5)
        yield 1000 * (time.perf_counter() - start_time)
        tab.wait_until_ready()


def make_latency_row(label, milliseconds):
    return {
        "What": label,
        "Median": f"{np.median(milliseconds):,.0f} ms",
        "Slowest": f"{max(milliseconds):,.0f} ms",
    }


def benchmark_sliders():
    with sync_playwright() as playwright, run_server() as server:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for path, label in PREVIEW_SLIDERS:
            tab = BrowserPage(browser.new_page()).open(f"{server.url}/{path}")
            preview_latencies = list(iter_preview_latencies(tab, label))
            release_latencies = list(iter_release_latencies(tab))
            tab.received_messages.clear()
            tab.click("New sample").page.wait_for_url("**seed=**")
            tab.wait_until_ready()
            yield {
                "Slider": f"{label} on /{path}",
                "Step, median": f"{np.nanmedian(preview_latencies):.0f} ms",
                "Step, slowest": f"{np.nanmax(preview_latencies):.0f} ms",
                "Release, median": f"{np.median(release_latencies):.0f} ms",
                "A new sample sends": f"{sum(map(len, tab.received_messages)) / 1000:.0f} KB",
            }
            tab.page.close()


# Resolves with the milliseconds from the next release to the frame that shows the refitted curves.
REFIT_TIMER_JS = """() => { window.refitted = new Promise(done => {
  const chart = document.querySelector('.st-key-scene .stVegaLiteChart');
  const paths = () => [...chart.querySelectorAll('.mark-line.role-mark path')];
  const curves = () => paths().map(e => e.getAttribute('d')).join();
  addEventListener('pointerup', release => {
    const before = curves();
    const watcher = new MutationObserver(() => {
      if (curves() === before || !curves()) return;
      watcher.disconnect();
      requestAnimationFrame(() => done(performance.now() - release.timeStamp));
    });
    watcher.observe(chart, {subtree: true, attributes: true, childList: true});
  }, {once: true, capture: true});
})}"""


def iter_refit_latencies(tab, label):
    for _ in range(7):
        x, y = tab.wait_until_ready().get_thumb_center(label)
        tab.page.mouse.move(x, y)
        tab.page.mouse.down()
        tab.page.mouse.move(x + 5, y, steps=2)
        tab.page.wait_for_timeout(300)
        tab.page.evaluate(REFIT_TIMER_JS)
        tab.page.mouse.up()
        yield tab.page.evaluate("window.refitted")


def benchmark_refits():
    with sync_playwright() as playwright, run_server() as server:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for seed, path in enumerate(
            ["double_descent", "singular_values", "three_fixes", "your_data"]
        ):
            tab = BrowserPage(browser.new_page()).open(
                f"{server.url}/{path}?seed={1000 * seed}&n_train=80"
            )
            yield make_latency_row(f"/{path}", list(iter_refit_latencies(tab, "Training examples")))
            tab.page.close()


def benchmark_first_visits():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        cases = [
            ("streamlit run", APP_COMMAND, path)
            for path in ("polynomial_overfitting", "double_descent")
        ]
        for name, command, path in [*cases, ("overfit-lab", LAUNCHER_COMMAND, "double_descent")]:
            latencies = []
            for _ in range(5):
                with run_server(command=command) as server, browser.new_context() as context:
                    page, start_time = context.new_page(), time.perf_counter()
                    page.goto(f"{server.url}/{path}", wait_until="commit")
                    page.wait_for_function(
                        f"document.querySelector('{CURVE_SELECTOR}')", polling=20
                    )
                    latencies.append(1000 * (time.perf_counter() - start_time))
            yield make_latency_row(f"first visit to /{path}, after `{name}`", latencies)


POINT_COUNT_JS = """() => {
  const view = overfitLab.viewIn(document.querySelector(".st-key-scene"));
  return view.data("layer0_3").length + view.data("layer0_4").length;
}"""


def benchmark_point_clicks():
    """Measure the time from a click until the new point and decision regions are rendered."""
    with sync_playwright() as playwright, run_server() as server:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for model in ("neighbours", "tree", "forest"):
            tab = BrowserPage(browser.new_page()).open(f"{server.url}/classification?model={model}")
            latencies = []
            for index in range(1, 8):
                box = tab.wait_until_ready().get_bounding_box(".panel0_group > g > path.background")
                start_time = time.perf_counter()
                tab.page.mouse.click(box["x"] + box["width"] * index / 8, box["y"] + 30)
                tab.page.wait_for_function(f"n => ({POINT_COUNT_JS})() === n", arg=200 + index)
                latencies.append(1000 * (time.perf_counter() - start_time))
            yield make_latency_row(f"a new point, with the {model} model", latencies)


def benchmark_preview_lag():
    """Move a held slider to values that have no frame, and measure the time until each is shown."""
    urls = (
        "double_descent?seed=7",
        "double_descent?seed=7&n_train=235&max_width=1100&trials=7",
        "singular_values?seed=7",
        "noise_comparison?seed=7",
        "three_fixes?fix=ridge&seed=7",
        "your_data?seed=7",
    )
    with sync_playwright() as playwright, run_server() as server:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for url in urls:
            tab = BrowserPage(browser.new_page()).open(f"{server.url}/{url}").wait_until_ready()
            latencies = []
            x, y = tab.get_thumb_center("Training examples")
            tab.page.mouse.move(x, y)
            tab.page.mouse.down()
            track = tab.get_slider("Training examples").locator("xpath=../../..").bounding_box()
            for n_train in (50, 150, 20, 190, 300, 440, 80):
                start_time = time.perf_counter()
                tab.page.mouse.move(track["x"] + track["width"] * (n_train - 5) / 495, y)
                frame_selector = f"[data-live=wholly][data-tag*=': {n_train} ']"
                tab.page.wait_for_function(
                    "s => document.querySelector(s)", arg=frame_selector, polling=5
                )
                latencies.append(1000 * (time.perf_counter() - start_time))
            yield make_latency_row(f"/{url}", latencies)
            tab.page.close()
