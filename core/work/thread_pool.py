"""A priority thread pool shared by all callers, with one thread per core."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Protocol

import joblib

from .tuning import prevent_heap_trimming

NICENESS = 5  # With a higher value, a thread could stay descheduled while it holds the GIL.


def count_usable_cores() -> int:
    """Return the number of cores, limited by the container's quota and `OVERFIT_LAB_CORES`."""
    core_limit = os.environ.get("OVERFIT_LAB_CORES", "").strip()
    if core_limit and not (core_limit.isdecimal() and int(core_limit)):
        raise ValueError(f"OVERFIT_LAB_CORES must be a whole number from 1, not {core_limit!r}.")
    return int(min(joblib.cpu_count(), int(core_limit or sys.maxsize)))


class Prioritised(Protocol):
    @property
    def priority(self) -> tuple[float, ...]: ...


class PriorityThreadPool[T: Prioritised]:
    """Call `run_task` on queued tasks, lowest `priority` value first.

    A task's priority may change while it is queued. `ThreadPoolExecutor` is unsuitable: it has no
    priorities, drains its queue at exit, and rejects work once the main thread has ended.
    """

    def __init__(self, run_task: Callable[[T], None], max_threads: int, low_priority: bool) -> None:
        self._run_task, self._max_threads, self._low_priority = run_task, max_threads, low_priority
        self._threads: list[threading.Thread] = []
        self._queue: list[T] = []
        self._condition = threading.Condition()
        self._closed = False

    def submit(self, tasks: list[T]) -> None:
        with self._condition:
            self._queue += tasks
            self._condition.notify_all()

    def start_threads(self) -> None:
        """Start any missing workers. Waiting callers poll this, so a dead worker is replaced."""
        with self._condition:
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            for _ in range(min(self._max_threads - len(self._threads), len(self._queue))):
                thread = threading.Thread(target=self._run_worker, name="overfit-lab", daemon=True)
                thread.start()
                self._threads.append(thread)

    def close(self) -> None:
        with self._condition:
            self._closed = True
            self._condition.notify_all()
        for thread in self._threads:
            thread.join()

    def _run_worker(self) -> None:
        # Only Linux has per-thread niceness. The thread's child processes inherit it.
        if self._low_priority and sys.platform == "linux":
            with suppress(OSError):
                os.nice(NICENESS)
        with prevent_heap_trimming():
            while task := self._take_next_task():
                self._run_task(task)
                del task  # The task may reference an uploaded table.

    def _take_next_task(self) -> T | None:
        with self._condition:
            self._condition.wait_for(lambda: self._queue or self._closed)
            if task := min(self._queue, key=attrgetter("priority"), default=None):
                self._queue.remove(task)
            return task
