"""Terminating `run.py` terminates its child processes. These tests install nothing."""

import sys

import psutil
import pytest

from tests.support.server import ROOT, find_free_port, run_process, run_server

RUN_COMMAND = [
    sys.executable,
    "-c",
    "import run, sys; run.install_dependencies = print; run.PYTHON = sys.executable; "
    "run.main(sys.argv[1:])",
]
SERVER_TEST_SOURCE = """
import sys, time
from tests.support.server import run_process

def test():
    command = [sys.executable, "-m", "http.server", "--bind=127.0.0.1", "{port}"]
    with run_process(command, {port}, cwd={directory!r}):
        time.sleep(100)
"""


def terminate_and_list_survivors(server):
    children = psutil.Process(server.process.pid).children(recursive=True)
    assert children
    server.process.terminate()
    server.process.wait(30)
    _, alive = psutil.wait_procs(children, 5)
    for process in alive:
        process.kill()
    return alive


@pytest.mark.slow
def test_sigterm_stops_the_app():
    with run_server(command=RUN_COMMAND, cwd=ROOT) as server:
        assert not terminate_and_list_survivors(server)


@pytest.mark.skipif(sys.platform == "win32", reason="terminate() allows no cleanup on Windows")
@pytest.mark.slow
def test_sigterm_lets_tests_stop_their_servers(tmp_path):
    port, test = find_free_port(), tmp_path / "test_waiting.py"
    test.write_text(SERVER_TEST_SOURCE.format(port=port, directory=str(tmp_path)))
    with run_process([*RUN_COMMAND, "test", str(test)], port, cwd=ROOT) as server:
        assert not terminate_and_list_survivors(server)
        assert server.process.returncode != 0
