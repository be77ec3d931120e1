"""File uploads in a browser: escaping, privacy, cleanup and error messages."""

import re
import sys
import time
from operator import itemgetter

import numpy as np
import pandas as pd
import pytest

from tests.support.browser_page import LAPTOP_VIEWPORT, PHONE_VIEWPORT
from tests.support.latency_proxy import LatencyProxy
from tests.support.server import APP_COMMAND, run_server
from tests.support.table_files import TABLES_DIRECTORY

MARKUP_COLUMN_NAME = "=a.b[0] **<img src=x>** :material/home: $x$ `q` param_3"

# Runs the app. It writes 1 or 0 to the file "tables", according to whether the uploaded table is in
# memory, and creates the file "spooled" if an upload is written to disk.
MONITORED_APP = """
import gc, sys, tempfile, threading, time
from pathlib import Path
from streamlit.web import cli

def monitor_tables():
    while True:
        tables = sum(type(o).__name__ == "DataFrame" and "private" in o for o in gc.get_objects())
        Path("tables").write_text(str(min(tables, 1)))
        time.sleep(0.5)

tempfile.SpooledTemporaryFile.rollover = lambda _: Path("spooled").touch()
threading.Thread(target=monitor_tables, daemon=True).start()
cli.main(["run", *sys.argv[1:]])
"""


def make_csv_file(input_name, row_count=60, target_name="y"):
    x = np.random.default_rng(0).random(row_count)
    data = pd.DataFrame({input_name: x, target_name: np.sin(6 * x)}).to_csv(index=False).encode()
    return {"name": "table.csv", "mimeType": "text/csv", "buffer": data}


def upload_file(tab, file):
    tab.page.locator("input[type=file]").set_input_files(file)
    return tab


def test_column_names_are_escaped_and_a_second_upload_replaces_the_first(open_page, server):
    tab = upload_file(open_page(f"{server.url}/your_data?table=upload"), make_csv_file("first"))
    tab.wait_for_text("Predicting")
    upload_file(tab, make_csv_file(MARKUP_COLUMN_NAME))
    tab.page.locator("li code", has_text="<img src=x>").wait_for()
    tab.page.locator("svg text", has_text=MARKUP_COLUMN_NAME[:35]).wait_for()
    assert (
        tab.page.locator("li code").nth(1).inner_text().replace("\u2060", "") == MARKUP_COLUMN_NAME
    )
    tab.hover_over(".stVegaLiteChart [class*=tips0] path:nth-child(30)")
    assert tab.page.locator("img[src=x], .katex").count() == 0
    assert "&lt;img src=x&gt;" in tab.download_file("Figure (SVG)").decode()
    assert b"img" not in tab.download_file("Numbers (CSV)") + tab.download_file("Python script")


def test_replacing_a_table_removes_its_column_names_and_downloads(open_page, tmp_path):
    with (tmp_path / "log").open("w") as log, run_server(stdout=log, stderr=log) as server:
        tab = open_page(f"{server.url}/your_data?table=upload")
        upload_file(tab, make_csv_file("old in", target_name="old out"))
        tab.wait_for_text("Take it away")
        script_url = get_script_download_url(tab)
        upload_file(tab, make_csv_file("new in", target_name="new out"))
        tab.wait_for_text("Predicting new out")
        assert tab.page.request.get(script_url).status == 404
        tab.get_slider("Degree").press("ArrowLeft")
        assert set(tab.wait_for_text("Degree 8 is").query) == {
            "table",
            "degree",
            "sent",
            "fingerprint",
        }
        assert not re.findall(".{80}old (?:in|out).{30}", tab.page.content())
        tab.page.close()
    assert not re.search("(old|new) (in|out)|Traceback", (tmp_path / "log").read_text())


def get_script_download_url(tab):
    with tab.page.expect_download() as download_info:
        tab.click("Python script")
    assert tab.page.request.get(download_info.value.url).status == 200
    return download_info.value.url


