"""Run a function in a child process, with resource limits and crash isolation.

The child loads the function's file as a standalone script, so that file must not import from this
project.
"""

import inspect
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import psutil

MAX_ATTEMPTS = 3
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"], "1"
)
# A child can allocate about 10 MB in one memory poll interval.
MEMORY_POLL_SECONDS, CPU_POLL_SECONDS = 0.005, 0.5
CHILD_PROGRAM = """
import inspect, os, pickle, runpy, sys
if os.name == "posix":  # A core dump would write an upload to disk.
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
# In a Windows virtual environment, Popen.pid is that of a launcher, not of the interpreter.
sys.stdout.buffer.write(pickle.dumps(os.getpid()))
sys.stdout.buffer.flush()
file, name, arguments = pickle.load(sys.stdin.buffer)
result = runpy.run_path(file)[name](*arguments)
for item in result if inspect.isgenerator(result) else [result]:
    sys.stdout.buffer.write(pickle.dumps(item))
"""


def stream_from_child(
    function: Callable[..., object],
    *arguments: object,
    max_memory_bytes: int | None = None,
    max_cpu_seconds: float = 120,
) -> Generator[Any]:
    """Yield what `function` yields or returns, and raise `CalledProcessError` if it fails.

    The child is killed if its resident memory exceeds `max_memory_bytes`, or its CPU time exceeds
    `max_cpu_seconds`. Unlike wall-clock time, CPU time doesn't depend on the server's load.
    """
    call, finished = (inspect.getfile(function), function.__name__, arguments), threading.Event()
    with subprocess.Popen(
        [sys.executable, "-P", "-c", CHILD_PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A traceback could write an upload to the log.
        env=os.environ | SINGLE_THREAD_ENVIRONMENT,
    ) as child:
        assert child.stdin and child.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError):  # Ended or truncated output.
                with suppress(BrokenPipeError), child.stdin:
                    limits = pickle.load(child.stdout), max_memory_bytes, max_cpu_seconds, finished
                    threading.Thread(target=_enforce_limits, args=limits, daemon=True).start()
                    pickle.dump(call, child.stdin)
                while True:
                    yield pickle.load(child.stdout)
            exit_status = child.wait()
        finally:
            finished.set()
            child.kill()
    if exit_status:
        raise subprocess.CalledProcessError(exit_status, function.__name__)


def _enforce_limits(
    pid: int, max_memory_bytes: int | None, max_cpu_seconds: float, finished: threading.Event
) -> None:
    """Poll process `pid` until `finished` is set, and kill it if it exceeds either limit."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while not finished.wait(MEMORY_POLL_SECONDS if max_memory_bytes else CPU_POLL_SECONDS):
            cpu_times = process.cpu_times()
            if cpu_times.user + cpu_times.system > max_cpu_seconds or (
                max_memory_bytes and process.memory_info().rss > max_memory_bytes
            ):
                process.kill()
                return


def call_in_child[T](function: Callable[..., T], *arguments: object) -> T:
    """Return `function(*arguments)`. A child that fails, for example out of memory, is retried."""
    for _ in range(MAX_ATTEMPTS - 1):
        with suppress(subprocess.CalledProcessError):
            return _call_once(function, arguments)
    return _call_once(function, arguments)


def _call_once[T](function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    results: list[T] = list(stream_from_child(function, *arguments))
    return results[0]
