"""Limit the total memory of heavy jobs: large fits, training, image exports and upload parsing."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from .context import get_context

MIB = 2**20
LARGE_JOB_CAPACITY_BYTES = 200 * MIB  # A job that needs more than this runs alone.
# Separate capacity for small jobs, so that they never wait for large ones.
SMALL_JOB_CAPACITY_BYTES = 32 * MIB


class MemorySemaphore:
    """A first-in, first-out semaphore that counts bytes."""

    def __init__(self, capacity_bytes: int) -> None:
        self._free_bytes = self._capacity_bytes = capacity_bytes
        self._queue: deque[object] = deque()
        self._condition = threading.Condition()

    @contextmanager
    def reserve(self, size_bytes: int) -> Iterator[None]:
        """Block until `size_bytes` are free, and hold them for the `with` block."""
        size_bytes, ticket = min(size_bytes, self._capacity_bytes), object()
        with get_context().wait_context(), self._condition:
            self._queue.append(ticket)
            self._condition.wait_for(
                lambda: self._queue[0] is ticket and size_bytes <= self._free_bytes
            )
            self._queue.popleft()
            self._free_bytes -= size_bytes
            self._condition.notify_all()
        try:
            yield
        finally:
            with self._condition:
                self._free_bytes += size_bytes
                self._condition.notify_all()


_large_job_semaphore = MemorySemaphore(LARGE_JOB_CAPACITY_BYTES)
_small_job_semaphore = MemorySemaphore(SMALL_JOB_CAPACITY_BYTES)


def reserve_memory(size_bytes: int) -> AbstractContextManager[None]:
    """Reserve `size_bytes` from the small-job or the large-job semaphore."""
    return (
        _small_job_semaphore if size_bytes <= SMALL_JOB_CAPACITY_BYTES else _large_job_semaphore
    ).reserve(size_bytes)