@pytest.mark.parametrize("silent_disconnect", [False, True])
def test_upload_stays_in_memory_and_is_freed_on_disconnect(open_page, tmp_path, silent_disconnect):
    def wait_for_table_count(count):
        for _ in range(240):
            if (tmp_path / "tables").read_text() == count:
                return True
            time.sleep(0.25)
        return False

    command = [sys.executable, "-c", MONITORED_APP, APP_COMMAND[-1]]
    with (
        (tmp_path / "log").open("w") as log,
        run_server(
            "--server.disconnectedSessionTTL=6",
            "--server.websocketPingInterval=4",
            command=command,
            cwd=tmp_path,
            stdout=log,
            stderr=log,
        ) as server,
        LatencyProxy(server.port) as proxy,
    ):
        owner = open_page(f"{proxy.url}/your_data?table=upload")
        upload_file(owner, make_csv_file("private", 60_000)).wait_for_text("Take it away")
        other_page = open_page(owner.page.url).wait_for_text("Your table")
        assert "private" not in other_page.page.content()
        assert wait_for_table_count("1")
        other_page.page.close()
        script_url = get_script_download_url(owner).replace(proxy.url, server.url)
        proxy.drop_traffic() if silent_disconnect else owner.page.close()
        assert wait_for_table_count("0")
        assert owner.page.context.request.get(script_url).status == 404
        owner.page.close()
    assert not (tmp_path / "spooled").exists()
    assert "private" not in (tmp_path / "log").read_text()


def test_rejected_upload_shows_the_reason_on_a_phone(open_page, server):
    tab = open_page(f"{server.url}/your_data?table=upload", PHONE_VIEWPORT)
    upload_file(tab, {"name": "big.csv", "mimeType": "text/csv", "buffer": b"1,2\n" * 6_000_000})
    tab.wait_for_text("20.0MB or smaller")
    assert tab.get_bounding_box(".stFileChip [role=alert]")["width"] > 100
    upload_file(tab, {"name": "cat.png", "mimeType": "image/png", "buffer": b"\x89PNG\0"})
    tab.wait_for_text("is a picture")


@pytest.mark.parametrize(
    "viewport_size", [LAPTOP_VIEWPORT, PHONE_VIEWPORT], ids=["laptop", "phone"]
)
def test_error_message_is_visible_beside_its_widget(open_page, server, viewport_size):
    def assert_error_near(widget, text):
        tab.wait_for_text(text).wait_until_stable()
        alert = tab.page.get_by_test_id("stAlert").filter(has_text=text)
        expect(alert).to_be_in_viewport()
        upper, lower = sorted([alert.bounding_box(), widget.bounding_box()], key=itemgetter("y"))
        assert lower["y"] - upper["y"] - upper["height"] < 50

    expect = pytest.importorskip("playwright.sync_api").expect
    tab = upload_file(
        open_page(f"{server.url}/your_data?table=upload", viewport_size),
        TABLES_DIRECTORY / "sum_row.csv",
    )
    page = tab.wait_for_text("Take it away").page

    (uploader := page.get_by_test_id("stFileUploader")).scroll_into_view_if_needed()
    upload_file(tab, {"name": "data.json", "mimeType": "application/json", "buffer": b'[{"a": 1}]'})
    assert_error_near(uploader, "is JSON, and not a table")

    page.get_by_text("Or paste cells").click()
    (cells := page.get_by_role("textbox", name="Cells")).fill("just words")
    tab.click("Use these cells")
    assert_error_near(cells, "Pasted cells")

    page.locator(".st-key-preview summary").click()
    (skip := page.get_by_role("textbox", name="Lines to leave out")).fill("three")
    skip.press("Enter")
    assert_error_near(skip, "was ignored")


def test_back_undoes_a_parse_option_and_reload_reports_the_erased_table(open_page, server):
    tab = upload_file(
        open_page(f"{server.url}/your_data?table=upload"), TABLES_DIRECTORY / "sum_row.csv"
    )
    tab.wait_for_text("Line 26 left out").page.locator(".st-key-preview summary").click()
    text_input = tab.page.get_by_role("textbox", name="Lines to leave out")
    text_input.fill("7, 26")
    text_input.press("Enter")
    tab.wait_for_text("Read 23 rows").wait_for_query(skip="7,26")
    tab.wait_for_text("Column names").page.go_back()
    tab.wait_for_text("Read 24 rows").page.locator(".st-key-preview summary").click()
    tab.wait_until_idle().page.get_by_text("Column names").wait_for(state="detached")
    tab.page.reload()
    tab.wait_for_text("has been erased")
