"""The test set of `choosing_a_model` is hidden until Commit, and never reused."""

import numpy as np
import pytest

from tests.support.app_driver import AppDriver
from tests.support.sampling import mark_slow_except_every


def commit_and_get_test_errors(page):
    """Commit, and return the test error at every degree."""
    return page.click("Commit").csv.test_mse.tolist()


def test_test_error_is_hidden_until_commit():
    page = AppDriver("choosing_a_model", step="test").set_widget("Degree", 4)
    assert (
        "test_mse" not in page.csv and "Test error" not in page.figures[0].panels[1].legend_entries
    )
    assert not any("test error" in label for label in page.metrics)
    page.click("Commit")
    assert page.find_widget("Degree") is None and "test_mse" in page.csv
    page.set_widget("Step", "folds").set_widget("Degree", 2).set_widget("Step", "test")
    assert page.metrics["Your choice: test error"].endswith("at degree 4")
    assert AppDriver("choosing_a_model", **page.query).metrics == page.metrics
    assert "still sealed" in page.click("New sample").text


@pytest.mark.parametrize(
    ("change", "undo"),
    mark_slow_except_every(
        4,
        [
            (("Data", "cars"), ("Data", "simulated")),
            (("Points", 60), ("Points", 40)),
            (("Label noise", 0.5), ("Label noise", 0.25)),
            (("Seed", 1), ("Seed", 64)),
        ],
    ),
    ids=lambda change: change[0],
)
def test_changing_the_dataset_draws_a_new_test_set(change, undo):
    page = AppDriver("choosing_a_model", step="test")
    first_test_errors, validation_errors = commit_and_get_test_errors(page), page.csv.mse.tolist()
    assert "still sealed" in page.set_widget(*change).text
    assert (
        "still sealed" in page.set_widget(*undo).text and page.csv.mse.tolist() == validation_errors
    )
    assert not set(commit_and_get_test_errors(page)) & set(first_test_errors)


@pytest.mark.parametrize(
    "start", mark_slow_except_every(3, [{}, {"data": "cars"}, {"hide": "seed,noise"}]), ids=str
)
def test_reset_draws_a_new_test_set(start):
    page = AppDriver("choosing_a_model", step="test", **start)
    first_errors = []
    for _ in range(3):
        first_errors.append(commit_and_get_test_errors(page)[0])
        # The disabled button stays, so that Reset does not move under the pointer.
        assert page.app.button(key="main-action").disabled
        page = AppDriver("choosing_a_model", **page.click("Reset").query)
    assert len(set(first_errors)) == 3


@pytest.mark.parametrize(
    "earlier_query", mark_slow_except_every(3, [{}, {"degree": "2"}, {"n_train": "60"}]), ids=str
)
def test_browser_back_draws_a_new_test_set(earlier_query):
    page = AppDriver("choosing_a_model", step="test")
    test_sets = []
    for _ in range(3):
        test_sets.append(page.click("Commit").result.data.test_x)
        page.app.query_params.clear()
        page.app.query_params.update({"step": "test"} | earlier_query)
        assert "drawn afresh" in page.run().text
        assert AppDriver("choosing_a_model", **page.query).parameters == page.parameters
    assert len(np.unique(test_sets)) == np.size(test_sets)
