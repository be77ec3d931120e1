"""The three classifiers and the three leakage cases, compared with reference values."""

import subprocess
import sys

import numpy as np
import pytest

import core
from core import ClassifySettings, LeakageSettings
from core.data.two_classes import sample_two_classes
from core.experiments.classify import fit_classifiers
from core.plane_edits import PlaneEditList
from tests.support.server import ROOT


def compute_test_error_percentages(model, sizes, **settings):
    table = fit_classifiers(ClassifySettings(**settings), model).summarise().set_index("size")
    return list(100 * table.test_error[sizes])


def test_neighbour_and_tree_errors_match_reference_values():
    assert compute_test_error_percentages(
        "neighbours", [1, 3, 5, 9, 15, 25, 51, 101, 199]
    ) == pytest.approx([27.4, 21.7, 19.6, 18.8, 18.1, 18.0, 19.6, 23.2, 50.0], abs=0.051)
    assert compute_test_error_percentages("tree", [1, 2, 3, 4, 5, 6, 8, 14]) == pytest.approx(
        [26.6, 26.6, 20.0, 21.6, 22.7, 24.1, 27.0, 28.6], abs=0.051
    )


@pytest.mark.slow
def test_mean_error_of_12_forests_matches_reference_values():
    forests = [
        compute_test_error_percentages("forest", [1, 3, 9, 25, 101], seed=seed)
        for seed in range(12)
    ]
    assert np.mean(forests, axis=0) == pytest.approx([29, 26, 23, 22, 22], abs=1.5)


def test_forest_errors_match_the_first_release():
    """Saved links depend on these. If scikit-learn changes them, keep its upper version bound."""
    assert compute_test_error_percentages("forest", [1, 3, 9, 101]) == pytest.approx(
        [32.6, 25.2, 22.0, 20.5], abs=0.051
    )


def test_samples_are_nested_in_size_and_label_noise():
    small, large = (sample_two_classes(ClassifySettings(n_train=n)) for n in (50, 300))
    assert (large.coordinates[:50] == small.coordinates).all() and (
        large.labels[:50] == small.labels
    ).all()
    clean, some, more = (
        sample_two_classes(ClassifySettings(wrong=share)).labels for share in (0, 0.1, 0.3)
    )
    assert (more != clean)[some != clean].all() and (more != clean).sum() > (some != clean).sum()


@pytest.mark.parametrize(
    "text", ["3~2~0~1", "3,3", "10001", "10001~0~0~", "3~0", "0", "3~~~2", "x"]
)
def test_invalid_edits_are_rejected(text):
    with pytest.raises(ValueError, match="up to 100 edits"):
        PlaneEditList().parse(text)


def test_edits_round_trip_and_apply():
    text = "1,2~~~1,3~0~-0.5~,10001~0.25~1~0"
    edits = PlaneEditList().parse(text)
    assert PlaneEditList().serialise(edits) == text
    before, after = (
        sample_two_classes(ClassifySettings(n_train=3), edit_list) for edit_list in ((), edits)
    )
    assert after.point_numbers.tolist() == [2, 3, 10001]
    assert after.coordinates.tolist() == [before.coordinates[1].tolist(), [0, -0.5], [0.25, 1]]
    assert after.labels.tolist() == [True, before.labels[2], False]


def test_single_class_sample_predicts_that_class_everywhere():
    table = core.classify(
        ClassifySettings(n_train=2, pattern="checkerboard"),
        [(1, None, None, 1), (2, None, None, 1)],
    )
    assert set(table.train_error) == {0} and set(table.test_error.round(9)) == {0.5}


@pytest.mark.slow
def test_scikit_learn_is_imported_lazily():
    program = (
        "import sys, app.ui, app.ui.page.page, app.classroom.catalog, core\n"
        "for model in ('neighbours', 'tree'):\n"
        "    core.experiments.classify.fit_classifiers(core.ClassifySettings(), model)\n"
        "    print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).split() == [
        b"False",
        b"True",
    ]


@pytest.mark.parametrize(
    ("case", "reported", "chance"),
    [
        ("peek", {20: 51, 100: 23, 500: 10, 2000: 5, 5000: 4}, 50),
        ("repeats", {1: 40, 2: 11, 3: 5, 5: 3, 10: 3}, 40),
    ],
)
def test_only_leaky_methods_underestimate_the_error(case, reported, chance):
    table = 100 * core.leakage(LeakageSettings(case)).set_index("amount")
    assert table.reported[list(reported)].to_dict() == pytest.approx(reported, abs=2.5)
    assert table[["honest", "real"]].to_numpy() == pytest.approx(chance, abs=3)


def test_co2_forecast_errors_match_reference_values():
    table = core.leakage(LeakageSettings("future")).set_index("amount").loc[[1, 2, 3, 4, 6, 9, 12]]
    expected = [
        [1.657, 0.349, 0.337, 0.350, 0.389, 0.335, 0.613],
        [4.265, 0.843, 0.996, 1.880, 36.59, 74.44, 17_991],
        [3.734, 4.369, 2.907, 2.103, 7.656, 1213, 6365],
    ]
    assert pytest.approx(np.array(expected), rel=1.5e-3) == table.to_numpy().T
