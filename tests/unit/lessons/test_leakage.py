"""The leakage lesson's figures and captions match its numbers."""

import numpy as np
import pytest

import core
from app.lessons.leakage.analysis import AMOUNT_PARAMETERS
from core.experiments.leakage import AMOUNTS
from tests.support.caption_invariants import assert_valid_view
from tests.support.lesson_view import LessonView


@pytest.mark.parametrize(("properly", "min_error", "max_error"), [(0, 0, 0.1), (1, 0.3, 0.7)])
def test_selected_genes_separate_only_training_patients(properly, min_error, max_error):
    view = LessonView("leakage", properly=properly)
    healthy, ill = view.get_layer_table("Healthy"), view.get_layer_table("Ill")
    is_misclassified, is_training = np.r_[healthy.x > 0, ill.x < 0], np.r_[healthy.y, ill.y] > 0.5
    assert (
        min_error <= is_misclassified[is_training].mean() <= max_error
        and 0.3 < is_misclassified[~is_training].mean() < 0.7
    )


def test_grouped_split_removes_same_patient_neighbours():
    view = LessonView("leakage", case="repeats")
    assert len(view.get_layer_table("Finds its twin")) > 9 * len(
        view.get_layer_table("Finds a stranger")
    )
    view = view.replace_query(properly=1)
    assert (
        len(view.get_layer_table("Finds its twin")),
        len(view.get_layer_table("Finds a stranger")),
    ) == (0, 40)
    assert "nobody can be on both sides" in view.replace_query(visits=1).text


def test_co2_increases_every_year():
    table = core.sample_table("co2")
    assert table.year.tolist() == list(range(1959, 2002))
    assert (np.diff(table.co2) > 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("properly", [0, 1])
@pytest.mark.parametrize("case", AMOUNTS)
def test_captions_match_the_csv_at_every_amount(case, properly):
    column = "honest" if properly else "reported"
    for amount in AMOUNTS[case]:
        view = LessonView(
            "leakage", case=case, properly=properly, **{AMOUNT_PARAMETERS[case]: amount}
        )
        assert_valid_view(view)
        row = view.csv.set_index("amount").loc[amount]
        for name, (label, text) in zip((column, "real"), view.metrics.items(), strict=True):
            value = float(text.rstrip("% pm").replace(",", ""))
            assert name in label
            if case == "future":
                assert value == pytest.approx(row[name], rel=5e-3)
            else:
                assert value == pytest.approx(100 * row[name], abs=0.501)
        if case == "future":
            assert ("it is another curve" in view.text) == (properly and amount >= 5)
        else:
            assert ("called leakage" in view.text) == (row[column] < row.honest)
            assert ("Nothing leaks" in view.text) == (row[column] == row.honest)
