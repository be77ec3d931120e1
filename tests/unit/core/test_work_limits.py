"""The limits of `core.work`: cache size, CPU budget, memory, thread count and process exit."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from core.work import scheduler as scheduler_module
from core.work.cache import ENTRY_OVERHEAD_BYTES, LRUCache
from core.work.context import CpuBudget, OverLimitError, override_context
from core.work.memory import MemorySemaphore
from core.work.process import PROCESS, ProcessState
from core.work.scheduler import HEAVY_TASK_BYTES, MAX_CACHE_BYTES, SCHEDULER, Scheduler
from core.work.thread_pool import PriorityThreadPool, count_usable_cores
from tests.support.server import wait_until


def get_thread_id(_index=0):
    return {"id": np.array(threading.get_ident())}


def start_thread(target):
    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    return thread


def test_oversized_cache_entry_evicts_nothing():
    cache = LRUCache(10_000)
    cache.put("small", {"value": b"x"})
    cache.put("large", {"value": bytes(10_000)})
    assert cache.get("small") and not cache.get("large")


def test_cache_counts_each_key_once_with_its_overhead():
    cache = LRUCache(10_000)
    for _ in range(2):
        cache.put("key", {"value": b"x"})
    assert cache.size_bytes == ENTRY_OVERHEAD_BYTES + 1


def test_shared_cache_is_bounded():
    assert SCHEDULER.cache.max_size_bytes == MAX_CACHE_BYTES


def test_private_cache_replaces_the_shared_cache():
    scheduler, private_cache = Scheduler(1, 10**6), LRUCache(10**6)
    with override_context(cache=private_cache):
        scheduler.gather_results(get_thread_id, [()], 0.0)
    assert scheduler.cache.size_bytes == 0 < private_cache.size_bytes


def test_cached_result_does_not_retain_its_base_array():
    scheduler = Scheduler(1, 10**6)
    scheduler.gather_results(lambda: {"value": np.zeros(1000)[:1]}, [()], 0.0)
    (entry,) = scheduler.cache._entries.values()
    assert entry["value"].base is None


def test_cpu_budget_is_charged_only_for_uncached_calls():
    scheduler = Scheduler(1, 10**6)
    with override_context(cpu_budget=CpuBudget(0.015)):
        for _ in range(2):
            scheduler.gather_results(get_thread_id, [(1,)], 0.01)
        with pytest.raises(OverLimitError):
            scheduler.gather_results(get_thread_id, [(2,)], 0.01)
    with override_context(cpu_budget=CpuBudget(-1)):
        scheduler.gather_results(get_thread_id, [(1,)], 0.01)


def test_job_over_the_memory_capacity_runs_and_releases_its_reservation():
    semaphore = MemorySemaphore(10)

    def reserve_twice():
        for _ in range(2):
            with semaphore.reserve(11):
                pass

    thread = start_thread(reserve_twice)
    thread.join(10)
    assert not thread.is_alive()


def test_memory_is_granted_in_arrival_order():
    semaphore, started = MemorySemaphore(10), []

    def reserve(size_bytes):
        with semaphore.reserve(size_bytes):
            started.append(size_bytes)

    with ThreadPoolExecutor(2) as executor, semaphore.reserve(5):
        executor.submit(reserve, 10)
        wait_until(lambda: semaphore._queue or started)
        executor.submit(reserve, 1)
        wait_until(lambda: len(semaphore._queue) == 2 or started)
        assert not started
    assert started == [10, 1]


@pytest.mark.usefixtures("dedicated_process")
@pytest.mark.parametrize(("seconds", "expected"), [(0.1, []), (1.0, [HEAVY_TASK_BYTES])])
def test_only_heavy_tasks_reserve_memory(seconds, expected, monkeypatch):
    reservations = []
    monkeypatch.setattr(
        scheduler_module, "reserve_memory", lambda size: nullcontext(reservations.append(size))
    )
    Scheduler(1, 0).gather_results(get_thread_id, [()], seconds)
    assert reservations == expected


@pytest.mark.parametrize(("dedicated", "expected"), [(False, 12), (True, 8)])
def test_thread_count_is_capped_only_in_a_dedicated_process(dedicated, expected, monkeypatch):
    monkeypatch.setattr(PROCESS, "dedicated", dedicated)
    assert Scheduler(12, 0)._thread_count == expected


def test_pool_starts_at_most_max_threads():
    release = threading.Event()
    pool = PriorityThreadPool(lambda _: release.wait(20), 2, low_priority=False)
    pool.submit([SimpleNamespace(priority=n) for n in range(5)])
    pool.start_threads()
    thread_count = len(pool._threads)
    release.set()
    pool.close()
    assert thread_count == 2


def test_library_call_leaves_no_worker_threads():
    (worker_id,) = Scheduler(1, 0).gather_results(get_thread_id, [()], 1.0)["id"]
    assert worker_id not in {thread.ident for thread in threading.enumerate()}


@pytest.mark.parametrize(("seconds", "exiting"), [(0.001, False), (1.0, True)])
def test_tiny_jobs_and_jobs_during_exit_run_inline(seconds, exiting, monkeypatch):
    process = SimpleNamespace(dedicated=False, exiting=exiting)
    monkeypatch.setattr(scheduler_module, "PROCESS", process)
    results = Scheduler(1, 0).gather_results(get_thread_id, [()], seconds)
    assert results["id"] == threading.get_ident()


@pytest.mark.parametrize(("value", "expected"), [("", 4), (" 2 ", 2), ("9", 4)])
def test_core_count_is_limited_by_the_environment(value, expected, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    monkeypatch.setenv("OVERFIT_LAB_CORES", value)
    assert count_usable_cores() == expected


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "many"])
def test_invalid_core_count_is_rejected(value, monkeypatch):
    monkeypatch.setenv("OVERFIT_LAB_CORES", value)
    with pytest.raises(ValueError, match="OVERFIT_LAB_CORES"):
        count_usable_cores()


def make_process(blas_libraries=()):
    process = ProcessState()
    process._per_process_libraries, process._per_thread_libraries = list(blas_libraries), []
    return process


def test_process_wide_blas_limit_is_restored_by_the_outermost_block():
    blas = SimpleNamespace(num_threads=4)
    blas.set_num_threads = lambda count: setattr(blas, "num_threads", count)
    process = make_process([blas])
    with process.limit_blas_threads():
        with process.limit_blas_threads():
            pass
        assert blas.num_threads == 1
    assert blas.num_threads == 4


def test_exit_waits_for_running_blas_calls_and_stops_later_daemon_threads():
    process, outcomes = make_process(), []

    def compute():
        try:
            with process.limit_blas_threads():
                outcomes.append("computed")
        except SystemExit:
            outcomes.append("stopped")

    with process.limit_blas_threads():
        exit_thread = start_thread(process._handle_exit)
        wait_until(lambda: process.exiting)
        exit_thread.join(0.1)
        assert exit_thread.is_alive()
    start_thread(compute).join(20)
    assert outcomes == ["stopped"]
