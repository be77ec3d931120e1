"""Tune the memory allocators and the garbage collector.

The only other such setting is `postScriptGC` in .streamlit/config.toml, which Streamlit reads.
"""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

M_ARENA_MAX = -8  # glibc's `mallopt` parameter number.


def tune_for_serving() -> None:
    """Permanently tune the process. The app calls this after all its imports."""
    if platform.libc_ver()[0] == "glibc":
        # The default of eight arenas per core retains freed memory: 70 MB more for a class.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, os.process_cpu_count() or 1)
    # Freeing a block this large raises glibc's mmap threshold, so smaller blocks are reused.
    # Otherwise each trial's matrices are unmapped, and page faults take 10% of the time.
    np.empty(12 * 2**20, np.uint8)
    # Arrow's default allocator keeps a heap per thread, and every page run has a new thread. That
    # costs 130 MB more for 100 sessions.
    pa.set_memory_pool(pa.system_memory_pool())
    gc.set_threshold(500)  # Each Streamlit run leaves reference cycles that hold its messages.
    gc.freeze()  # Exclude imported objects from full collections.


@contextmanager
def prevent_heap_trimming() -> Iterator[None]:
    """Stop glibc from trimming the top of this thread's heap after every trial.

    The resulting page faults would add a third to the run time. Holding one block above a freed
    region prevents the trimming.
    """
    _block = [np.empty(100_000, np.uint8) for _ in range(160)][-1]
    yield


def release_memory(collect_garbage: bool = False) -> None:
    """Return freed memory to the OS. `collect_garbage` first collects reference cycles."""
    if collect_garbage:
        gc.collect()
    pa.default_memory_pool().release_unused()
