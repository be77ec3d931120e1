"""Concurrent expensive jobs: network training for many seeds, PNG exports and large uploads."""

import asyncio
import time
from contextlib import asynccontextmanager

import psutil

from tests.support.large_files import LARGE_FILES, make_csv, make_dense_workbook
from tests.support.protocol import connect_client
from tests.support.server import get_memory_bytes, run_server

DISABLE_XSRF_OPTION = "--server.enableXsrfProtection=false"  # ProtocolClient stores no cookies.


@asynccontextmanager
async def monitor_memory(server, interval_seconds=0.05):
    """Yield a list that receives the server's resident memory, in MiB, at each interval."""

    async def sample_memory():
        while True:
            samples.append(get_memory_bytes(process) / 2**20)
            await asyncio.sleep(interval_seconds)

    samples, process = [], psutil.Process(server.process.pid)
    sampler = asyncio.create_task(sample_memory())
    yield samples
    sampler.cancel()


def benchmark_concurrent_training():
    async def load_page(url, delay_seconds=0):
        await asyncio.sleep(delay_seconds)
        async with connect_client(server, url) as client:
            latency = await client.load_page()
            return latency.page, any("ahead" in text for text in client.progress_texts)

    async def load_all_pages():
        await load_page("polynomial_overfitting")
        seed_loads = (load_page(f"neural_network?seed={1000 + 10 * n}") for n in range(30))
        async with monitor_memory(server) as memory:
            return await asyncio.gather(load_page("neural_network", 10), *seed_loads), max(memory)

    with run_server() as server:
        ((newcomer_latency, _), *others), peak = asyncio.run(load_all_pages())
    latencies = sorted(latency for latency, _ in others)
    yield {
        "First, middle and last final page": ", ".join(f"{latencies[n]:.1f}" for n in (0, 15, -1))
        + " s",
        "Told their place": sum(was_queued for _, was_queued in others),
        "A newcomer on the default link": f"{newcomer_latency:.1f} s",
        "Peak memory": f"{peak:.0f} MiB",
    }


def benchmark_large_uploads():
    async def measure_upload(data, delay_seconds=0):
        async with connect_client(server, "your_data?table=upload") as client:
            await client.load_page(expect_figure=False)
            await asyncio.sleep(delay_seconds)
            start_time = time.perf_counter()
            is_accepted = await client.upload_file(data)
            outcome = "shown" if is_accepted else "refused"
            return f"{outcome} in {time.perf_counter() - start_time:.1f} s"

    async def download_pngs():
        for seed in range(3):
            async with connect_client(server, f"neural_network?seed={10 * seed}") as client:
                await client.load_page()
                await client.fetch_url(await client.request_download("Figure (PNG)"))

    async def run_concurrently(*jobs):
        async with monitor_memory(server) as memory:
            return ", ".join(filter(None, await asyncio.gather(*jobs))), max(memory)

    large_workbook, small_workbook = make_dense_workbook(17_500, 200), make_dense_workbook(1000, 5)
    text = make_csv(100_000, 45, str).encode()
    text_megabytes, workbook_kilobytes = len(text) >> 20, len(small_workbook) >> 10
    for name, make_jobs in {
        "The network, PNGs and a workbook of 3,500,000 cells": lambda: [
            download_pngs(),
            measure_upload(large_workbook, 2),
        ],
        f"Eight {text_megabytes} MB texts, then a {workbook_kilobytes} KB workbook": lambda: [
            *(measure_upload(text) for _ in range(8)),
            measure_upload(small_workbook, 2),
        ],
    }.items():
        with run_server(DISABLE_XSRF_OPTION) as server:
            outcomes, peak = asyncio.run(run_concurrently(*make_jobs()))
        yield {"Together": name, "Uploads": outcomes, "Peak memory": f"{peak:.0f} MiB"}


def benchmark_upload_stalls():
    """Measure how long each large upload delays another session's slider moves."""

    async def upload_while_moving_slider(data):
        async with (
            connect_client(server, "your_data?table=upload") as owner,
            connect_client(server, "polynomial_overfitting") as other,
        ):
            await owner.load_page(expect_figure=False)
            await other.load_page()
            start_time, latencies = time.perf_counter(), [0]
            upload_task = asyncio.create_task(owner.upload_file(data))
            while not upload_task.done():
                latency = await other.move_slider("Degree", str(len(latencies) % 10))
                latencies.append(latency.figure)
            await upload_task
            return time.perf_counter() - start_time, max(latencies)

    for name, (make_content, _) in LARGE_FILES.items():
        content = make_content()
        with run_server(DISABLE_XSRF_OPTION) as server:
            upload_seconds, stall_seconds = asyncio.run(
                upload_while_moving_slider(
                    content.encode() if isinstance(content, str) else content
                )
            )
        yield {
            "File": name,
            "Time": f"{upload_seconds:.1f} s",
            "Another's longest wait": f"{stall_seconds:.2f} s",
        }
