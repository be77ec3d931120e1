"""The neural network lesson's figures and peak detection."""

import numpy as np
import pytest

from app.lessons.neural_network import captions, figures
from app.lessons.neural_network.analysis import compute_result, find_bump, find_peak
from app.lessons.neural_network.definition import NEURAL_NETWORK
from core.experiments.network import CHECKPOINT_STEPS
from tests.support.csv_oracle import list_network_peaks
from tests.support.lesson_view import LessonView


@pytest.mark.slow
def test_mislabelled_digits_are_memorised_only_late():
    view = LessonView("neural_network")
    late = view.get_layer_table("Repeats the wrong label")
    assert len(late) == 6
    assert [given[-1] for given in late.given] == [reads[-1] for reads in late.reads]
    early = view.replace_query(steps=9).get_layer_table("Reads it right")
    assert len(early) >= 5
    assert [given[7] for given in early.given] == [reads[-1] for reads in early.reads]


@pytest.mark.slow
def test_peak_appears_only_after_long_training():
    view = LessonView("neural_network", view="widen", steps=9)
    assert view.metrics["Peak"] == "none"
    assert view.replace_query(steps=600).metrics["Peak"].endswith(("width 8", "width 11"))


@pytest.mark.slow
def test_initialisation_bump_is_not_a_peak():
    view = LessonView("neural_network", view="widen", steps=5)
    assert view.question.answer == "It has no peak"
    assert view.metrics["Peak"] == "none"
    assert "The bump at width 11 doesn't count" in view.text


@pytest.mark.parametrize(
    ("train", "earlier_test", "test", "expected"),
    [
        ([40, 15, 3, 0, 0], [45, 20, 10, 9, 8], [40, 20, 30, 22, 14], 2),
        ([40, 15, 9, 5, 2], [45, 20, 10, 9, 8], [40, 20, 30, 22, 14], None),
        ([40, 15, 3, 0, 0], [45, 25, 35, 25, 20], [40, 20, 30, 22, 14], None),
        ([40, 15, 25, 0, 0], [45, 20, 10, 9, 8], [40, 20, 30, 22, 14], None),
        ([15, 0, 0, 0, 0], [20, 10, 10, 9, 8], [20, 20, 20, 30, 14], None),
        ([40, 15, 3, 0, 0], [45, 20, 10, 9, 8], [40, 20, 30, 29, 29], None),
    ],
    ids=["peak", "none fits", "still improving", "underfits", "past threshold", "no descent"],
)
def test_find_peak_requires_overfitting_at_the_threshold(train, earlier_test, test, expected):
    train_errors, test_errors = np.c_[train, train] / 100, np.c_[earlier_test, test] / 100
    assert find_peak(train_errors, test_errors, 1) == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", [100, 101, 103])
@pytest.mark.parametrize(
    ("settings", "has_final_peak"),
    [({}, True), ({"wrong": 0.0, "n_train": 250}, False), ({"weight_decay": 3e-3}, False)],
    ids=str,
)
def test_peak_is_consistent_at_every_step(seed, settings, has_final_peak):
    parameters = NEURAL_NETWORK.make_parameters(view="widen", seed=seed, trials=1, **settings)
    table = compute_result(parameters).run.summarise()
    for step in CHECKPOINT_STEPS:
        result = compute_result(parameters.replace(steps=step))
        story, (panel,) = captions.make_story(result), figures.make_learning_figure(result).panels
        expected = list_network_peaks(table, step)[:1]
        if step < 40 or not has_final_peak:
            assert not expected
        elif step == CHECKPOINT_STEPS[-1]:
            assert expected in ([8], [11], [16])
        markers = panel.layers[-1].table
        assert [x for x in markers["x"] if np.isfinite(x)] == expected
        assert story.metrics["Peak"].split()[-1] == str(*expected or ["none"])
        assert ("peaks at" in story.paragraphs[0]) == bool(expected)
        assert (story.question.answer == "It has a peak on the way") == bool(expected)


@pytest.mark.parametrize(
    ("errors", "index"),
    [([9, 2, 6, 8, 4], 3), ([9, 2, 6, 2, 6], None), ([9, 7, 8, 3], None), ([2, 9, 2, 6, 1], 1)],
)
def test_find_bump_requires_a_rise_and_a_fall(errors, index):
    assert find_bump(np.array(errors) / 100) == index
