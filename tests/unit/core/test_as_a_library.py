"""Importing `core` has no side effects on the host program. Each test runs in a subprocess."""

import os
import platform
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.support.server import ROOT

PRELUDE = """
import faulthandler, multiprocessing, os, signal, threading, time
import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits
faulthandler.dump_traceback_later(60, exit=True)
{setup}
import core
from core.work.scheduler import gather_results

def get_blas_thread_counts():
    return {{info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}}

def fit(seed=0, **sizes):
    settings = core.DescentSettings(**{{"seed": seed, "trials": 4, **sizes}})
    return core.double_descent(settings).test_mse.sum()

threadpool_limits(3, "blas")
"""
pytestmark = pytest.mark.slow
requires_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
requires_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has per-thread priorities"
)


def run_program(program, setup=""):
    """Run `program` and return its stdout. It must exit with 0 and write nothing to stderr."""
    code = PRELUDE.format(setup=setup) + dedent(program)
    completed = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, timeout=90
    )
    assert (completed.returncode, completed.stderr) == (0, ""), completed.stderr
    return completed.stdout.strip()


@requires_fork
def test_forked_workers_fit_and_return_results():
    run_program("""
        settings = [core.DescentSettings(seed=seed, trials=4) for seed in (0, 10)]
        expected = fit()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            results = pool.map_async(core.descent_curves, settings).get(20)
        assert results[0].test.trials.ravel().sum() == expected
    """)


@requires_fork
def test_fork_is_safe_while_other_threads_fit():
    run_program("""
        import warnings
        warnings.filterwarnings("ignore", ".*multi-threaded")  # The test starts these threads.

        def refit():
            while True:
                core.clear_cache()
                fit()

        def reread():
            while True:
                fit()

        def check_child():
            signal.alarm(20)
            assert get_blas_thread_counts() == {3} and fit() == expected

        expected = fit()
        for target in (refit, reread):
            threading.Thread(target=target, daemon=True).start()
            for _ in range(3):
                time.sleep(0.02)
                process = multiprocessing.get_context("fork").Process(target=check_child)
                process.start()
                process.join()
                assert process.exitcode == 0
    """)


@pytest.mark.parametrize("seconds", [0.0, 100.0], ids=["inline", "queued"])
def test_exit_finishes_running_tasks_and_drops_queued_ones(seconds):
    """Exiting during a long BLAS call causes intermittent crashes."""
    program = f"""
        def run_trial(_):
            started.set()
            time.sleep(0.5)
            print("finished")
            return {{}}

        started, calls = threading.Event(), [(n,) for n in range(9)]
        arguments = run_trial, calls, {seconds}
        threading.Thread(target=gather_results, args=arguments, daemon=True).start()
        started.wait()
    """
    assert run_program(program, setup="os.sched_getaffinity = lambda _: [0]") == "finished"


def test_keyboard_interrupt_drops_the_queue_and_restores_state():
    assert not run_program("""
        def interrupt():
            while get_blas_thread_counts() != {1}:
                time.sleep(0.01)
            time.sleep(0.1)
            signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        interrupt_thread = threading.Thread(target=interrupt)
        interrupt_thread.start()
        try:
            print(fit(n_train=400, max_width=1200, trials=1000))
        except KeyboardInterrupt:
            interrupt_thread.join()
            assert get_blas_thread_counts() == {3} and threading.active_count() == 1
    """)


def test_calls_work_after_the_main_thread_ends():
    program = """
        def fit_after_main_thread():
            threading.main_thread().join()
            print(fit(1) > 0)

        threading.Thread(target=fit_after_main_thread).start()
    """
    register_exit_hook = "import atexit; atexit.register(lambda: print(fit(20) > 0))"
    assert run_program(program, setup=register_exit_hook).split() == ["True", "True"]


def test_blas_limit_and_thread_count_are_restored_after_each_call():
    run_program("""
        from concurrent.futures import ThreadPoolExecutor
        from contextlib import suppress

        def fit_concurrently():
            with ThreadPoolExecutor(4) as executor:
                list(executor.map(fit, range(0, 16, 2)))

        def run_failing_job():
            with suppress(ZeroDivisionError):
                gather_results(lambda n: 1 / 0, [(1,), (2,)], 1.0)

        for call in (
            fit,
            fit_concurrently,
            run_failing_job,
            lambda: core.polynomial(core.PolynomialSettings()).by_degree,
            lambda: core.fit_polynomial([1, 2], [1, 2], 1),
            lambda: core.width_errors([[1]], [1], [[1]], [1]),
        ):
            call()
            assert get_blas_thread_counts() == {3} and threading.active_count() == 1
    """)


def test_results_are_independent_of_the_callers_blas_threads():
    run_program("""
        def compute_results(threads):
            core.clear_cache()
            x = np.random.default_rng(0).random((333, 401))
            large = core.PolynomialSettings(degree=101, n_train=4999)
            with threadpool_limits(threads, "blas"):
                return [
                    fit(n_train=301, trials=1),
                    *core.polynomial(large).by_degree.train_rmse,
                    *core.width_errors(x, x[:, -1], x[::2], x[::2, 0]).test_mse,
                    *core.fit_polynomial(x[:, :9].ravel(), x[:, -9:].ravel(), 60).weights,
                ]

        assert compute_results(1) == compute_results(3)
    """)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="about glibc's allocator")
def test_trials_reuse_memory_without_allocator_tuning():
    program = """
        from resource import RUSAGE_SELF, getrusage

        fit()
        faults = getrusage(RUSAGE_SELF).ru_minflt
        fit(100, trials=16)
        assert getrusage(RUSAGE_SELF).ru_minflt - faults < 15_000  # About 55,000 without reuse.
    """
    run_program(program, setup="os.sched_getaffinity = lambda _: range(2)")


READ_WORKER_PRIORITIES = """
    def read_priority(_):
        barrier.wait(20)
        return {"priority": np.array(os.getpriority(os.PRIO_PROCESS, threading.get_native_id()))}

    barrier = threading.Barrier(threads)
    results = gather_results(read_priority, [(n,) for n in range(threads)], 100.0)
    priorities = set(results["priority"].tolist())
"""
TWELVE_CORES = "import joblib; joblib.cpu_count = lambda: 12"


@requires_linux
def test_heavy_jobs_use_every_core_at_the_callers_priority():
    check = "    assert priorities == {os.nice(0)}"
    run_program(READ_WORKER_PRIORITIES + check, setup=f"{TWELVE_CORES}; threads = 12")


@requires_linux
@pytest.mark.parametrize(
    "start",
    [
        "from app.ui.runtime.startup import configure_process; configure_process()",
        "from app.server.startup import prepare_server; prepare_server()",
    ],
)
def test_app_limits_blas_to_one_thread_and_lowers_heavy_job_priority(start):
    check = "    assert priorities == {5} and get_blas_thread_counts() == {1}"
    # The memory semaphore admits four concurrent heavy tasks.
    run_program(
        f"    {start}\n{READ_WORKER_PRIORITIES}{check}", setup=f"{TWELVE_CORES}; threads = 4"
    )
