"""The lessons on the random feature model: double descent, its causes and its fixes."""

import numpy as np
import pytest

from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.lessons.three_fixes.definition import FIX_FEATURES
from core.experiments import sweep
from core.work.context import CpuBudget, OverLimitError, override_context
from tests.support import reference_solvers
from tests.support.lesson_view import LessonView


def test_effective_parameters_decrease_past_the_threshold():
    view = LessonView("double_descent", view="axis", width=400)
    assert list(view.metrics.values()) == ["400", "869", "0.235"]
    assert "Past width 100, more weights make a simpler fit" in view.text
    assert "doesn't retrace the way out" in view.text
    assert "doesn't double back" in view.replace_query(max_width=80).text


def test_noise_free_share_of_the_peak_matches_the_reference():
    text = LessonView("noise_comparison").text
    assert "At noise 0.05, most of the peak is there without any label noise" in text
    # The reference's peaks are 13.97 with no noise, 15.59 at 0.05 and 25.69 at 0.15.
    assert f"Of its height, {13.97 / 15.59:.0%} is there" in text
    assert f"Of its height, {13.97 / 25.69:.0%} is there" in text


@pytest.mark.slow
def test_each_switch_is_compared_with_the_baseline():
    view = LessonView("singular_values")
    for name, label, value in [
        ("weak", "Ignore weak directions", "0.520"),
        ("exact", "Leave nothing unexplained", "as good as zero"),
        ("seen", "Test at the training inputs", "0.00482"),
    ]:
        expected = (
            f"{label}: test error at width 100 is {value}, against 15.6 untouched. The peak is "
            "gone."
        )
        view = view.replace_query(**{name: 1})
        assert view.has_text(expected)


@pytest.mark.parametrize(
    ("query", "has_theory"),
    [
        ({"features": "gaussian"}, True),
        ({"features": "gaussian", "ridge": 0.01}, False),
        ({"features": "relu"}, False),
        ({}, False),
    ],
)
def test_theory_is_shown_only_for_unregularised_gaussian_features(query, has_theory):
    legend = (
        LessonView("double_descent", trials=2, n_test=100, **query)
        .figures[0]
        .panels[0]
        .legend_entries
    )
    assert ("Theory (mean)" in legend) == ("Mean test error" in legend) == has_theory


@pytest.mark.slow
def test_three_fixes_computes_only_the_selected_tab(monkeypatch):
    monkeypatch.setattr(sweep, "run_sweep_trial", None)
    assert "The peak is a ridge along the diagonal" in LessonView("three_fixes").text


def test_small_cubic_model_beats_the_widest_model():
    rng = np.random.default_rng(100)
    x, x_test = rng.uniform(-1, 1, (100, 5)), rng.uniform(-1, 1, (2000, 5))
    (_, clean, noise), (_, clean_test, _) = reference_solvers.make_default_dataset(100)
    cubic, cubic_test = (np.hstack([np.ones((len(a), 1)), a, a**2, a**3]) for a in (x, x_test))
    assert (
        reference_solvers.compute_mse(
            cubic_test,
            reference_solvers.solve_least_squares(cubic, clean + 0.05 * noise),
            clean_test,
        )
        < 0.02
    )
    view = LessonView("double_descent")
    assert view.parameters.lesson.question.endswith("beat its smaller versions?")
    assert "A small model of another kind" in view.text


def test_more_data_can_lower_the_smallest_singular_value():
    at_50_examples, at_100_examples = (
        LessonView("singular_values", n_train=count).csv.set_index("width").smallest[100]
        for count in (50, 100)
    )
    assert (at_50_examples, at_100_examples) == pytest.approx((0.314, 0.00123), rel=0.01)
    assert "it falls until there are as many examples" in FIX_FEATURES.equations_markdown


def test_cpu_budget_applies_only_to_uncached_work():
    parameters = DOUBLE_DESCENT.make_parameters(seed=8200, trials=2)
    with override_context(cpu_budget=CpuBudget(0)), pytest.raises(OverLimitError):
        parameters.lesson.compute_result(parameters)
    parameters.lesson.compute_result(parameters)
    with override_context(cpu_budget=CpuBudget(0)):
        assert parameters.lesson.compute_result(parameters.replace(noise=0.5)).analysis.widest
