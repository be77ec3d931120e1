"""The CPU limit for one page, and the reductions that bring parameters within it."""

from dataclasses import replace

import pytest

from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import cpu_limit


def estimate_seconds(parameters):
    return parameters["trials"] * parameters["n_train"] / 40


# A simple cost model gives exact expected values: the limit is `trials * n_train <= 400`.
LESSON = replace(DOUBLE_DESCENT, estimate_seconds=estimate_seconds)


def make_parameters(trials, n_train=100):
    return LESSON.make_parameters(trials=trials, n_train=n_train)


def test_limit_is_10_seconds_inclusive():
    assert not cpu_limit.exceeds_cpu_limit(make_parameters(4))
    assert cpu_limit.exceeds_cpu_limit(make_parameters(4, n_train=105))


@pytest.mark.parametrize(
    ("requested", "expected"), [((3, 100), (3, 100)), ((9, 100), (4, 100)), ((9, 500), (1, 400))]
)
def test_clamp_reduces_repetitions_before_sizes(requested, expected):
    clamped = cpu_limit.clamp_to_cpu_limit(make_parameters(*requested))
    assert (clamped["trials"], clamped["n_train"]) == expected


def test_each_suggested_reduction_is_sufficient_alone():
    assert cpu_limit.suggest_reductions(make_parameters(8)) == {"trials": 4, "n_train": 50}
    assert "about 20 seconds" in cpu_limit.explain_cpu_limit(make_parameters(8))


def test_pin_is_charged_only_if_it_needs_a_refit():
    current = make_parameters(1)
    assert cpu_limit.compute_remaining_seconds(current, None) == 7.5
    assert cpu_limit.compute_remaining_seconds(current, current.replace(noise=0.9)) == 7.5
    assert cpu_limit.compute_remaining_seconds(current, make_parameters(2)) == 2.5


@pytest.mark.parametrize(("max_size", "expected_trials"), [(2, 3), (50, 1)])
def test_slow_estimate_uses_one_repetition(max_size, expected_trials):
    reduced = cpu_limit.reduce_for_estimate(make_parameters(3), {"n_train": max_size})
    assert (reduced["n_train"], reduced["trials"]) == (max_size, expected_trials)
