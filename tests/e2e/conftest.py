"""Fixtures for the browser tests. Each xdist worker has one browser and one shared server."""

import pytest

from tests.support.browser_page import LAPTOP_VIEWPORT, BrowserPage, find_chromium
from tests.support.latency_proxy import LatencyProxy
from tests.support.server import run_server

CHROMIUM_ARGUMENTS = [
    # Most pages close too soon for V8's Maglev compiler to save more CPU time than it uses.
    "--js-flags=--no-maglev",
    # With its default hinting, the headless shell wraps text differently from the full browser.
    "--font-render-hinting=none",
]
# Without a GPU, animating Streamlit's loading placeholders costs a fifth of a page load.
STATIC_SKELETONS_JS = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("[data-testid=stSkeleton] { animation: none !important }");
  document.adoptedStyleSheets.push(sheet);
}"""


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="browser tests need playwright")
    path = find_chromium(prefer_headless_shell=True)
    if not path:
        pytest.skip("no Chromium on PATH; install it, or set CHROMIUM to its path")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)


@pytest.fixture(scope="session")
def server(browser):
    with run_server() as running_server:
        yield running_server


@pytest.fixture
def slow_proxy(server):
    """A proxy to `server` that delays every response by 300 ms."""
    with LatencyProxy(server.port, delay_seconds=0.3) as proxy:
        yield proxy


def create_tab(browser, viewport_size, context_options):
    width, height = viewport_size
    context = browser.new_context(viewport={"width": width, "height": height}, **context_options)
    context.add_init_script(STATIC_SKELETONS_JS)
    return BrowserPage(context.new_page())


@pytest.fixture
def open_page(browser):
    """Return a function that loads a URL in a new context. A JavaScript error fails the test."""
    tabs = []

    def open_tab(url, viewport_size=LAPTOP_VIEWPORT, **context_options):
        tabs.append(create_tab(browser, viewport_size, context_options))
        return tabs[-1].open(url)

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture(scope="session")
def shared_tabs(server):
    """The tabs that `open_shared_page` reuses, by their context options."""
    tabs = {}
    yield tabs
    for tab in tabs.values():
        tab.page.context.close()


@pytest.fixture
def open_shared_page(browser, server, shared_tabs, request):
    """Return a function that shows a relative URL of `server` in a tab that tests share.

    This is several times faster than `open_page`, because Streamlit's scripts stay loaded. The
    Streamlit session is shared too, so use `open_page` for a test that involves the first load,
    the menu, Back, an upload or a room. Release any key or mouse button before the test ends.
    """
    used_keys, failure_count = set(), request.session.testsfailed

    def open_tab(url, viewport_size=LAPTOP_VIEWPORT, **context_options):
        used_keys.add(key := frozenset(context_options.items()))
        if tab := shared_tabs.get(key):
            tab.set_viewport_size(viewport_size)
        else:
            tab = shared_tabs[key] = create_tab(browser, viewport_size, context_options)
            tab.open(f"{server.url}/join")
        return tab.navigate_to(f"{server.url}/{url}")

    yield open_tab
    # A tab is shared again only if its test passed and it unmounts the page without an error.
    tabs = {key: shared_tabs.pop(key) for key in used_keys}
    for key, tab in tabs.items():
        if request.session.testsfailed == failure_count and not tab.unmount_page().errors:
            shared_tabs[key] = tab
        else:
            tab.page.context.close()
    assert [error for tab in tabs.values() for error in tab.errors] == []
