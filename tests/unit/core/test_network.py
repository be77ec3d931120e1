"""The neural network: gradients, optimiser steps and reference error curves."""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from sklearn.neural_network import MLPClassifier

import core
from core.data.digits import DigitSample, sample_digits
from core.experiments.network import run_network_trial
from core.solvers import network as solver
from core.work.process import PROCESS, limit_blas_threads

WIDTHS = (1, 3, 7)


def make_small_problem():
    data = sample_digits(core.NetworkSettings(n_train=40))
    networks = solver.initialise_networks(WIDTHS, 64, seed=5)
    float64_networks = solver.Networks(
        *(w.astype(float) for w in networks[:3]), networks.unit_slices
    )
    return float64_networks, data.make_inputs()[:, :40].astype(float), data.labels[:40]


def compute_loss(networks, x, labels):
    """Return the cross-entropy, summed over the examples and the networks."""
    total = 0
    for unit_slice, bias in zip(networks.unit_slices, networks.output_bias, strict=True):
        scores = (
            np.maximum(x.T @ networks.hidden_weights[unit_slice].T, 0)
            @ networks.output_weights[unit_slice]
            + bias.T
        )
        total += np.sum(np.logaddexp.reduce(scores, axis=1) - scores[range(len(labels)), labels])
    return total


@cache
def estimate_gradients():
    """Return central finite differences of the loss, for `make_small_problem`."""
    networks, x, labels = make_small_problem()
    gradients = [np.zeros_like(w) for w in networks[:3]]
    for weights, gradient in zip(networks[:3], gradients, strict=True):
        for index in np.ndindex(weights.shape):
            for sign in (1, -1):
                weights[index] += sign * 1e-6
                gradient[index] += sign * compute_loss(networks, x, labels) / 2e-6
                weights[index] -= sign * 1e-6
    return gradients


def test_gradients_match_finite_differences():
    networks, x, labels = make_small_problem()
    gradients = solver.compute_gradients(networks, x, np.eye(10)[:, labels])
    for actual, expected in zip(gradients, estimate_gradients(), strict=True):
        assert actual == approx(expected, abs=1e-6)


def test_steps_match_scikit_learn_from_the_same_weights():
    networks, x, labels = make_small_problem()
    unit_slice, inputs = networks.unit_slices[-1], x[:-1].T
    reference = MLPClassifier([WIDTHS[-1]], alpha=0, learning_rate_init=0.03, epsilon=1e-10)
    reference.partial_fit(inputs, labels, classes=range(10))  # Allocates the weights.
    reference.coefs_ = [
        networks.hidden_weights[unit_slice, :-1].T.copy(),
        networks.output_weights[unit_slice].copy(),
    ]
    reference.intercepts_ = [
        networks.hidden_weights[unit_slice, -1].copy(),
        networks.output_bias[-1, :, 0].copy(),
    ]
    del reference._optimizer
    for _ in solver.train_networks(networks, x, labels, 0.0, range(1, 9)):
        reference.partial_fit(inputs, labels)
        assert approx(reference.coefs_[0], abs=1e-4) == networks.hidden_weights[unit_slice, :-1].T
        assert networks.output_weights[unit_slice] == approx(reference.coefs_[1], abs=1e-4)


def test_weight_decay_is_added_to_the_gradient():
    """Adam's first update is `-learning_rate * sign(gradient)`."""
    networks, x, labels = make_small_problem()
    gradients = estimate_gradients()
    expected = [
        w - 0.03 * np.sign(s / 40 + 0.3 * w) for w, s in zip(networks, gradients, strict=False)
    ]
    next(solver.train_networks(networks, x, labels, 0.3, [1]))
    for weights, expected_weights in zip(networks, expected, strict=False):
        assert weights == approx(expected_weights, abs=2e-3)


def test_wrong_label_fraction_is_exact_and_samples_are_nested():
    small, large = (
        sample_digits(core.NetworkSettings(wrong=w, n_train=n)) for w, n in [(0.1, 250), (0.3, 750)]
    )
    wrong = large.labels != large.true_labels
    assert [wrong[rows].mean() for rows in np.split(np.arange(1797), [250, 750, 1000])] == approx(
        [0.3, 0.3, 0.3, 0], abs=0.01
    )
    assert ((small.labels == small.true_labels) | (small.labels == large.labels)).all()
    assert small.make_inputs()[:-1, :250].mean(axis=1) == approx(0, abs=1e-6)


def make_overflowing_inputs(data):
    return np.full((65, len(data.pixels)), 3e38, np.float32)


@pytest.mark.slow
def test_dedicated_process_gives_identical_predictions(monkeypatch):
    def train_network(dedicated):
        monkeypatch.setattr(PROCESS, "dedicated", dedicated)
        with limit_blas_threads():
            return run_network_trial(core.NetworkSettings(n_train=100), (2, 9))["answers"]

    assert (train_network(True) == train_network(False)).all()


def test_divergence_raises_floating_point_error(monkeypatch):
    monkeypatch.setattr(DigitSample, "make_inputs", make_overflowing_inputs)
    with pytest.raises(FloatingPointError, match="diverged by step 1 with seed 31"):
        core.network(core.NetworkSettings(seed=31, trials=1, n_train=20))


def compute_percentages(**settings):
    table = core.network(core.NetworkSettings(**settings))
    return 100 * table.groupby(["step", "width"]).mean()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [100, 200, 300])
def test_error_curves_match_the_reference(seed):
    """The reference is another implementation's mean of 3 trials, so the tolerances are wide."""
    errors = compute_percentages(seed=seed)
    final, widest = errors.loc[600], errors.xs(128, level="width")
    assert final.train_error.tolist() == approx([66, 42, 28, 21, 14, 7, 0, 0, 0, 0, 0, 0], abs=6)
    assert final.test_error.tolist() == approx(
        [68, 41, 28, 23, 26, 32, 32, 28, 23, 18, 16, 14], abs=6
    )
    assert final.test_error.loc[4:].idxmax() in (8, 11, 16)
    assert final.test_error.loc[8:].max() > final.test_error.loc[:6].min() + 3
    stop = widest.loc[widest.validation_error.idxmin()]
    assert stop.test_error == approx(8, abs=3)
    assert stop.memorised < 30 and widest.memorised[600] > 99


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"wrong": 0}, [9, 6, 5, 4, 4, 4, 4, 4]),
        ({"weight_decay": 3e-3}, [10, 10, 9, 8, 8, 7, 7, 7]),
    ],
)
def test_peak_free_error_curves_match_the_reference(settings, expected):
    assert compute_percentages(**settings).loc[600].test_error.loc[6:].tolist() == approx(
        expected, abs=4
    )
