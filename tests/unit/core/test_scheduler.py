"""The result cache and the shared thread pools, in a dedicated process."""

import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import core
from core.experiments import descent, trials
from core.solvers.factorisations import compute_qr
from core.work import memory
from core.work.context import override_context
from core.work.memory import reserve_memory
from core.work.process import ProcessState
from core.work.scheduler import Scheduler, compute_deadline
from tests.support.server import wait_until

SMALL_SIZES = {"n_train": 30, "max_width": 90, "n_test": 200, "trials": 4}

pytestmark = pytest.mark.usefixtures("dedicated_process")


@pytest.fixture(autouse=True)
def short_progress_interval(monkeypatch):
    monkeypatch.setattr("core.work.scheduler.PROGRESS_INTERVAL_SECONDS", 0.02)


def make_timeout_callback(timeout_seconds=20):
    """Return an `on_progress` callback that fails the test if a wait would otherwise never end."""
    deadline = time.monotonic() + timeout_seconds

    def check_deadline(_progress):
        assert time.monotonic() < deadline, f"No result within {timeout_seconds} seconds."

    return check_deadline


def test_concurrent_identical_requests_compute_once():
    scheduler, calls, all_waiting = Scheduler(2, 10**6), [], threading.Event()
    waiting, check_deadline = set(), make_timeout_callback()

    def run_task(number):
        calls.append(number)
        all_waiting.wait(20)
        return {"value": np.array(number)}

    def record_waiter(progress):
        check_deadline(progress)
        waiting.add(threading.get_ident())
        if len(waiting) == 8:
            all_waiting.set()

    def request_results(_):
        with override_context(on_progress=record_waiter):
            return scheduler.gather_results(run_task, [(1,), (2,), (3,)], 1.0)["value"].tolist()

    with ThreadPoolExecutor(8) as executor:
        assert list(executor.map(request_results, range(8))) == [[1, 2, 3]] * 8
    assert sorted(calls) == [1, 2, 3]


def test_abandoned_tasks_are_cancelled_and_short_jobs_run_first():
    scheduler, calls, release = Scheduler(1, 10**6), [], threading.Event()

    def run_task(number):
        calls.append(number)
        release.wait(20)
        return {"value": np.array(number)}

    def cancel(_progress):
        if calls:
            raise InterruptedError

    with override_context(on_progress=cancel), pytest.raises(InterruptedError):
        scheduler.gather_results(run_task, [(n,) for n in range(10)], 1.0)
    assert len(scheduler._pending_tasks) == 1  # Only the running task remains.

    def run_short_job():
        with override_context(on_progress=lambda _: release.set()):
            scheduler.gather_results(run_task, [("short",)], 0.02)

    caller_thread = threading.Timer(0, run_short_job)
    with override_context(on_progress=lambda _: caller_thread.ident or caller_thread.start()):
        scheduler.gather_results(run_task, [("long",)], 0.14)
    assert calls == [0, "short", "long"]


def test_exception_propagates_and_is_not_cached():
    scheduler, divisors = Scheduler(1, 10**6), [1, 0]

    def run_task():
        return {"value": np.array(1 / divisors.pop())}

    with pytest.raises(ZeroDivisionError):
        scheduler.gather_results(run_task, [()], 1.0)
    assert scheduler.gather_results(run_task, [()], 1.0)["value"].tolist() == [1]


def test_cache_evicts_least_recently_used_entries():
    scheduler, calls = Scheduler(1, 30_000), []

    def run_task(number):
        calls.append(number)
        return {"value": np.zeros(1000)}

    for number in [1, 2, 3, 1, 4, 1, 2]:
        scheduler.gather_results(run_task, [(number,)], 0.0)
        assert scheduler.cache.size_bytes <= 30_000
    assert calls == [1, 2, 3, 4, 2]


def test_mutating_a_result_does_not_corrupt_the_cache():
    settings = core.DescentSettings(**SMALL_SIZES)
    expected = core.double_descent(settings).copy()
    for array in core.descent_curves(settings).scores.values():
        array[...] = 0
    core.polynomial(core.PolynomialSettings()).weights[:] = 0
    core.prediction_slice(settings, 5).x[:] = 0
    assert core.prediction_slice(settings, 5).x.any()
    pd.testing.assert_frame_equal(core.double_descent(settings), expected)
    assert core.polynomial(core.PolynomialSettings()).weights.all()


def test_changing_noise_needs_no_refit(monkeypatch):
    quiet = core.double_descent(core.DescentSettings(**SMALL_SIZES))
    monkeypatch.setattr(descent, "fit_least_squares_path", None)
    noisy = core.double_descent(core.DescentSettings(**SMALL_SIZES, noise=0.9))
    assert noisy.test_mse.median() > quiet.test_mse.median()


def test_results_are_independent_of_cache_and_thread_count(monkeypatch):
    settings = core.DescentSettings(trials=3)
    core.double_descent(core.DescentSettings(seed=101, noise=0.7, trials=1))
    expected = core.double_descent(settings)
    for threads in (1, 3):
        monkeypatch.setattr(trials, "gather_results", Scheduler(threads, 0).gather_results)
        pd.testing.assert_frame_equal(core.double_descent(settings), expected, check_exact=True)


