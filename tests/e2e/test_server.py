"""The server under concurrent sessions: cold start, downloads, failures and transfer size."""

import asyncio
import sys

import psutil

from app.classroom.catalog import COURSE
from tests.support.protocol import connect_client, run_in_thread
from tests.support.server import APP_COMMAND, LAUNCHER_COMMAND, run_server

from .test_uploads import get_script_download_url, make_csv_file, upload_file

FAILING_CAPTION_APP = """
import sys
from streamlit.web import cli
from app.lessons.polynomial_overfitting import captions
captions.describe_best_degree = lambda *_: 1 / 0
cli.main(["run", *sys.argv[1:]])
"""


def test_cold_server_serves_every_page_concurrently(tmp_path):
    async def load_all_pages(server, urls):
        barrier = asyncio.Barrier(len(urls))

        async def load_page(url):
            async with connect_client(server, url) as client:
                await barrier.wait()
                return await client.load_page()

        return await asyncio.gather(*map(load_page, urls))

    urls = ["", *(lesson.path for lesson in COURSE.lessons)] * 3
    with (tmp_path / "log").open("w") as log, run_server(stderr=log) as server:
        assert len(run_in_thread(load_all_pages(server, urls))) == len(urls)
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_download_url_survives_reruns_of_other_sessions(server):
    async def download_csv():
        async with (
            connect_client(server, "polynomial_overfitting?seed=77") as downloader,
            connect_client(server, "polynomial_overfitting") as other,
        ):
            await downloader.load_page()
            url = await downloader.request_download("Numbers (CSV)")
            for _ in range(4):
                await other.load_page()
            return await downloader.fetch_url(url)

    assert run_in_thread(download_csv()).startswith(b"degree,")


def test_erasing_a_table_removes_only_that_sessions_downloads(open_page, server):
    owner, other = (open_page(f"{server.url}/your_data?table=upload") for _ in range(2))
    for tab, row_count in ((owner, 61), (other, 62)):
        upload_file(tab, make_csv_file("x", row_count)).wait_for_text("Take it away")
    owner_url, other_url = get_script_download_url(owner), get_script_download_url(other)
    owner.click("Erase my table").wait_for_text("has been erased")
    assert [owner.page.request.get(url).status for url in (owner_url, other_url)] == [404, 200]


def test_killed_training_process_is_retried(server):
    async def train_and_kill_worker():
        async with connect_client(server, "neural_network?seed=4321&trials=1") as client:
            load_task = asyncio.create_task(client.load_page())
            process = psutil.Process(server.process.pid)
            while not (children := process.children()):
                assert not load_task.done()
                await asyncio.sleep(0.01)
            children[0].kill()
            await load_task
            return await client.fetch_url(await client.request_download("Numbers (CSV)"))

    assert run_in_thread(train_and_kill_worker()).startswith(b"width,step,")


def test_unexpected_error_keeps_the_menu_and_shows_recovery_advice(open_page):
    with run_server(command=[sys.executable, "-c", FAILING_CAPTION_APP, APP_COMMAND[-1]]) as server:
        tab = open_page(f"{server.url}/polynomial_overfitting?projector=0")
        tab.wait_for_text("Reload the page")
        assert "division" not in tab.page.inner_text("body")
        assert tab.page.get_by_role("navigation").count() == 1
        tab.get_slider("Degree").press("ArrowLeft")
        tab.wait_for_query(degree=8).click("Bias and variance", "link")
        tab.wait_for_text("Take it away")
        tab.page.close()


def test_first_load_through_the_launcher_transfers_under_two_megabytes(open_page):
    with run_server(command=LAUNCHER_COMMAND) as server:
        tab = open_page(f"{server.url}/polynomial_overfitting").wait_until_ready()
        transfer_sizes_js = "performance.getEntriesByType('resource').map(r => r.transferSize)"
        http_bytes = sum(tab.page.evaluate(transfer_sizes_js))
        assert 1e6 < http_bytes + sum(map(len, tab.received_messages)) < 2e6
        tab.page.close()


def test_menu_navigation_preserves_the_embed_parameter(open_page, server):
    tab = open_page(f"{server.url}/polynomial_overfitting?embed=true").wait_until_ready()
    tab.click("Bias and variance", "link").wait_for_text("Why does a flexible")
    tab.wait_until_ready().get_slider("Degree").press("ArrowLeft")
    assert tab.wait_for_query(degree=8).query == {"degree": "8", "embed": "true"}
