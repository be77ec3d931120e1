"""Pages refuse or reduce work above the CPU limit, and offer a way to recover."""

import numpy as np
import pytest

import core
from app.classroom.catalog import COURSE
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state.cpu_limit import exceeds_cpu_limit
from app.state.query_string import parse_query
from core.experiments import descent
from tests.support.app_driver import AppDriver, get_menu_queries


def test_excessive_work_is_refused_before_computing(monkeypatch):
    monkeypatch.setattr("core.experiments.trials.gather_results", None)
    page = AppDriver("singular_values", n_train=500, max_width=2000, trials=16)
    assert "Lower **Repetitions** to" in page.notices
    assert not page.figures
    monkeypatch.undo()
    assert page.set_widget("Test examples", 100).set_widget("Most features", 20).figures


def test_widen_button_names_the_reduced_trial_count(monkeypatch):
    monkeypatch.setattr("app.state.cpu_limit.MAX_CPU_SECONDS", 0.2)
    page = AppDriver("double_descent", max_width=20)
    (label,) = [label for label in page.button_labels if label.startswith("Widen")]
    assert page.click(label).metrics["Peak"].endswith("at width 100")
    assert label.endswith(f"with {page.query['trials']} repetitions")


def test_refusal_keeps_the_switches():
    page = AppDriver("singular_values", n_train=300, weak=1, exact=1, seen=1)
    assert not page.figures
    assert page.find_widget("Ignore weak directions").value is True
    assert page.find_widget("Test at the training inputs").value is True


def test_refusal_keeps_the_uploader():
    rows = np.random.default_rng(0).random((900, 3)).tolist()
    data = "a,b,c\n" + "\n".join(",".join(map(str, row)) for row in rows)
    page = AppDriver("your_data", table="upload", n_train=500, max_width=2000, trials=64)
    assert "Lower" in page.upload(data.encode()).notices
    assert page.app.file_uploader


@pytest.mark.parametrize(
    "sizes",
    [
        {"n_train": 500, "max_width": 1000},
        {"n_train": 500, "max_width": 2000, "n_test": 5000, "trials": 1},
    ],
)
def test_menu_links_are_within_the_limit(sizes, monkeypatch):
    monkeypatch.setattr(
        "app.ui.page.page.Page.compute_result", lambda page, **_: page.render_and_stop(print)
    )
    links = get_menu_queries(AppDriver("double_descent", **sizes, pin="n_train:400"))
    for lesson in COURSE.lessons:
        state = parse_query(links[lesson.path], lesson)
        assert not (exceeds_cpu_limit(state.parameters) or state.notices)
        changed = {n for n in sizes if state.parameters.values.get(n) != sizes[n]}
        assert lesson.settings_class is not DOUBLE_DESCENT.settings_class or changed <= set(
            state.lowered
        )


def test_reduced_parameters_give_a_notice(monkeypatch):
    monkeypatch.setattr("app.state.cpu_limit.MAX_CPU_SECONDS", 0.3)
    page = AppDriver(
        "singular_values",
        **get_menu_queries(AppDriver("double_descent", noise=0))["singular_values"],
    )
    assert page.figures and f"less work. Repetitions: {page.query['trials']}." in page.text
    assert "less work" not in page.set_widget("Label noise", 0.1).text


def test_pin_counts_towards_the_limit_unless_it_shares_fits(monkeypatch):
    monkeypatch.setattr(
        "app.state.cpu_limit.MAX_CPU_SECONDS",
        1.5 * descent.estimate_descent_seconds(core.DescentSettings()),
    )
    assert "both would be too much work" in AppDriver("double_descent", pin="seed:500").text
    assert "The pale curves" in AppDriver("double_descent", pin="noise:0.3").text


@pytest.mark.slow
@pytest.mark.usefixtures("preview_frames")
def test_preview_frames_count_towards_the_limit(monkeypatch):
    def count_fitted_widths(seed):
        fitted.clear()
        AppDriver("double_descent", seed=seed, trials=2)
        return len(fitted)

    def record_call(*arguments):
        line = original(*arguments)
        fitted.add(arguments[1])
        return line

    fitted, original = set(), core.prediction_slice
    monkeypatch.setattr("core.prediction_slice", record_call)
    assert count_fitted_widths(8300) > 10
    monkeypatch.setattr("app.ui.live.sliders.compute_remaining_seconds", lambda *_: 0)
    assert count_fitted_widths(8400) == 1


def test_homework_limit_applies_per_student():
    assert "Lower" in AppDriver("teach", n_train=500, max_width=2000, trials=30).notices
