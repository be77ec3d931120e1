"""The figures of a class's activity entries, compared with NumPy and SciPy."""

import re
from itertools import product

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from scipy.stats import rankdata

import core
from app.charts.spec import build_spec
from app.lessons.classification.definition import CLASSIFICATION
from app.lessons.polynomial_overfitting.class_curves import X_GRID, make_class_curves_figure
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.lessons.polynomial_overfitting.leaderboard import compute_scores, make_leaderboard_figure
from app.state import Submission
from core.data.polynomial_sample import sample_held_out_points


def get_layer_table(figure, name):
    return next(layer.table for layer in figure.panels[0].layers if layer.name == name)


def make_curves_figure(count=30, revealed=True, **settings):
    entries = [Submission(f"Student {n}", {"year": n}, n == 2) for n in range(1, count + 1)]
    return make_class_curves_figure(POLYNOMIAL.make_parameters(**settings), entries, revealed)


def fit_with_numpy(parameters):
    return Polynomial.fit(*core.polynomial(parameters.settings).train, parameters["degree"])


@pytest.mark.parametrize("degree", [1, 9])
def test_class_curves_match_each_students_fit(degree):
    fits = [
        fit_with_numpy(POLYNOMIAL.make_parameters(degree=degree, year=n))(X_GRID)
        for n in range(1, 31)
    ]
    figure = make_curves_figure(degree=degree)
    assert get_layer_table(figure, "A student's curve")["y"] == pytest.approx(
        np.ravel(fits), abs=1e-6
    )
    assert get_layer_table(figure, "Their average")["y"] == pytest.approx(
        np.mean(fits, axis=0), abs=1e-6
    )
    assert get_layer_table(figure, "Yours")["y"] == pytest.approx(fits[1], abs=1e-6)
    assert len({fit[0] for fit in fits}) == 30


@pytest.mark.parametrize(
    ("settings", "expected_text"),
    [
        ({"degree": 1}, "that is bias"),
        ({"degree": 9}, "that is variance"),
        ({"degree": 9, "noise": 0}, "almost exactly on the true pattern"),
        ({"degree": 1, "count": 1}, "It takes two curves"),
        ({"count": 0, "revealed": False}, "0 curves"),
        ({"revealed": False}, "30 curves of degree 9 so far"),
    ],
)
def test_class_curves_summary_matches_the_settings(settings, expected_text):
    figure = make_curves_figure(**settings)
    assert expected_text in figure.summary
    assert build_spec(figure, 13)


@pytest.mark.parametrize(("count", "degree"), list(product([2, 3, 30], [1, 3, 5, 9])))
def test_summary_distances_match_the_plotted_curves(count, degree):
    years = range(1, count + 1)
    fits = np.array(
        [fit_with_numpy(POLYNOMIAL.make_parameters(degree=degree, year=n))(X_GRID) for n in years]
    )
    average, truth = fits.mean(axis=0), -np.sin(np.pi * (2 * X_GRID - 1))
    summary = make_curves_figure(count, degree=degree).summary
    spread, distance = map(float, re.findall(r"([\d.]+) from", summary))
    assert spread == pytest.approx(np.sqrt(np.mean((fits - average) ** 2)), rel=5e-3)
    assert distance == pytest.approx(np.sqrt(np.mean((average - truth) ** 2)), rel=5e-3)
    assert "that is variance" not in summary or spread > distance
    assert "that is bias" not in summary or distance > spread


@pytest.mark.parametrize(
    ("lesson", "name"),
    [(POLYNOMIAL, "curves"), (POLYNOMIAL, "leaderboard"), (CLASSIFICATION, "borders")],
)
def test_empty_activity_summary_changes_at_reveal(lesson, name):
    hidden_figure, revealed_figure = (
        lesson.activities[name].make_figure(lesson.make_parameters(), [], revealed)
        for revealed in (False, True)
    )
    assert "so far" in hidden_figure.summary
    assert revealed_figure.summary == "**Nobody sent anything in.**"
    assert build_spec(revealed_figure, 13)


def make_leaderboard(seed, degrees=range(1, 13), revealed=True):
    parameters = POLYNOMIAL.make_parameters(n_train=20, n_validation=10, seed=seed)
    entries = [
        Submission(
            f"Degree {d}", {"degree": d} | compute_scores(parameters.replace(degree=d)), d == 5
        )
        for d in degrees
    ]
    return parameters, make_leaderboard_figure(parameters, entries, revealed)


@pytest.mark.parametrize("seed_count", [10, pytest.param(40, marks=pytest.mark.slow)])
def test_leaderboard_ranks_and_summary_match_scipy(seed_count):
    conclusions = set()
    for seed in range(seed_count):
        parameters, figure = make_leaderboard(seed)
        fits = [fit_with_numpy(parameters.replace(degree=degree)) for degree in range(1, 13)]
        errors = []
        for role, count in (("validation", 10), ("test", None)):
            x, (clean, noise) = sample_held_out_points(parameters.settings, role)
            residuals = [(fit(x) - clean - 0.25 * noise)[:count] for fit in fits]
            errors.append(np.sqrt(np.mean(np.square(residuals), axis=1)))
        validation_ranks, test_ranks = (rankdata(rmse, "min") for rmse in errors)
        assert list(-get_layer_table(figure, "Each entry")["y"]) == list(
            np.c_[validation_ranks, test_ranks].ravel()
        )
        leader = validation_ranks.argmin()
        rank_change = (
            "stayed first" if test_ranks[leader] == 1 else f"fell to {test_ranks[leader]:.0f}"
        )
        assert f"Degree {leader + 1} led, and {rank_change}" in figure.summary
        assert f"You went from {validation_ranks[4]:.0f}" in figure.summary
        ratio = errors[1][leader] / errors[0][leader]
        conclusions.add(conclusion := re.search("luck|fair|harder", figure.summary)[0])
        assert {"luck": ratio > 1, "fair": 0.8 < ratio < 1.25, "harder": ratio < 1}[conclusion]
    assert conclusions == {"luck", "fair", "harder"}


def test_leaderboard_omits_test_errors_before_reveal():
    _, figure = make_leaderboard(26, revealed=False)
    assert "still sealed" in figure.summary
    (ranking,) = figure.panels[0].layers
    assert set(ranking.table) == {"y", "text"} and len(ranking.table["text"]) == 10


def test_ties_share_a_rank_and_empty_leaderboard_renders():
    assert (
        "Degree 3 and 2 others led, and stayed first"
        in make_leaderboard(0, [3, 3, 3, 0])[1].summary
    )
    assert "no contest" in make_leaderboard(0, [3])[1].summary
    assert build_spec(make_leaderboard(0, [])[1], 13)


def test_class_borders_omit_the_vote_before_reveal():
    entries = [Submission(f"Student {n}", {"seed": n}, n == 1) for n in (1, 2, 3)]
    parameters = CLASSIFICATION.make_parameters(n_train=20)
    figure = CLASSIFICATION.activities["borders"].make_figure(parameters, entries, False)
    assert "so far" in figure.summary and "vote" not in figure.summary
