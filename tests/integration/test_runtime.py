"""Partial results, progress, the render cache and the run queue."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from streamlit.delta_generator import DeltaGenerator

import core
from app.ui.exports import downloads
from app.ui.live import browser
from app.ui.runtime import progress, run_queue
from core.work import thread_pool
from core.work.scheduler import Scheduler
from tests.support.app_driver import AppDriver


def test_partial_figure_uses_the_first_trials_and_metrics_use_all():
    page = AppDriver("double_descent", seed=9100)
    test_errors = (
        core.double_descent(core.DescentSettings(seed=9100)).query("width == 400").test_mse
    )
    (partial_figure,) = page.partial_figures
    test_layer = next(
        layer for layer in partial_figure.panels[0].layers if layer.name == "Test error"
    )
    assert any(
        np.isclose(test_layer.table["y"][-1], test_errors[:trial_count].median())
        for trial_count in range(1, 5)
    )
    assert page.metrics["Widest model"].startswith(f"{test_errors.median():.3f}")
    assert not page.app.get("progress") and not page.set_widget("Label noise", 0.2).partial_figures


@pytest.mark.slow
def test_partial_figure_does_not_disable_clicks_on_the_cached_chart():
    assert AppDriver("your_data", seed=8500).partial_figures
    for trials in range(1, 8):
        chart = AppDriver("your_data", seed=8500, trials=trials).app.get("vega_lite_chart")[0].proto
        assert any(b"picks" in table.data.data for table in chart.datasets)


@pytest.mark.slow
def test_network_renders_a_partial_figure_unless_asking():
    page = AppDriver("neural_network", seed=51, n_train=250, trials=2, view="train")
    (partial_figure,) = page.partial_figures
    single_trial_figure = AppDriver(
        "neural_network", seed=51, n_train=250, trials=1, view="train"
    ).figures[0]
    assert partial_figure.summary == single_trial_figure.summary
    assert page.get_layer_table("Test error").y.tolist() == pytest.approx(
        100 * page.csv.test_error[-31:]
    )
    assert not page.run().partial_figures and not page.app.get("progress")
    assert not AppDriver("neural_network", seed=53, n_train=250, trials=2, ask=1).partial_figures


@pytest.mark.slow
def test_progress_text_reports_the_queue_position(monkeypatch):
    progress_texts = []
    monkeypatch.setattr(Scheduler, "_count_jobs_ahead", lambda *_: 3)
    monkeypatch.setattr(progress, "PROGRESS_DELAY_SECONDS", -1)
    monkeypatch.setattr(
        DeltaGenerator, "progress", lambda _slot, _value, text: progress_texts.append(text)
    )
    assert AppDriver("neural_network", seed=4242, trials=1).figures
    assert "3 jobs ahead of yours" in progress_texts[0]


def test_image_is_rendered_once_per_state(monkeypatch):
    render_calls = []

    def render_slowly(*_):
        render_calls.append(time.sleep(0.2))
        return b"picture %d" % len(render_calls)

    monkeypatch.setattr(downloads, "export_figure", render_slowly)
    queries = [{"degree": 2}] * 3 + [{"degree": 2, "bare": 1}, {"degree": 2, "pin": "degree:5"}]
    builders = [
        AppDriver("polynomial_overfitting", seed=9300, **query).downloads["Figure (PNG)"]
        for query in queries
    ]
    with ThreadPoolExecutor() as executor:
        files = list(executor.map(lambda build: build(), builders))
    assert len(render_calls) == 3 and len(set(files[:3])) == 1


def test_run_queue_prioritises_figures_and_releases_on_thread_exit(monkeypatch):
    monkeypatch.setattr(run_queue, "TIME_SLICE_SECONDS", 30)
    monkeypatch.setattr(run_queue, "_queue", run_queue._RunQueue())
    monkeypatch.setattr(run_queue, "_thread_state", threading.local())
    order = []

    def run_page(name, delay_seconds):
        run_queue.acquire_slot(delay_seconds)
        order.append(name)

    run_queue.acquire_slot(0)
    threads = [
        threading.Thread(target=run_page, args=arguments)
        for arguments in [("rest", 9), ("figure", 0)]
    ]
    for waiting_count, thread in enumerate(threads, 1):
        thread.start()
        while len(run_queue._queue._waiting) < waiting_count:
            time.sleep(0.01)
    assert order == []
    with run_queue.release_slot():
        for thread in threads:
            thread.join(10)
    assert order == ["figure", "rest"]


def test_core_count_respects_quota_and_overfit_lab_cores(monkeypatch):
    # `joblib.cpu_count` reads a container's CPU quota.
    monkeypatch.setattr(thread_pool.joblib, "cpu_count", lambda: 6)
    for core_limit, expected in (("", 6), ("2", 2), ("64", 6)):
        monkeypatch.setenv("OVERFIT_LAB_CORES", core_limit)
        assert thread_pool.count_usable_cores() == expected
    monkeypatch.setenv("OVERFIT_LAB_CORES", "half")
    with pytest.raises(ValueError, match="OVERFIT_LAB_CORES"):
        thread_pool.count_usable_cores()


def test_run_without_an_action_is_accepted(monkeypatch):
    monkeypatch.setattr(browser.st, "session_state", session := {browser.COMPONENT_KEY: {}})
    browser._handle_action()
    assert session["action"] == {}