def make_blocked_scheduler(task_count, seconds):
    """Return a one-thread scheduler, an event that unblocks its job, and that job's caller."""
    scheduler, waiting, release = Scheduler(1, 10**6), threading.Event(), threading.Event()

    def run_task(number):
        release.wait(20)
        return {"value": np.array(number)}

    def request_results():
        with override_context(on_progress=lambda _: waiting.set()):
            scheduler.gather_results(run_task, [(n,) for n in range(task_count)], seconds)

    caller_thread = threading.Thread(target=request_results)
    caller_thread.start()
    waiting.wait(20)
    return scheduler, release, caller_thread


def test_short_job_does_not_wait_for_a_heavy_job():
    scheduler, release, caller_thread = make_blocked_scheduler(4, 10.0)
    assert scheduler.gather_results(lambda: {"value": np.array(7)}, [()], 0.1)["value"] == 7
    assert caller_thread.is_alive() and len(scheduler._pending_tasks) == 4
    release.set()


def test_heavy_jobs_run_by_demand_and_then_by_deadline():
    scheduler, release, blocker = make_blocked_scheduler(1, 10.0)
    order, queue_positions = [], {}

    def run_task(name, _trial):
        order.append(name)
        return {"value": np.array(0)}

    def request_results(caller_index, job, **context_fields):
        def record_position(progress):
            queue_positions[caller_index] = progress.jobs_ahead

        with override_context(
            on_progress=record_position, heavy_deadline=compute_deadline(3), **context_fields
        ):
            for count in (1, 2):  # A draft with one trial, then the full job.
                scheduler.gather_results(run_task, [(job, trial) for trial in range(count)], count)

    with ThreadPoolExecutor(6) as executor:
        for caller_index, job in enumerate(
            ["first", "second", "default", "shared", "shared", "shared"]
        ):
            executor.submit(request_results, caller_index, job, is_popular=job == "default")
            wait_until(lambda caller_index=caller_index: caller_index in queue_positions)
        wait_until(
            lambda: (
                queue_positions[1] - queue_positions[0] == 1
                and queue_positions[0] - queue_positions[3] >= 2
            )
        )
        release.set()
    blocker.join()
    assert list(dict.fromkeys(order)) == ["shared", "default", "first", "second"]


def test_pool_survives_a_dead_thread_and_a_denied_nice_call(monkeypatch):
    pending_exceptions = [SystemExit]

    def fail_nice(_):
        raise pending_exceptions.pop() if pending_exceptions else PermissionError

    monkeypatch.setattr("os.nice", fail_nice, raising=False)
    monkeypatch.setattr(threading, "excepthook", lambda _: None)
    with override_context(on_progress=make_timeout_callback()):
        results = Scheduler(1, 0).gather_results(lambda: {"value": np.array(7)}, [()], 5.0)
    assert results["value"] == 7


def test_small_jobs_bypass_the_large_job_memory_queue():
    started = []

    def run_job(size):
        with reserve_memory(size):
            started.append(size)

    with (
        ThreadPoolExecutor() as executor,
        reserve_memory(memory.LARGE_JOB_CAPACITY_BYTES - memory.SMALL_JOB_CAPACITY_BYTES),
    ):
        executor.submit(run_job, memory.SMALL_JOB_CAPACITY_BYTES + 1)
        wait_until(lambda: memory._large_job_semaphore._queue)
        executor.submit(run_job, memory.SMALL_JOB_CAPACITY_BYTES).result(20)
        assert started == [memory.SMALL_JOB_CAPACITY_BYTES]
    assert started == [memory.SMALL_JOB_CAPACITY_BYTES, memory.SMALL_JOB_CAPACITY_BYTES + 1]


def test_qr_releases_the_gil():
    matrix, frame_counts = np.random.default_rng(0).random((1500, 450)), Counter()
    interval, worker = sys.getswitchinterval(), threading.Thread(target=compute_qr, args=(matrix,))
    sys.setswitchinterval(1000)  # This thread now runs only when the worker releases the GIL.
    try:
        worker.start()
        while frame := sys._current_frames().get(worker.ident):
            frame_counts[frame.f_code.co_name] += 1
            time.sleep(0)
    finally:
        sys.setswitchinterval(interval)
    assert frame_counts["_compute_householder_qr"] and frame_counts["compute_qr"]


def test_background_jobs_run_last():
    scheduler, release, caller_thread = make_blocked_scheduler(1, 0.1)
    order, queued = [], threading.Event()

    def run_task(name):
        order.append(name)
        return {"value": np.array(0)}

    def run_background_job():
        with override_context(is_background=True, on_progress=lambda _: queued.set()):
            scheduler.gather_results(run_task, [("background",)], 0.02)

    background_thread = threading.Thread(target=run_background_job)
    background_thread.start()
    queued.wait(20)
    with override_context(on_progress=lambda _: release.set()):
        scheduler.gather_results(run_task, [("foreground",)], 0.1)
    background_thread.join()
    caller_thread.join()
    assert order == ["foreground", "background"]


def test_per_thread_blas_limit_is_applied_in_each_thread():
    class Mkl(threading.local):
        num_threads = 4

        def set_num_threads(self, count):
            self.num_threads = count

    def get_thread_limit():
        with process.limit_blas_threads():
            return blas.num_threads

    process, blas = ProcessState(), Mkl()
    process._per_thread_libraries = [blas]
    with process.limit_blas_threads(), ThreadPoolExecutor() as executor:
        assert executor.submit(get_thread_limit).result() == blas.num_threads == 1
    assert blas.num_threads == 4
