"""Schedule and cache tasks. Identical requests share a task, and abandoned tasks are cancelled."""

import os
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..arrays import ArrayDict
from .cache import LRUCache
from .context import ExecutionContext, Progress, get_context
from .memory import MIB, reserve_memory
from .process import PROCESS, limit_blas_threads
from .thread_pool import PriorityThreadPool, count_usable_cores

MAX_CACHE_BYTES = 48 * MIB
HEAVY_TASK_BYTES = 50 * MIB  # Approximate memory of the largest fit or of a training process.
MAX_THREAD_COUNT = 8  # Per pool in a dedicated process, to bound its memory.

# Task and job durations are the estimates from cost.py.
PROGRESS_INTERVAL_SECONDS = 0.15
MIN_QUEUED_JOB_SECONDS = 0.02  # A shorter job runs in the calling thread.
# In a dedicated process, longer tasks use a separate pool, so that they never delay short ones.
HEAVY_TASK_SECONDS = 0.15
DEADLINE_FACTOR = 5  # Shorter jobs may overtake a job for this multiple of its estimated duration.


def compute_deadline(seconds: float) -> float:
    """Return the `time.monotonic` deadline of a job with an estimated cost of `seconds`."""
    return time.monotonic() + DEADLINE_FACTOR * seconds


@dataclass(eq=False)
class _Request:
    context: ExecutionContext
    deadline: float


@dataclass(eq=False)
class _Task:
    """One function call, usually one trial."""

    key: Hashable
    function: Callable[[], ArrayDict]
    cache: LRUCache
    is_heavy: bool
    future: Future[ArrayDict] = field(default_factory=Future)
    requests: list[_Request] = field(default_factory=list)
    priority: tuple[bool, int, float] = (False, 0, 0.0)

    def update_priority(self) -> None:
        """Order by foreground before background, then demand (if heavy), then deadline."""
        foreground_requests = [
            request for request in self.requests if not request.context.is_background
        ]
        demand = len(foreground_requests) + any(
            request.context.is_popular for request in foreground_requests
        )
        deadline = min(
            (request.deadline for request in foreground_requests or self.requests), default=0.0
        )
        self.priority = not foreground_requests, -demand * self.is_heavy, deadline


