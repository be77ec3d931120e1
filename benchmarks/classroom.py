"""Load tests that simulate a class. Each student starts moving sliders after their page loads."""

import asyncio
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

import core
from app.classroom.catalog import COURSE
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.lessons.singular_values.definition import SINGULAR_VALUES
from app.state import PageState, cpu_limit
from tests.support.protocol import connect_client
from tests.support.server import LAUNCHER_COMMAND, STREAMLIT_COMMAND, run_server

from .engine import fit_double_descent, measure_baseline_seconds
from .heavy import monitor_memory

MEAN_THINK_TIME_SECONDS = 10  # between one student's slider moves
LESSON_SECONDS, STEP_SECONDS, SOAK_SECONDS, PREVIEW_TARGET_SECONDS = 60, 25, 360, 0.3

# Each of these maps a slider's label to the values that a student chooses from.
NOISE_MOVES = {"Label noise": [n / 100 for n in range(51)]}
EXAMPLE_COUNT_MOVES = {"Training examples": range(50, 151, 5)}
DEGREE_MOVES = {"Degree": [str(degree) for degree in range(16)]}
POINT_COUNT_MOVES = {"Training points": ["10", "20", "30", "50", "100"]}
WIDTH_MOVES = {"Chosen width": range(1, 401)}
# For each URL: the sliders used in 80% of moves, and the sliders that need a refit.
SLIDER_MOVES = {
    # The baseline app has a single page.
    "": (NOISE_MOVES, EXAMPLE_COUNT_MOVES | {"Frequency spread": [f / 10 for f in range(5, 31)]}),
    "polynomial_overfitting": (DEGREE_MOVES, POINT_COUNT_MOVES),
    "bias_and_variance": (DEGREE_MOVES, POINT_COUNT_MOVES),
    "choosing_a_model": ({"Degree": range(11)}, {"Folds": ["2", "3", "5", "20"]}),
    "classification?model=forest": (
        {"Trees": ["1", "5", "25", "101"]},
        {"Wrong labels": [0, 0.1, 0.15, 0.3]},
    ),
    "leakage": ({"Genes": ["20", "100", "500"]}, {"Genes": ["2000", "5000"]}),
    "singular_values": (NOISE_MOVES, EXAMPLE_COUNT_MOVES),
    "noise_comparison": ({"Noise level 2": NOISE_MOVES["Label noise"]}, EXAMPLE_COUNT_MOVES),
    "three_fixes?fix=ridge": (
        {"Regularisation": ["0.000001", "0.001", "0.01", "0.1"]},
        EXAMPLE_COUNT_MOVES,
    ),
    "neural_network": (
        {"Steps": ["3", "9", "19", "80", "600"]},
        {"Wrong labels": [0, 0.1, 0.15, 0.3]},
    ),
    "your_data": (WIDTH_MOVES, EXAMPLE_COUNT_MOVES),
}
SLIDER_MOVES["double_descent"] = SLIDER_MOVES[""]
assert len(SLIDER_MOVES) == len(COURSE.lessons) + 1


@dataclass
class LoadTestResult:
    load_latencies: list = field(default_factory=list)
    cached_latencies: list = field(default_factory=list)
    refit_latencies: list = field(default_factory=list)
    memory_samples: list = field(default_factory=list)
    error_count: int = 0

    def format_row(self):
        return {
            "Opening": format_p95(self.load_latencies),
            "Moves": len(self.cached_latencies + self.refit_latencies),
            "All moves": format_p95(self.cached_latencies + self.refit_latencies),
            "Refits alone": format_p95(self.refit_latencies),
            "Errors": self.error_count,
            "Peak memory": f"{max(self.memory_samples):.0f} MiB",
        }


def format_p95(latencies):
    return "{:.2f} / {:.2f} s".format(*np.quantile(latencies, 0.95, axis=0)) if latencies else "–"


def measure_machine_speed():
    """Return reference timings for a result row, because the machine's speed varies."""
    fit_double_descent()
    start_time = time.process_time()
    for _ in range(3):
        fit_double_descent()
    fit_cpu_seconds = (time.process_time() - start_time) / 3
    return {
        "Baseline": f"{measure_baseline_seconds(1):.2f} s",
        "A fit's processor time": f"{fit_cpu_seconds:.2f} s",
    }


