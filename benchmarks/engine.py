"""Compare the time of `core`'s fits with the naive baseline, and measure their peak memory."""

import itertools
import statistics
import time
import tracemalloc
from functools import partial

from threadpoolctl import threadpool_limits

import core
from core.work.thread_pool import count_usable_cores

from .baseline import compute_baseline_errors

get_next_seed = itertools.count(1000, 1000).__next__


def measure_seconds(call):
    start_time = time.perf_counter()
    call()
    return time.perf_counter() - start_time


def fit_double_descent(**settings):
    return core.double_descent(core.DescentSettings(**{"seed": get_next_seed(), **settings}))


def measure_baseline_seconds(thread_count, **settings):
    with threadpool_limits(thread_count, "blas"):
        duration = measure_seconds(lambda: compute_baseline_errors(**settings))
    time.sleep(0.5)  # Idle BLAS threads busy-wait, which would slow the next measurement.
    return duration


def compute_singular_values_page():
    settings = core.DescentSettings(seed=get_next_seed())
    return (
        core.descent_curves(settings),
        core.singular_curves(settings),
        core.spectrum(settings, 100),
    )


def measure_peak_mebibytes(call):
    core.clear_cache()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def benchmark_against_baseline():
    fit_double_descent(seed=100)
    noises = itertools.count(0.001, 0.001)
    cases = {
        "baseline, 24 widths, BLAS on one thread": lambda: measure_baseline_seconds(1),
        "baseline, 24 widths, stock BLAS threads": lambda: measure_baseline_seconds(
            count_usable_cores()
        ),
        "all 400 widths, uncached": lambda: measure_seconds(fit_double_descent),
        "a change of noise": lambda: measure_seconds(
            lambda: fit_double_descent(seed=100, noise=next(noises))
        ),
        "all 4,000 widths, uncached": lambda: measure_seconds(
            lambda: fit_double_descent(max_width=4000)
        ),
        "all that the singular-value page computes": lambda: measure_seconds(
            compute_singular_values_page
        ),
    }
    rounds = [{name: measure() for name, measure in cases.items()} for _ in range(7)]
    times = {name: statistics.median(durations[name] for durations in rounds) for name in cases}
    times["baseline, all 400 widths, BLAS on one thread"] = measure_baseline_seconds(
        1, widths=range(1, 401)
    )
    best_baseline = min(
        duration for name, duration in times.items() if name.startswith("baseline, 24")
    )
    fit_duration = times["all 400 widths, uncached"]
    for name, duration in times.items():
        yield {
            "What": name,
            "Time": f"{1000 * duration:,.1f} ms",
            "÷ faster baseline": f"{duration / best_baseline:.3g}",
            "÷ our fit": f"{duration / fit_duration:.3g}",
        }


def benchmark_memory():
    for width in (400, 4000):
        peak = measure_peak_mebibytes(partial(fit_double_descent, max_width=width))
        yield {"Widths": f"{width:,}", "Peak memory": f"{peak:.0f} MiB"}