class Scheduler:
    def __init__(self, thread_count: int, cache_bytes: int) -> None:
        self.cache = LRUCache(cache_bytes)
        self._core_count = thread_count
        self._reset()

    def _reset(self) -> None:
        self.cache.reset()
        # Keyed by `is_heavy`.
        self._pools: dict[bool, PriorityThreadPool[_Task]] = {}
        self._pending_tasks: dict[Hashable, _Task] = {}
        self._lock = threading.Lock()

    def gather_results(
        self,
        function: Callable[..., ArrayDict],
        calls: Sequence[tuple[Hashable, ...]],
        seconds: float,
    ) -> ArrayDict:
        """Return `function(*call)` for each of `calls`, stacked into newly allocated arrays.

        `seconds` is the estimated single-core cost of all the calls together. Raises
        `OverLimitError` if the uncached calls exceed the context's `cpu_budget`.
        """
        context, seconds_per_call = get_context(), seconds / len(calls)
        cache = context.cache or self.cache
        request = _Request(context, context.heavy_deadline or compute_deadline(seconds))
        run_inline = PROCESS.exiting or seconds < MIN_QUEUED_JOB_SECONDS
        is_heavy = (
            PROCESS.dedicated
            and not run_inline
            and bool(seconds_per_call > HEAVY_TASK_SECONDS or context.heavy_deadline)
        )
        keys = [(id(cache), function, *call) for call in calls]
        with self._lock:
            cached_results = [cache.get(key) for key in keys]
            missing_calls = {
                key: call
                for key, call, cached in zip(keys, calls, cached_results, strict=True)
                if not cached
            }
            if context.cpu_budget:
                context.cpu_budget.spend(seconds_per_call * len(missing_calls))
            new_tasks = [
                _Task(key, partial(function, *call), cache, is_heavy)
                for key, call in missing_calls.items()
                if key not in self._pending_tasks
            ]
            self._pending_tasks.update((task.key, task) for task in new_tasks)
            awaited_tasks = [self._pending_tasks[key] for key in missing_calls]
            for task in awaited_tasks:
                task.requests.append(request)
                task.update_priority()
            if new_tasks and not run_inline:
                self._get_pool(is_heavy).submit(new_tasks)
        try:
            for task in new_tasks if run_inline else ():
                self._run_task(task)
            self._wait_for_tasks(awaited_tasks, context)
        finally:
            self._withdraw_request(awaited_tasks, request)
        computed_results = {task.key: task.future.result() for task in awaited_tasks}
        results = [
            cached or computed_results[key]
            for key, cached in zip(keys, cached_results, strict=True)
        ]
        return {name: np.stack([result[name] for result in results]) for name in results[0]}

    def is_busy(self) -> bool:
        """Return whether any foreground task that is not heavy is pending."""
        with self._lock:
            return any(
                not (task.is_heavy or task.priority[0]) for task in self._pending_tasks.values()
            )

    def clear_cache(self) -> None:
        """Remove every result from the shared cache."""
        self.cache.clear()

    @property
    def _thread_count(self) -> int:
        return min(self._core_count, MAX_THREAD_COUNT) if PROCESS.dedicated else self._core_count

    def _get_pool(self, is_heavy: bool) -> PriorityThreadPool[_Task]:
        if is_heavy not in self._pools:
            self._pools[is_heavy] = PriorityThreadPool(
                self._run_task, self._thread_count, low_priority=is_heavy
            )
        return self._pools[is_heavy]

    def _run_task(self, task: _Task) -> None:
        if not task.future.set_running_or_notify_cancel():
            return
        try:
            with (
                reserve_memory(HEAVY_TASK_BYTES) if task.is_heavy else nullcontext(),
                limit_blas_threads(),
            ):
                # Copy, because a view would keep its base array alive, uncounted by the cache.
                result = {name: array.copy() for name, array in task.function().items()}
            task.cache.put(task.key, result)
            resolve_future = partial(task.future.set_result, result)
        except BaseException as error:  # Pass it to the callers, and keep the worker alive.
            resolve_future = partial(task.future.set_exception, error)
        with self._lock:
            del self._pending_tasks[task.key]
        resolve_future()

    def _wait_for_tasks(self, tasks: list[_Task], context: ExecutionContext) -> None:
        futures = [task.future for task in tasks]
        if all(future.done() for future in futures):
            return
        with context.wait_context():
            while True:
                for pool in list(self._pools.values()):
                    pool.start_threads()
                if not (unfinished := wait(futures, PROGRESS_INTERVAL_SECONDS).not_done):
                    return
                if context.on_progress:
                    fraction_done = 1 - len(unfinished) / len(futures)
                    context.on_progress(Progress(fraction_done, self._count_jobs_ahead(tasks)))

    def _count_jobs_ahead(self, tasks: list[_Task]) -> int:
        """Count distinct higher priorities, since the tasks of one heavy job share a priority."""
        heavy_tasks = [task for task in tasks if task.is_heavy and not task.future.done()]
        if not heavy_tasks or any(task.future.running() for task in heavy_tasks):
            return 0
        with self._lock:
            priorities = {
                task.priority
                for task in self._pending_tasks.values()
                if task.is_heavy and task.requests
            }
        return sum(priority < heavy_tasks[0].priority for priority in priorities)

    def _withdraw_request(self, tasks: list[_Task], request: _Request) -> None:
        with self._lock:
            for task in tasks:
                task.requests.remove(request)
                task.update_priority()
                if not task.requests and task.future.cancel():
                    del self._pending_tasks[task.key]
            if PROCESS.dedicated or any(task.requests for task in self._pending_tasks.values()):
                return
            idle_pools, self._pools = self._pools, {}
        for pool in idle_pools.values():  # When used as a library, leave no idle threads.
            pool.close()


SCHEDULER = Scheduler(count_usable_cores(), MAX_CACHE_BYTES)
gather_results = SCHEDULER.gather_results
clear_cache = SCHEDULER.clear_cache

if hasattr(os, "register_at_fork"):  # A forked child inherits no worker threads.
    os.register_at_fork(after_in_child=SCHEDULER._reset)
