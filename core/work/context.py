"""The execution context: per-caller options for scheduling, caching and progress reports."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict, Unpack

from .cache import LRUCache


class Progress(NamedTuple):
    fraction_done: float  # From 0 to 1.
    jobs_ahead: int  # Number of other callers' heavy jobs with a higher priority.


class OverLimitError(RuntimeError):
    """The estimated CPU time of the requested work exceeds the remaining `CpuBudget`."""


@dataclass
class CpuBudget:
    """The estimated CPU seconds that a caller may still request. Cached results cost nothing."""

    remaining_seconds: float

    def spend(self, seconds: float) -> None:
        """Deduct `seconds`, or raise `OverLimitError` if they exceed `remaining_seconds`."""
        if seconds > max(self.remaining_seconds, 0):
            raise OverLimitError(
                f"The work needs an estimated {seconds:.3g} CPU seconds, "
                f"but remaining_seconds is {self.remaining_seconds:.3g}."
            )
        self.remaining_seconds -= seconds


@dataclass(frozen=True)
class ExecutionContext:
    # Called periodically while waiting for results. If it raises, the request is withdrawn.
    on_progress: Callable[[Progress], None] | None = None
    # Context manager entered around every blocking wait.
    wait_context: Callable[[], AbstractContextManager[None]] = nullcontext
    # Private cache, used instead of the shared one.
    cache: LRUCache | None = None
    cpu_budget: CpuBudget | None = None
    # Background tasks run after all foreground tasks.
    is_background: bool = False
    # Deadline shared by all calls of one heavy job, so that it finishes before later jobs start.
    heavy_deadline: float | None = None
    # Other callers will probably request the same results, so their demand is increased by one.
    is_popular: bool = False


class ContextFields(TypedDict, total=False):
    """The fields of `ExecutionContext`, as keyword arguments."""

    on_progress: Callable[[Progress], None] | None
    wait_context: Callable[[], AbstractContextManager[None]]
    cache: LRUCache | None
    cpu_budget: CpuBudget | None
    is_background: bool
    heavy_deadline: float | None
    is_popular: bool


_current_context: ContextVar[ExecutionContext] = ContextVar("execution_context")


def get_context() -> ExecutionContext:
    return _current_context.get(ExecutionContext())


def set_context(**fields: Unpack[ContextFields]) -> None:
    """Set the `ExecutionContext` for the rest of this thread. Each page run calls this."""
    _current_context.set(ExecutionContext(**fields))


@contextmanager
def override_context(**overrides: Unpack[ContextFields]) -> Iterator[None]:
    """Replace fields of the current `ExecutionContext` for the duration of a `with` block."""
    token = _current_context.set(replace(get_context(), **overrides))
    try:
        yield
    finally:
        _current_context.reset(token)
