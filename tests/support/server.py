"""Start and stop servers on the loopback interface, for browser tests and benchmarks."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
STREAMLIT_COMMAND = [sys.executable, "-m", "streamlit", "run"]
LAUNCHER_COMMAND = [sys.executable, str(ROOT / "launcher.py")]
APP_COMMAND = [*STREAMLIT_COMMAND, str(ROOT / "streamlit_app.py")]


@dataclass
class Server:
    port: int
    process: subprocess.Popen

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"{condition} is still false after {timeout_seconds} s"
        time.sleep(0.01)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def run_process(command, port, **popen_options):
    """Start `command`, yield a `Server` once `port` accepts connections, and terminate it."""
    process = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL, **popen_options})
    try:
        for _ in range(1200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, f"{command} exited before listening on port {port}"
            time.sleep(0.05)
        yield Server(port, process)
    finally:
        process.terminate()
        process.wait(30)


def run_server(*options, command=APP_COMMAND, port=None, **popen_options):
    """Return a context manager that runs `command` with additional Streamlit `options`."""
    port = port or find_free_port()
    headless_options = ["--server.headless=true", "--browser.gatherUsageStats=false"]
    address_options = ["--server.address=127.0.0.1", f"--server.port={port}"]
    return run_process(
        [*command, *address_options, *headless_options, *options], port, **popen_options
    )


def get_memory_bytes(process):
    """Return the resident memory of `process` and its children, or 0 if one has just exited."""
    with suppress(psutil.NoSuchProcess):
        # Between fork and exec, a child reports its parent's memory.
        children = [child for child in process.children() if child.cmdline() != process.cmdline()]
        return sum(member.memory_info().rss for member in [process, *children])
    return 0
