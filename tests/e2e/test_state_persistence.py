"""Page state across server restarts, reloads, menu navigation and Back."""

import io
from urllib.parse import urlencode

import openpyxl
import pytest

from app.classroom.supplied_plans import make_restricted_state
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from tests.support.server import run_server

from .test_uploads import upload_file

CONNECTED_SELECTOR = "[data-test-connection-state=CONNECTED]"
CUSTOMISED_QUERY = urlencode(
    make_restricted_state(
        DOUBLE_DESCENT.make_parameters(n_train=80, trials=2), "n_train"
    ).to_query()
)


def test_downloads_and_sliders_work_after_a_server_restart(open_page):
    with run_server() as first_server:
        tab = open_page(f"{first_server.url}/polynomial_overfitting?degree=3")
        tab.wait_for_text("Take it away")
    tab.page.wait_for_selector(CONNECTED_SELECTOR, state="detached")
    with run_server(port=first_server.port):
        tab.page.wait_for_selector(CONNECTED_SELECTOR, timeout=90_000)
        assert tab.wait_until_idle().download_file("Numbers (CSV)").startswith(b"degree,")
        tab.get_slider("Degree").press("ArrowLeft")
        assert tab.wait_for_text("Degree 2 is too simple").query == {"degree": "2"}
        tab.page.close()


@pytest.mark.parametrize("query", [CUSTOMISED_QUERY, "n_train=80&trials=2&ask=1"])
def test_customised_link_survives_reload_and_menu_navigation(open_page, server, query):
    tab = open_page(f"{server.url}/double_descent?{query}")
    if "ask" in query:
        tab.click("Double descent", "link").wait_for_text("Predict first")
        tab.click("A smaller model").wait_for_text("You predicted").page.reload()
        tab.wait_for_text("You predicted")
    before = tab.wait_for_text("Take it away").metric_values
    tab.get_slider("Training examples").press("ArrowRight")
    tab.wait_for_query(n_train=85).page.reload()
    changed_query = tab.wait_for_text("for 85 examples").query
    tab.click("Double descent", "link").wait_for_text("for 85 examples")
    tab.click("Teach", "link").wait_for_text("Homework").click("Double descent", "link")
    assert tab.wait_for_text("for 85 examples").query == changed_query
    assert tab.click("Reset").wait_for_text("for 80 examples").metric_values == before


def test_reset_keeps_the_selected_tab(open_page, server):
    tab = open_page(f"{server.url}/three_fixes?trials=2&width=40&hide=trials")
    tab.click("Stopping early", "radio")
    tab.wait_for_query(fix="stop").get_slider("Chosen width").press("ArrowRight")
    tab.wait_for_query(width=41).page.reload()
    tab.wait_for_text("Take it away").click("Reset").wait_for_query(width=40, fix="stop")


def test_same_chart_click_is_applied_again_after_back(open_page, server):
    tab = open_page(f"{server.url}/polynomial_overfitting").wait_for_text("Take it away")
    for _ in range(2):
        tab.page.locator(".stVegaLiteChart [class*=tips1] path").nth(3).click()
        tab.wait_for_text("Degree 3 is about right").wait_for_query(degree=3).page.go_back()
        tab.wait_for_text("Degree 9 is badly")


def test_back_after_commit_draws_a_new_test_set_and_keeps_history(open_page, server):
    tab = open_page(f"{server.url}/choosing_a_model").click("Sealed test", "radio")
    tab.wait_for_text("still sealed").click("Commit").wait_for_text("Your degree")
    first_scores = tab.metric_values
    tab.page.go_back()
    tab.wait_for_text("drawn afresh").wait_for_query(test_draw=1, committed=None).page.go_back()
    tab.wait_for_query(step=None, test_draw=1).click("Sealed test", "radio")
    tab.wait_for_text("drawn afresh")
    assert tab.click("Commit").wait_for_text("Your degree").metric_values != first_scores


def test_menu_navigation_preserves_the_pin(open_page, server):
    tab = open_page(f"{server.url}/polynomial_overfitting?pin=degree:3").click("Teach", "link")
    tab.wait_for_text("Homework").click("Polynomial overfitting", "link")
    tab.wait_for_text("Degree: 3 → 9")


def test_table_parameter_ignores_trailing_whitespace(open_shared_page):
    tab = open_shared_page("your_data?table=auto%20&trials=2")
    tab.wait_for_text("Predicting Miles per gallon")


def test_link_to_an_uploaded_table_is_restored_after_reupload(open_page, server):
    rows = "".join(f"{i % 7},{i * i % 11},{i % 13}\n" for i in range(60))
    file = {"name": "t.csv", "mimeType": "text/csv", "buffer": f"a,b,c\n{rows}".encode()}
    sender = upload_file(
        open_page(f"{server.url}/your_data?table=upload&predict=2&columns=3&degree=2"), file
    )
    metric_values = sender.wait_for_text("Predicting b from c").metric_values
    sender.click("Share").wait_for_text("Hide controls").page.get_by_text("Hide controls").click()
    sender.wait_for_text("hide=")
    url = sender.page.locator(".st-key-copy-link pre code").inner_text().strip()
    sender.page.reload()
    for tab in (open_page(url), sender):
        assert "ignored" not in tab.wait_for_text("its view comes back").page.inner_text("body")
        upload_file(tab, file)
        tab.wait_for_text("Predicting b from c")
        assert tab.metric_values == metric_values


def test_homework_codes_and_sheet_persist_across_other_actions(open_page, server):
    tab = open_page(f"{server.url}/teach?n_train=20&max_width=20&trials=1&n_test=100")
    codes_input = tab.page.get_by_role("textbox")
    codes_input.fill("s1\tAl\ns2\tBo")
    codes_input.blur()
    tab.wait_for_text("2 students:").click("Widen").wait_for_text("Make the sheet")
    tab.click("Make the sheet")
    tab.wait_for_text("for 2 students").click("More settings").wait_for_text("Test examples")
    tab.page.keyboard.press("Escape")
    workbook = openpyxl.load_workbook(io.BytesIO(tab.download_file("Download the sheet")))
    assert workbook["Students"]["B2"].hyperlink.target.startswith(f"{server.url}/double_descent?")
    codes_input.fill("s3")
    codes_input.blur()
    assert tab.wait_for_text("1 student:").page.get_by_text("Download the sheet").count() == 0
