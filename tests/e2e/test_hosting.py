"""Offline use, and two replicas behind the shipped nginx configuration."""

import re
import shutil
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.support.server import ROOT, find_free_port, run_process, run_server

from .test_lessons import LESSON_PATHS
from .test_uploads import make_csv_file, upload_file

# All paths are relative to the test's temporary directory.
NGINX_MAIN_CONFIG = """
daemon off; pid nginx.pid; error_log error.log; events {{}}
http {{
    log_format replicas '$upstream_addr $status $request_method';
    access_log access.log replicas;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path other;
    uwsgi_temp_path other; scgi_temp_path other;
    {site}
}}
"""


def test_pages_make_no_external_requests(open_page, server):
    tab = open_page(server.url)
    for path in ["teach", *LESSON_PATHS]:
        # The default fits take much longer, and request the same assets.
        tab.navigate_to(f"{server.url}/{path}?trials={30 if path == 'leakage' else 1}")
    tab.click("Share").wait_for_text("n_train=").page.keyboard.press("Escape")
    tab.page.get_by_text("The code, in brief").click()
    tab.wait_for_text("def fit")
    assert len(tab.request_urls) > 20
    assert [
        url for url in tab.request_urls if not url.startswith((server.url, "data:", "blob:"))
    ] == []


@pytest.fixture
def cluster(browser, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx is not installed")
    with ExitStack() as stack:
        replicas, port = [stack.enter_context(run_server()) for _ in range(2)], find_free_port()
        site_config = (
            (ROOT / "deploy" / "nginx.conf")
            .read_text()
            .replace("listen 8080", f"listen 127.0.0.1:{port}")
        )
        for default_port, replica in zip((":8501", ":8502"), replicas, strict=True):
            site_config = site_config.replace(default_port, f":{replica.port}")
        # Without max_fails=0, nginx skips a replica for ten seconds after a failure.
        site_config = re.sub(r"(server [\d.:]+);", r"\1 max_fails=0;", site_config)
        (tmp_path / "nginx.conf").write_text(NGINX_MAIN_CONFIG.format(site=site_config))
        command = [nginx, "-p", tmp_path, "-e", "error.log", "-c", "nginx.conf"]
        yield stack.enter_context(run_process(command, port)), replicas


def test_nginx_provides_sticky_sessions_compression_and_failover(cluster, open_page, tmp_path):
    load_balancer, replicas = cluster

    def count_requests_by_upstream():
        lines = (tmp_path / "access.log").read_text().splitlines()
        return Counter(line.split()[0] for line in lines)

    tab = open_page(f"{load_balancer.url}/your_data?table=upload")
    upload_file(tab, make_csv_file("x", 60_000)).wait_for_text("A random sample of 3,000 rows")
    assert tab.download_file("Numbers (CSV)").startswith(b"degree,train_rmse")
    assert "temporary file" not in (tmp_path / "error.log").read_text()
    (upstream,) = count_requests_by_upstream()  # The session is sticky.

    scripts_js = "performance.getEntriesByType('resource').filter(r => r.name.endsWith('.js'))"
    sizes = tab.page.evaluate(f"{scripts_js}.map(r => [r.encodedBodySize, r.decodedBodySize])")
    encoded_bytes, decoded_bytes = map(sum, zip(*sizes, strict=True))
    assert encoded_bytes < decoded_bytes / 2

    tab.open(f"{load_balancer.url}/double_descent?n_train=50&trials=2")
    tab.get_slider("Label noise").press("ArrowRight")
    tab.wait_for_query(noise=0.06)
    tab.click("Share").wait_for_text(f"{load_balancer.url}/double_descent?n_train=50")
    before = tab.metric_values
    stopped_replica = next(r for r in replicas if upstream.endswith(f":{r.port}"))
    stopped_replica.process.kill()
    tab.page.reload()
    assert tab.wait_for_text("Take it away").metric_values == before
    tab.click("Your data", "link").wait_for_text("Predicting").click("Upload your own", "radio")
    tab.wait_for_text("Your table")
    # The replica restarts, but the session must stay on the other one.
    with run_server(port=stopped_replica.port):
        upload_file(tab, make_csv_file("again")).wait_for_text("Predicting y from again")
        assert tab.download_file("Numbers (CSV)").startswith(b"degree,")
    tab.page.close()
