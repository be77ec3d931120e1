"""Upload a file to Your data and save the page's text: `python -m <this> UPLOAD RESULT`.

This process stands in for the server in a memory test, so it must not import pytest or Hypothesis.
"""

import sys
from pathlib import Path

from core.work.scheduler import MAX_THREAD_COUNT, SCHEDULER

from .app_driver import AppDriver

TIMEOUT_SECONDS = 300


def upload_and_save_text(upload_path, result_path):
    # Use the maximum concurrency, as on a large machine.
    type(SCHEDULER)._thread_count = MAX_THREAD_COUNT
    AppDriver("your_data")
    page = AppDriver("your_data", table="upload")
    page.app.default_timeout = TIMEOUT_SECONDS
    result_path.write_text(page.upload(upload_path.read_bytes()).text, "utf-8")


if __name__ == "__main__":
    upload_and_save_text(*map(Path, sys.argv[1:]))
