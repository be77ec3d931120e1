"""Sample the inputs, labels and features of one random-feature trial."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import FLOAT32, Array
from ..settings import DescentSettings
from .cosine import compute_cosine_in_place
from .lazy_dataset import FeatureFunction, Float32Features, LazyDataset

Sampler = Callable[[np.random.Generator, tuple[int, ...]], Array]


def sample_uniform(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return rng.uniform(-1, 1, shape)


def sample_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return rng.standard_normal(shape)


def sample_angles(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return rng.uniform(0, 2 * np.pi, shape)


# Maps each variable to its sampler and the shape of its block from the trial's main generator.
# Saved URLs depend on this order and these shapes, so append new variables with an empty block.
RANDOM_VARIABLES: dict[str, tuple[Sampler, tuple[int, int]]] = {
    "train inputs": (sample_uniform, (100, 5)),
    "test inputs": (sample_uniform, (2000, 5)),
    "frequencies": (sample_normal, (400, 5)),
    "phases": (sample_angles, (400, 1)),
    "train noise": (sample_normal, (100, 1)),
    "test noise": (sample_normal, (2000, 1)),
    "validation inputs": (sample_uniform, (0, 0)),
    "validation noise": (sample_normal, (0, 0)),
    "fresh noise": (sample_normal, (0, 0)),
}

GAUSSIAN_BLOCK_SIZE = 50  # Number of features that share one random stream.
FIRST_GAUSSIAN_STREAM = 1000  # Lower stream indices belong to the input columns.

TRUE_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "sines": lambda x: np.sin(3 * x[:, :2]).sum(axis=1) + (x[:, 2:3] ** 2).sum(axis=1),
    "linear": lambda x: x[:, :3].sum(axis=1),
    "step": lambda x: np.sign(x[:, 0]),
    "bump": lambda x: 3 * np.exp(-2 * (x[:, :3] ** 2).sum(axis=1)),
}


class Trial:
    """The random variables of one trial. A larger sample always extends a smaller one."""

    def __init__(self, settings: DescentSettings) -> None:
        self.settings, self.seed = settings, settings.seed
        rng = np.random.default_rng(self.seed)
        self.blocks = {
            name: sampler(rng, shape) for name, (sampler, shape) in RANDOM_VARIABLES.items()
        }

    def make_generator(self, variable: str, stream_index: int) -> np.random.Generator:
        key = (list(RANDOM_VARIABLES).index(variable), stream_index)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def sample_variable(self, variable: str, row_count: int, column_count: int = 1) -> Array:
        block, sampler = self.blocks[variable], RANDOM_VARIABLES[variable][0]
        values = np.empty((row_count, column_count))
        for j in range(column_count):
            from_block = block[:row_count, j] if j < block.shape[1] else np.empty(0)
            values[: len(from_block), j] = from_block
            if len(from_block) < row_count:
                values[len(from_block) :, j] = sampler(
                    self.make_generator(variable, j), (row_count - len(from_block),)
                )
        return values

    def sample_dataset(self, role: str, n_samples: int) -> LazyDataset:
        """Return the first `n_samples` examples of `role`: "train", "validation" or "test"."""
        noise = self.sample_variable(f"{role} noise", n_samples)[:, 0]
        if self.settings.features != "gaussian":
            return self.make_dataset_at(
                self.sample_variable(f"{role} inputs", n_samples, self.settings.inputs), noise
            )
        width = self.settings.max_width
        # float32 halves the memory, and is exact because the values are sampled in float32.
        x: Any = np.empty((width, n_samples), FLOAT32)
        for stream_index, start in enumerate(
            range(0, width, GAUSSIAN_BLOCK_SIZE), FIRST_GAUSSIAN_STREAM
        ):
            block = self.make_generator(f"{role} inputs", stream_index).standard_normal(
                (n_samples, GAUSSIAN_BLOCK_SIZE), np.float32
            )
            x[start : start + GAUSSIAN_BLOCK_SIZE] = block.T[: width - start]
        return self.make_dataset_at(x.T, noise)

    def make_slice_dataset(self, first_input: Array) -> LazyDataset:
        """Return noiseless examples along the first input, with the other inputs fixed at 0.5."""
        is_gaussian = self.settings.features == "gaussian"
        input_count = self.settings.max_width if is_gaussian else self.settings.inputs
        x = np.full((len(first_input), input_count), 0.5)
        x[:, 0] = first_input
        return self.make_dataset_at(x, np.zeros(len(x)))

    def make_dataset_at(self, x: Array, noise: Array) -> LazyDataset:
        settings, width = self.settings, self.settings.max_width
        if settings.features == "gaussian":  # The inputs are the features.
            clean = np.einsum("ij,j->i", x, make_gaussian_weights(width))
            return LazyDataset(
                lambda feature_slice, examples: x.T[feature_slice, examples].astype(float),
                np.stack([clean, noise]),
                Float32Features(
                    lambda feature_slice, examples: x.T[feature_slice, examples].astype(
                        FLOAT32, copy=False
                    ),
                    1,
                ),
            )
        frequencies = settings.frequency * self.sample_variable(
            "frequencies", width, settings.inputs
        )
        arguments = (
            np.vstack([x.T, np.ones(len(x))]),
            frequencies,
            self.sample_variable("phases", width),
        )
        make_features, make_float32_features = (
            (make_fourier_features, make_fourier_features_float32)
            if settings.features == "fourier"
            else (make_relu_features, make_relu_features_float32)
        )
        # Typical |ω·x|.
        typical_projection = np.sqrt(np.mean(frequencies**2) * settings.inputs / 3)
        magnitude = np.hypot(1, typical_projection) * (
            1 if make_features is make_fourier_features else 2
        )
        # With few inputs, rounding errors are correlated.
        magnitude *= 2.5 if settings.inputs < 4 else 1
        labels = np.stack([TRUE_FUNCTIONS[settings.target](x), noise])
        return LazyDataset(
            make_features(*arguments),
            labels,
            Float32Features(make_float32_features(*arguments), magnitude),
        )


def make_gaussian_weights(width: int) -> Array:
    """Return the true function's weights: 1, 1/2, 1/3, …"""
    return 1 / np.arange(1, width + 1)