async def simulate_student(server, url, result, duration_seconds, rng):
    cached_moves, refit_moves = SLIDER_MOVES.get(url) or SLIDER_MOVES[url.partition("?")[0]]
    try:
        start_time = time.perf_counter()
        async with connect_client(server, url) as client:
            result.load_latencies.append(await client.load_page(start_time))
            deadline = time.monotonic() + duration_seconds
            while (
                time.monotonic() + (delay_seconds := rng.expovariate(1 / MEAN_THINK_TIME_SECONDS))
                < deadline
            ):
                await asyncio.sleep(delay_seconds)
                sliders, latencies = (
                    (cached_moves, result.cached_latencies)
                    if rng.random() < 0.8
                    else (refit_moves, result.refit_latencies)
                )
                label = rng.choice(list(sliders))
                latencies.append(await client.move_slider(label, rng.choice(sliders[label])))
            await asyncio.sleep(deadline - time.monotonic())
    except Exception as error:
        print(url, repr(error), file=sys.stderr)
        result.error_count += 1


def run_class(server, urls, duration_seconds, background_job=None):
    """Simulate one student for each of `urls`, all starting at once, for `duration_seconds`."""
    result = LoadTestResult()

    async def simulate_class():
        background = background_job and asyncio.create_task(background_job())
        async with monitor_memory(server, 0.25) as result.memory_samples:
            await asyncio.gather(
                *(
                    simulate_student(
                        server, url, result, duration_seconds, random.Random(f"{i} {url}")
                    )
                    for i, url in enumerate(urls)
                )
            )
        if background:
            background.cancel()
            with suppress(asyncio.CancelledError):
                await background

    asyncio.run(simulate_class())
    return result


def run_class_on_warm_server(urls, duration_seconds=LESSON_SECONDS, background_job=None):
    """Load each distinct URL once to fill the caches, then run the class and return its row."""
    machine_speed = measure_machine_speed()
    with run_server() as server:
        for url in set(urls):
            run_class(server, [url], 0)
        return (
            run_class(
                server, urls, duration_seconds, background_job and partial(background_job, server)
            ).format_row()
            | machine_speed
        )


def benchmark_class_sizes():
    all_pages = list(filter(None, SLIDER_MOVES))
    for name, pages in (("One link", ["double_descent"]), ("All lessons", all_pages)):
        for student_count in (100, 200):
            yield {
                "Class": name,
                "Students": student_count,
                **run_class_on_warm_server((pages * student_count)[:student_count]),
            }


async def simulate_student_on_step(server, state, latencies, rng):
    """Press random sliders without hovering first, and release each after one second."""
    async with connect_client(server, state.to_url("")[1:]) as client:
        await client.load_page(expect_figure=not state.ask)
        if state.ask:
            await asyncio.sleep(rng.uniform(2, 6))
            await client.press_button(list(client.buttons)[-1])
        deadline = time.monotonic() + STEP_SECONDS
        while (
            client.sliders
            and time.monotonic() + (delay_seconds := rng.expovariate(1 / MEAN_THINK_TIME_SECONDS))
            < deadline
        ):
            await asyncio.sleep(delay_seconds)
            if client.page_summary["points"] and rng.random() < 0.3:
                await client.send_action(
                    edit={"point": rng.randint(1, 15), "y": rng.uniform(-1, 1)}
                )
                continue
            label, slider = rng.choice(list(client.sliders.items()))
            latencies.append(await client.prefetch_slider_frames(label))
            await asyncio.sleep(1)
            step_count = round((slider.max - slider.min) / slider.step)
            value = slider.min + slider.step * rng.randint(0, step_count)
            await client.move_slider(label, slider.options[int(value)] if slider.options else value)


def benchmark_slider_previews():
    """Measure how soon preview frames arrive on each plan step, once the lecturer has loaded it."""

    async def simulate_class(state, latencies):
        states = [state]
        if "fix" in state.parameters.values:  # This step divides the class into three groups.
            states = [
                replace(state, parameters=state.parameters.replace(fix=f))
                for f in ("data", "ridge", "stop")
            ]
        for variant in states:
            async with connect_client(
                server, replace(variant, ask=False).to_url("")[1:]
            ) as lecturer:
                await lecturer.load_page()
                await asyncio.sleep(2)
        await asyncio.gather(
            *(
                simulate_student_on_step(
                    server, states[n % len(states)], latencies, random.Random(n)
                )
                for n in range(100)
            )
        )

    with run_server() as server:
        for step_id, (_, step) in COURSE.steps.items():
            asyncio.run(simulate_class(step.state, latencies := []))
            measured = np.array(
                [latency for latency in latencies if latency is not None] or [np.nan]
            )
            on_time_share = np.mean(measured <= PREVIEW_TARGET_SECONDS)
            yield {
                "Step": f"{step_id}. {step.title}",
                "Drags": len(latencies),
                "Of sliders with no frames": latencies.count(None),
                "Live at once": f"{np.mean(measured == 0):.0%}",
                f"Live within {PREVIEW_TARGET_SECONDS} s": f"{on_time_share:.0%}",
            }


