"""An earliest-deadline-first queue that lets one page run at a time.

The GIL lets only one thread run Python anyway. A hundred threads that contend for it use twice the
CPU time, and all finish late. A run releases its slot whenever it blocks.
"""

import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter

from core.work.scheduler import SCHEDULER

TIME_SLICE_SECONDS = 0.15  # After this time, the next run starts even if the slot isn't released.
IDLE_RETRY_SECONDS = 0.5  # The polling interval of work that waits for an idle server.
# Priorities: a ticket's deadline is its arrival time plus the delay for its type of work.
PROJECTOR_DELAY_SECONDS = -60.0
FIGURE_DELAY_SECONDS = 0.0
REQUESTED_FRAMES_DELAY_SECONDS = 0.3
REST_OF_PAGE_DELAY_SECONDS = 1.5
IDLE_DELAY_SECONDS = 3600.0


class _Ticket(threading.Event):
    def __init__(self, deadline: float) -> None:
        super().__init__()
        self.deadline = deadline


class _RunQueue:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._waiting: list[_Ticket] = []
        self._current: _Ticket | None = None
        self._slice_end_time = 0.0

    def wait(self, ticket: _Ticket) -> None:
        with self._lock:
            self._waiting.append(ticket)
        self.advance(None)
        # Any waiter can detect an expired time slice, so each polls less often in a long queue.
        while not ticket.wait(TIME_SLICE_SECONDS * max(1, len(self._waiting) / 5)):
            self.advance(None)

    def is_idle(self) -> bool:
        return self._current is None

    def advance(self, finished_ticket: _Ticket | None) -> None:
        with self._lock:
            if self._current in (None, finished_ticket) or time.monotonic() > self._slice_end_time:
                self._current = min(self._waiting, key=attrgetter("deadline"), default=None)
                self._slice_end_time = time.monotonic() + TIME_SLICE_SECONDS
                if self._current:
                    self._waiting.remove(self._current)
                    self._current.set()


class _Slot:
    """A slot is released with its last reference, which includes the end of its thread."""

    def __init__(self, deadline: float) -> None:
        self.ticket = _Ticket(deadline)
        # Unlike `__del__`, this never runs at interpreter exit, when module globals may be None.
        weakref.finalize(self, _queue.advance, self.ticket).atexit = False


_queue, _thread_state = _RunQueue(), threading.local()


def acquire_slot(delay_seconds: float | None = None) -> None:
    """Block until this thread has a new slot. If `delay_seconds` is None, keep its deadline."""
    if delay_seconds is not None:
        _thread_state.deadline = time.monotonic() + delay_seconds
    _thread_state.slot = _Slot(_thread_state.deadline)
    _queue.wait(_thread_state.slot.ticket)


def try_acquire_idle_slot() -> bool:
    """Acquire a slot if no run or short fit is active. Otherwise sleep, and return False."""
    _thread_state.slot = None
    if is_idle := _queue.is_idle() and not SCHEDULER.is_busy():
        acquire_slot(IDLE_DELAY_SECONDS)
    else:
        time.sleep(IDLE_RETRY_SECONDS)
    return is_idle


@contextmanager
def release_slot(delay_seconds: float | None = None) -> Iterator[None]:
    """Release this thread's slot for the block, and then call `acquire_slot(delay_seconds)`."""
    _thread_state.slot = None
    yield
    acquire_slot(delay_seconds)
