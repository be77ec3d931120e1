"""Process-wide state: BLAS thread limits, and safe fork and exit during a computation."""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401  SciPy bundles a second BLAS, which must be loaded to be limited.
from threadpoolctl import LibController, ThreadpoolController

from .tuning import tune_for_serving


class ProcessState:
    def __init__(self) -> None:
        self.dedicated = False
        self.exiting = False
        libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._per_thread_libraries = list(filter(_has_per_thread_limit, libraries))
        self._per_process_libraries = [
            blas for blas in libraries if blas not in self._per_thread_libraries
        ]
        self._restore_stack = ExitStack()
        self._reset()

    @contextmanager
    def limit_blas_threads(self) -> Iterator[None]:
        """Limit BLAS to one thread, and delay any fork or exit, within a `with` block.

        BLAS threads would compete with the thread pool, and make rounding depend on their number.
        Do not wait for another thread inside the block.
        """
        thread = threading.current_thread()
        if thread in self._active_threads:
            yield
            return
        try:
            with self._entry_lock, self._condition:
                if self.exiting and thread.daemon:
                    raise SystemExit
                if not self._active_threads:
                    _limit_to_one_thread(self._per_process_libraries, self._restore_stack)
                self._active_threads.add(thread)
            with ExitStack() as thread_restore_stack:
                _limit_to_one_thread(self._per_thread_libraries, thread_restore_stack)
                yield
        finally:
            with self._condition:
                self._active_threads.discard(thread)
                if not self._active_threads:
                    self._restore_stack.close()
                    self._condition.notify_all()

    def dedicate(self) -> None:
        """Permanently tune the process for serving many sessions. Only the app calls this."""
        self.dedicated = True
        # Apple's Accelerate supports only this variable.
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
        with self.limit_blas_threads():
            self._restore_stack.pop_all()
        tune_for_serving()

    def _reset(self) -> None:
        self._active_threads: set[threading.Thread] = set()
        self._entry_lock = threading.Lock()
        self._condition = threading.Condition()

    def _pause(self) -> None:
        """Wait for running BLAS calls: an exit would free their memory, and a fork copy locks."""
        self._entry_lock.acquire()
        with self._condition:
            self._condition.wait_for(lambda: not self._active_threads)

    def _resume(self) -> None:
        self._entry_lock.release()

    def _handle_exit(self) -> None:
        self.exiting = True
        self._pause()
        self._resume()


def _has_per_thread_limit(blas: LibController) -> bool:
    return bool(blas.internal_api == "mkl" or getattr(blas, "threading_layer", "") == "openmp")


def _limit_to_one_thread(libraries: list[LibController], restore_stack: ExitStack) -> None:
    """Set each library to one thread. Closing `restore_stack` restores the previous counts."""
    for blas in libraries:
        restore_stack.callback(_set_thread_count, blas, blas.num_threads)
        _set_thread_count(blas, 1)


def _set_thread_count(blas: LibController, thread_count: int) -> None:
    # threadpoolctl 3.8 accepts changes only from OpenBLAS's controlling thread, and this function
    # runs on any thread.
    release_control = getattr(blas, "clear_controlling_thread", lambda force: None)
    release_control(force=True)
    blas.set_num_threads(thread_count)
    release_control(force=True)


PROCESS = ProcessState()
limit_blas_threads = PROCESS.limit_blas_threads
dedicate_process = PROCESS.dedicate

atexit.register(PROCESS._handle_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=PROCESS._pause, after_in_parent=PROCESS._resume, after_in_child=PROCESS._reset
    )