def benchmark_cold_start():
    """Measure the page load latency of 100 students on a server with empty caches."""
    for name, options in (
        ("`streamlit run`", {}),
        ("`overfit-lab`", {"command": LAUNCHER_COMMAND}),
    ):
        with run_server(**options) as server:
            yield {
                "Server": name,
                "Opening": format_p95(
                    run_class(server, ["double_descent"] * 100, 0).load_latencies
                ),
            }


def benchmark_baseline_app():
    stock_command = [*STREAMLIT_COMMAND, str(Path(__file__).with_name("baseline_app.py"))]
    # Run outside the project directory, so that Streamlit uses its default configuration.
    with tempfile.TemporaryDirectory() as working_directory:
        for thread_count, student_count in (("2", 5), ("1", 10)):
            environment = os.environ | {"OPENBLAS_NUM_THREADS": thread_count}
            with run_server(
                command=stock_command, cwd=working_directory, env=environment
            ) as server:
                row = run_class(server, [""] * student_count, LESSON_SECONDS).format_row()
            yield {"BLAS threads": thread_count, "Students": student_count, **row}


def make_heaviest_parameters(lesson, **sizes):
    """Return parameters with `sizes` and as many trials as the CPU limit allows."""
    return cpu_limit.clamp_to_cpu_limit(lesson.make_parameters(**sizes, trials=64))


async def load_repeatedly(parameters, server):
    for seed in range(0, 10_000, 100):
        async with connect_client(
            server, PageState(parameters.replace(seed=seed)).to_url("")[1:]
        ) as client:
            await client.load_page()


def benchmark_under_load():
    max_sizes, same_urls = (
        {"n_train": 495, "max_width": 2000, "n_test": 5000},
        ["double_descent"] * 100,
    )
    for lesson in (DOUBLE_DESCENT, SINGULAR_VALUES):
        job = partial(load_repeatedly, make_heaviest_parameters(lesson, **max_sizes))
        yield {
            "Class": f"Beside the heaviest {lesson.name}",
            **run_class_on_warm_server(same_urls, 45, job),
        }
    homework_urls = [
        f"double_descent?trials=3&seed={core.homework_seed(f's{n}')}" for n in range(100)
    ]
    machine_speed = measure_machine_speed()
    with run_server(command=LAUNCHER_COMMAND) as server:
        yield {
            "Class": "On 100 homework links",
            **run_class(server, homework_urls, 30).format_row(),
            **machine_speed,
        }
    with run_server(command=LAUNCHER_COMMAND) as server:
        row = run_class(server, ["neural_network", "double_descent"] * 50, 45).format_row()
    yield {"Class": "Half on an untrained network", **row, **machine_speed}


def benchmark_downloads():
    async def measure_download(server, url, label, delay_seconds=0):
        async with connect_client(server, url) as client:
            await client.load_page()
            await barrier.wait()
            await asyncio.sleep(delay_seconds)
            start_time = time.perf_counter()
            await client.fetch_url(await client.request_download(label))
            return time.perf_counter() - start_time

    async def run_concurrently(*jobs):
        nonlocal barrier
        barrier = asyncio.Barrier(len(jobs))
        return await asyncio.gather(*jobs)

    barrier = None
    with run_server() as server:
        same_png_seconds = asyncio.run(
            run_concurrently(
                *(measure_download(server, "double_descent", "Figure (PNG)") for _ in range(30))
            )
        )
        yield {
            "What": "30 students save one PNG, the last of them",
            "Time": f"{max(same_png_seconds):.2f} s",
        }
        png_downloads = (
            measure_download(server, f"double_descent?noise=0.{n}", "Figure (PNG)")
            for n in range(10, 20)
        )
        *png_seconds, csv_seconds = asyncio.run(
            run_concurrently(
                *png_downloads, measure_download(server, "double_descent", "Numbers (CSV)", 0.5)
            )
        )
        yield {"What": "10 different PNGs, the last of them", "Time": f"{max(png_seconds):.2f} s"}
        yield {"What": "A CSV meanwhile", "Time": f"{csv_seconds:.2f} s"}


def benchmark_soak():
    """Run a new class of 100 every minute, each on an uncached seed."""
    with run_server(command=LAUNCHER_COMMAND) as server:
        for minute in range(1, SOAK_SECONDS // LESSON_SECONDS + 1):
            result = run_class(
                server, [f"double_descent?seed={1000 * minute}"] * 100, LESSON_SECONDS
            )
            yield {"Minute": minute, **result.format_row()}