def make_relu_features(augmented_x: Array, frequencies: Array, phases: Array) -> FeatureFunction:
    """Return a function that computes ReLU features, √2·max(0, ω·x + b/π - 1)."""
    coefficients = 2**0.5 * np.hstack([frequencies, phases / np.pi - 1])
    return lambda feature_slice, examples: np.maximum(
        coefficients[feature_slice] @ augmented_x[:, examples], 0
    )


def make_fourier_features(augmented_x: Array, frequencies: Array, phases: Array) -> FeatureFunction:
    """Return a function that computes Fourier features, √2·cos(ω·x + b)."""
    return make_cosine_features(augmented_x, np.hstack([frequencies, phases]) / (2 * np.pi))


def make_relu_features_float32(*arrays: Array) -> FeatureFunction:
    float32_arrays: list[Any] = [array.astype(FLOAT32) for array in arrays]
    return make_relu_features(*float32_arrays)


def make_fourier_features_float32(
    augmented_x: Array, frequencies: Array, phases: Array
) -> FeatureFunction:
    """Return `make_fourier_features` in float32, where `numpy.cos` is fastest.

    Rounding a phase would bias every example equally, so its rounding error is added as an extra
    input.
    """
    centred = (phases + np.pi) % (2 * np.pi) - np.pi
    rounding_error = centred - centred.astype(FLOAT32)
    coefficients = np.hstack([rounding_error, frequencies, centred], dtype=FLOAT32)
    rows = np.vstack([augmented_x[-1], augmented_x], dtype=FLOAT32)

    def compute_features(feature_slice: slice, examples: slice) -> Array:
        values = coefficients[feature_slice] @ rows[:, examples]
        return np.asarray(np.multiply(np.cos(values, out=values), 2**0.5, out=values))

    return compute_features


def make_cosine_features(augmented_x: Array, turns: Array) -> FeatureFunction:
    """Return Fourier features whose frequencies and phases, `turns`, are in units of 2π."""
    return lambda feature_slice, examples: compute_cosine_in_place(
        turns[feature_slice] @ augmented_x[:, examples], np.sqrt(2)
    )
