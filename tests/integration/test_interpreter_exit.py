"""The process exits without printing errors from finalisers."""

import subprocess
import sys

from tests.support.server import ROOT

# The reference from `os` keeps the module alive until shutdown sets its globals to None.
SCRIPT = """
import os
from app.ui.runtime import run_queue

os.retained_module = run_queue
run_queue.acquire_slot(0)
"""


def test_exit_prints_nothing_while_a_run_queue_slot_is_held():
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=ROOT, capture_output=True, text=True, timeout=120
    )
    assert (process.returncode, process.stderr) == (0, "")
