"""Test that a large upload is displayed or rejected within the server's memory limit.

Each file is uploaded to the page in a separate process. `--every-large-file` runs every case.
"""

import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.support import upload_process
from tests.support.large_files import LARGE_FILES
from tests.support.server import ROOT, get_memory_bytes

pytestmark = pytest.mark.slow

MAX_MEMORY_BYTES = 600 * 2**20
DEFAULT_CASES = [
    "the largest workbook",
    "a stray cell",
    "a shorter text repeated",
    "one line",
    "the most cells",
]


def pytest_generate_tests(metafunc):
    metafunc.parametrize(
        "name", LARGE_FILES if metafunc.config.getoption("--every-large-file") else DEFAULT_CASES
    )


def test_large_upload_stays_within_the_memory_limit(name, tmp_path):
    make_content, expected = LARGE_FILES[name]
    content, upload_path, result_path = make_content(), tmp_path / "upload", tmp_path / "result"
    upload_path.write_bytes(content.encode() if isinstance(content, str) else content)
    server = psutil.Popen(
        [sys.executable, "-m", upload_process.__name__, upload_path, result_path], cwd=ROOT
    )
    peak_bytes, deadline = 0, time.monotonic() + upload_process.TIMEOUT_SECONDS
    while server.poll() is None and peak_bytes < MAX_MEMORY_BYTES and time.monotonic() < deadline:
        peak_bytes = max(peak_bytes, get_memory_bytes(server))
        time.sleep(0.02)
    with suppress(psutil.NoSuchProcess):
        server.kill()
    assert peak_bytes < MAX_MEMORY_BYTES
    assert server.wait() == 0
    assert expected in result_path.read_text("utf-8")
