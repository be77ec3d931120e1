"""Train several networks with one hidden layer at once. The lesson displays and exports this file.

Each network has a slice of the rows of one shared hidden layer, so one matrix product serves all of
them. `x` has shape (n_inputs + 1, n_examples): examples are columns, and the last row is 1, for the
hidden bias.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

LEARNING_RATE, CLASS_COUNT = 0.03, 10


class Networks(NamedTuple):
    hidden_weights: np.ndarray  # Shape (n_units, n_inputs + 1).
    output_weights: np.ndarray  # Shape (n_units, n_classes).
    output_bias: np.ndarray  # Shape (n_networks, n_classes, 1).
    unit_slices: list[slice]  # The hidden units of each network.


def initialise_networks(widths: Sequence[int], input_count: int, seed: int) -> Networks:
    """Sample weights uniformly within ±1/√fan_in, with a separate generator for each width."""
    initial_weights = []
    for width in widths:
        rng = np.random.default_rng([seed, width])
        layers = (
            ((width, input_count + 1), input_count),
            ((width, CLASS_COUNT), width),
            ((1, CLASS_COUNT, 1), width),
        )
        initial_weights.append(
            [rng.uniform(-1, 1, shape) / np.sqrt(fan_in) for shape, fan_in in layers]
        )
    hidden_weights, output_weights, output_bias = (
        np.concatenate(layer, dtype=np.float32) for layer in zip(*initial_weights, strict=True)
    )
    unit_slices = [slice(*bounds) for bounds in pairwise(accumulate(widths, initial=0))]
    return Networks(hidden_weights, output_weights, output_bias, unit_slices)


def run_forward_pass(networks: Networks, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return activations (n_units, n_examples) and logits (n_networks, n_classes, n_examples)."""
    hidden = networks.hidden_weights @ x
    np.maximum(hidden, np.zeros_like(x[0]), out=hidden)  # ReLU activation.
    products = [networks.output_weights[units].T @ hidden[units] for units in networks.unit_slices]
    return hidden, np.add(products, networks.output_bias)


def compute_gradients(
    networks: Networks, x: np.ndarray, one_hot_targets: np.ndarray
) -> list[np.ndarray]:
    """Return the summed cross-entropy's gradients, for targets of shape (n_classes, n_examples)."""
    hidden, logits = run_forward_pass(networks, x)
    logits -= logits.max(axis=1, keepdims=True)
    probabilities = np.exp(np.maximum(logits, -50, out=logits))  # Clipping avoids slow subnormals.
    probabilities /= probabilities.sum(axis=1, keepdims=True)  # Softmax over the classes.
    logit_gradients = np.subtract(probabilities, one_hot_targets, out=probabilities)
    hidden_gradient = np.empty_like(hidden)
    output_weight_gradient = np.empty_like(networks.output_weights)
    for units, logit_gradient in zip(networks.unit_slices, logit_gradients, strict=True):
        np.matmul(hidden[units], logit_gradient.T, out=output_weight_gradient[units])
        np.matmul(networks.output_weights[units], logit_gradient, out=hidden_gradient[units])
    hidden_gradient *= hidden > 0  # An inactive ReLU unit passes no gradient.
    output_bias_gradient = logit_gradients.sum(axis=2, keepdims=True)
    return [hidden_gradient @ x.T, output_weight_gradient, output_bias_gradient]


def train_networks(
    networks: Networks,
    x: np.ndarray,
    labels: np.ndarray,
    weight_decay: float,
    checkpoints: Sequence[int],
) -> Iterator[int]:
    """Update the weights in place by full-batch Adam, and yield each step in `checkpoints`."""
    one_hot_targets = (labels == np.arange(CLASS_COUNT)[:, None]).astype(x.dtype)
    weights = networks[:3]
    first_moments, second_moments = ([np.zeros_like(w) for w in weights] for _ in range(2))
    for step in range(1, max(checkpoints) + 1):
        step_size = LEARNING_RATE / (1 - 0.9**step)  # Includes the first moment's bias correction.
        bias_correction = 1 - 0.999**step  # For the second moment.
        gradients = compute_gradients(networks, x, one_hot_targets)
        for w, gradient, first_moment, second_moment in zip(
            weights, gradients, first_moments, second_moments, strict=True
        ):
            gradient = gradient / len(labels) + weight_decay * w
            first_moment += 0.1 * (gradient - first_moment)
            second_moment += 0.001 * (gradient * gradient - second_moment)
            w -= step_size * first_moment / (np.sqrt(second_moment / bias_correction) + 1e-8)
        if step in checkpoints:
            yield step


def train_and_predict(
    widths: Sequence[int],
    seed: int,
    x: np.ndarray,
    labels: np.ndarray,
    weight_decay: float,
    checkpoints: Sequence[int],
) -> np.ndarray:
    """Train on the first len(labels) columns of `x`, and predict the class of every column.

    The result has shape (n_widths, n_checkpoints, n_examples), and is -1 where training diverged.
    """
    networks, predictions = initialise_networks(widths, len(x) - 1, seed), []
    x_train = x[:, : len(labels)].copy()
    with np.errstate(all="ignore"):
        for _ in train_networks(networks, x_train, labels, weight_decay, checkpoints):
            logits = run_forward_pass(networks, x)[1]
            predictions.append(np.where(np.isfinite(logits).all(axis=1), logits.argmax(axis=1), -1))
    return np.stack(predictions, axis=1).astype(np.int8)
