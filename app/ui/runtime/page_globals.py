"""Free a page script's globals as soon as its run ends.

The globals hold the results, and form a reference cycle with any function or annotation in the
script. Waiting for the garbage collector would add 200 MiB with a class of students.
"""

import inspect
import threading
import weakref

_thread_state = threading.local()


class _Lifetime:
    """A sentinel that is finalised when its thread ends or starts another run."""


def clear_after_this_run() -> None:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") != "__main__":
        frame = frame.f_back
    _thread_state.lifetime = _Lifetime()
    if frame:
        weakref.finalize(_thread_state.lifetime, frame.f_globals.clear)
