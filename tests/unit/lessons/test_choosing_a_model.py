"""Cross-validation folds and the model search."""

from itertools import product

import numpy as np
import pytest

from app.lessons.choosing_a_model import search
from app.lessons.choosing_a_model.dataset import ChoosingSettings, make_dataset
from tests.support.lesson_view import LessonView


def test_folds_partition_the_points():
    views = [LessonView("choosing_a_model", folds=3, fold=fold) for fold in (1, 2, 3)]
    held_out = np.hstack([view.get_layer_table("Held-out fold").x for view in views])
    assert sorted(held_out) == sorted(views[0].result.data.x)


@pytest.mark.parametrize("data", ["simulated", "cars"])
def test_model_search_does_not_read_the_test_set(data, monkeypatch):
    def make_dataset_without_test_set(settings):
        return make_dataset(settings)._replace(test_x=None, test_y=None)

    expected = search.compute_search_errors(ChoosingSettings(data=data), None)
    monkeypatch.setattr(search, "make_dataset", make_dataset_without_test_set)
    assert np.array_equal(
        search.compute_search_errors(ChoosingSettings(data=data), None)["test_mse"],
        expected["test_mse"],
    )


@pytest.mark.parametrize(("data", "seed"), list(product(("simulated", "cars"), (3, 64))))
def test_selection_bias_grows_with_model_count(data, seed):
    table = LessonView("choosing_a_model", step="many", data=data, seed=seed).csv
    error_ratios = (table.test_mse / table.validation_mse).to_numpy()
    assert error_ratios[0] == pytest.approx(1)
    assert 1 < error_ratios[4] < error_ratios[19] < error_ratios[199]
