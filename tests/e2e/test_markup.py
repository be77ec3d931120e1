"""Detect Streamlit or Vega upgrades that break the selectors in app/frontend/markup.js."""

import re

from tests.support.server import ROOT

FRONTEND_DIRECTORY = ROOT / "app/frontend"
MISSING_MARKUP_JS = """() => {
  const {MARKUP, partsOfSlider, viewIn, heightSignals} = overfitLab;
  const find = name => document.querySelector(MARKUP[name]), box = document.querySelector(".st-key-scene");
  const checks = {
    ...Object.fromEntries(Object.keys(MARKUP).map(name => [name, () => find(name)])),
    SLIDER_VALUE: () => find("sliderInput").hasAttribute("aria-valuetext"),
    partsOfSlider: () => partsOfSlider(find("sliderInput")).track.offsetWidth > 100,
    viewIn: () => viewIn(box).data("axes0").length,
    heightSignals: () => heightSignals(viewIn(box)).length,
    rowAt: () => box.querySelector("[class*=tips1] path").__data__.datum.picks,
  };
  return Object.keys(checks).filter(name => { try { return !checks[name]() } catch { return true } });
}"""


def test_all_markup_that_the_frontend_depends_on_exists(open_page, server):
    tab = open_page(f"{server.url}/polynomial_overfitting").wait_until_ready()
    tab.page.mouse.move(*tab.get_thumb_center("Degree"))
    tab.page.mouse.down()
    missing = set(tab.wait_until_stable().page.evaluate(MISSING_MARKUP_JS))
    tab.page.mouse.up()
    tab.click("Share").wait_for_text("Copy link")
    tab.page.locator("[role=dialog] code").first.wait_for()
    assert missing & set(tab.page.evaluate(MISSING_MARKUP_JS)) == set()
    assert any(b'{"action":' in message for message in tab.sent_messages), (
        "no action was sent: check widgetBehind and interceptRuns"
    )


def test_only_markup_js_references_private_markup():
    private_markup_pattern = re.compile(
        r"\.st[A-Z]|data-test|__data__|__react|\.role-|widgetMgr|\[role="
    )
    matching_files = [
        path.name
        for path in FRONTEND_DIRECTORY.glob("*.js")
        if private_markup_pattern.search(path.read_text("utf-8"))
    ]
    assert matching_files == ["markup.js"]
