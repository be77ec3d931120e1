"""Simulate a class in a room through every supplied plan, with one server restart in each."""

import asyncio
import csv
import io
import os
import random
import re
import secrets
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, contextmanager

import numpy as np

from app.classroom import plan_file, repository
from app.classroom.catalog import COURSE
from tests.support.protocol import connect_client
from tests.support.server import LAUNCHER_COMMAND, run_server

from .classroom import MEAN_THINK_TIME_SECONDS, PREVIEW_TARGET_SECONDS, measure_machine_speed
from .heavy import monitor_memory

VOTING_SECONDS = 5  # Answers are spread uniformly over this period.
EXPLORATION_SECONDS = 8  # Students then move sliders for this period.
ANSWER_COUNT_PATTERN = re.compile(r"^\**(\d+) (?:of \d+$|curve|entr|border)", re.MULTILINE)


class SimulatedClass:
    def __init__(self, student_count, plan):
        self.host_secret, *self.student_secrets = (
            secrets.token_hex(16) for _ in range(student_count + 1)
        )
        self.code, self.plan = (
            repository.create_room(self.host_secret, plan_file.make_plan(plan)),
            plan,
        )
        self.step_latencies, self.reveal_latencies, self.answer_latencies = [], [], []
        self.preview_latencies, self.memory_samples = [], []
        self.rng, self.question_count = random.Random(student_count), 0

    async def run_plan_steps(self, server, step_indices):
        """Connect all clients at once, as after a restart, and run the steps at `step_indices`."""
        async with monitor_memory(server, 0.25) as memory, AsyncExitStack() as stack:
            self.projector, *self.phones = [
                await stack.enter_async_context(connect_client(server, "", secret))
                for secret in [self.host_secret, *self.student_secrets]
            ]
            await self.projector.navigate_to(f"polynomial_overfitting?room={self.code}&projector=1")
            await asyncio.gather(
                *(phone.navigate_to(f"join?room={self.code}") for phone in self.phones)
            )
            for step_index in step_indices:
                await self.run_step(step_index)
            self.memory_samples += memory

    async def run_step(self, step_index):
        if step_index:
            self.step_latencies += await self.broadcast_action("Next →")
        if "Reveal" in self.projector.buttons:
            await self.submit_all_answers()
            self.reveal_latencies += await self.broadcast_action("Reveal")
        await asyncio.gather(*map(self.drag_random_slider, self.phones))

    async def broadcast_action(self, button):
        async def press_host_button():
            await self.projector.press_button(button, expect_figure=False)
            if self.projector.redirect_url:
                await self.projector.navigate_to(self.projector.redirect_url)

        start_time = time.perf_counter()
        _, *latencies = await asyncio.gather(
            press_host_button(), *(phone.follow_room_signal(start_time) for phone in self.phones)
        )
        return [latency.figure or latency.page for latency in latencies]

    async def submit_all_answers(self):
        """Record each answer's latency: the nth is shown once the projector's count reaches n."""
        sent_times, shown_times = [], []

        async def submit_answer(phone):
            await asyncio.sleep(self.rng.uniform(0, VOTING_SECONDS))
            labels = [label for label in phone.buttons if label not in ("Reset", "New sample")]
            sent_times.append(time.perf_counter())
            await phone.press_button(self.rng.choice(labels), expect_figure=False)

        async def watch_answer_count():
            while len(shown_times) < len(self.phones):
                await self.projector.follow_room_signal()
                count = int(ANSWER_COUNT_PATTERN.search("\n".join(self.projector.texts))[1])
                shown_times.extend([time.perf_counter()] * (count - len(shown_times)))

        await asyncio.gather(watch_answer_count(), *map(submit_answer, self.phones))
        self.answer_latencies += list(np.subtract(shown_times, sent_times))
        self.question_count += 1

    async def drag_random_slider(self, phone):
        if (
            phone.sliders
            and (delay_seconds := self.rng.expovariate(1 / MEAN_THINK_TIME_SECONDS))
            < EXPLORATION_SECONDS
        ):
            await asyncio.sleep(delay_seconds)
            label, slider = self.rng.choice(list(phone.sliders.items()))
            self.preview_latencies.append(await phone.prefetch_slider_frames(label))
            await asyncio.sleep(1)
            step_count = round((slider.max - slider.min) / slider.step)
            value = slider.min + slider.step * self.rng.randint(0, step_count)
            await phone.move_slider(label, slider.options[int(value)] if slider.options else value)

    async def count_recorded_answers(self, server):
        async with connect_client(server, "teach", self.host_secret) as lecturer:
            await lecturer.load_page(expect_figure=False)
            text = (
                await lecturer.fetch_url(await lecturer.request_download("Results (CSV)"))
            ).decode()
        return Counter((row["view"], row["student"]) for row in csv.DictReader(io.StringIO(text)))


@contextmanager
def use_temporary_database():
    with tempfile.TemporaryDirectory() as directory:
        os.environ["OVERFIT_LAB_DATABASE"] = f"sqlite:///{directory}/rooms.db"
        yield


def benchmark_plans():
    """Run each plan with empty caches, killing and restarting the server halfway through."""
    for student_count in (100, 200):
        for name, plan in COURSE.plans.items():
            with use_temporary_database():
                machine_speed = measure_machine_speed()
                simulation = SimulatedClass(student_count, plan)
                for step_indices in np.array_split(range(len(plan)), 2):
                    with run_server(command=LAUNCHER_COMMAND) as server:
                        asyncio.run(simulation.run_plan_steps(server, step_indices))
                        answers = asyncio.run(simulation.count_recorded_answers(server))
                        server.process.kill()
            preview_latencies = np.array(
                [latency for latency in simulation.preview_latencies if latency is not None]
            )
            on_time_share = np.mean(preview_latencies <= PREVIEW_TARGET_SECONDS)
            yield {
                "Plan": name,
                "Students": student_count,
                "Answer counted": f"{np.quantile(simulation.answer_latencies, 0.95):.2f} s",
                "New step": f"{np.quantile(simulation.step_latencies, 0.95):.2f} s",
                "Slowest phone": f"{max(simulation.step_latencies):.2f} s",
                "Reveal": f"{np.quantile(simulation.reveal_latencies, 0.95):.2f} s",
                "Lost": simulation.question_count * student_count - len(answers),
                "Counted twice": answers.total() - len(answers),
                f"Drags live within {PREVIEW_TARGET_SECONDS} s": f"{on_time_share:.0%}",
                "Peak memory": f"{max(simulation.memory_samples):.0f} MiB",
                **machine_speed,
            }
