"""Dataset and random-feature sampling for the reference scripts."""

from types import SimpleNamespace

import numpy as np

# Maps each variable to its uniform bounds (None for standard normal) and its first block's shape.
RANDOM_VARIABLES = {
    "train inputs": ((-1, 1), (100, 5)),
    "test inputs": ((-1, 1), (2000, 5)),
    "frequencies": (None, (400, 5)),
    "phases": ((0, 2 * np.pi), (400, 1)),
    "train noise": (None, (100, 1)),
    "test noise": (None, (2000, 1)),
    "validation inputs": ((-1, 1), (0, 0)),
    "validation noise": (None, (0, 0)),
    "fresh noise": (None, (0, 0)),
}


def make_rng(seed: int, variable: str, stream_index: int) -> np.random.Generator:
    """Return an independent generator for one stream of a variable in RANDOM_VARIABLES."""
    spawn_key = (list(RANDOM_VARIABLES).index(variable), stream_index)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=spawn_key))


def sample_array(
    rng: np.random.Generator, bounds: tuple[float, float] | None, shape: tuple[int, ...]
) -> np.ndarray:
    """Sample uniformly within `bounds`, or from the standard normal if `bounds` is None."""
    return rng.uniform(*bounds, shape) if bounds else rng.standard_normal(shape)


def sample_variable(seed: int, variable: str, row_count: int, column_count: int) -> np.ndarray:
    """Sample a variable in RANDOM_VARIABLES, with shape (row_count, column_count).

    The first block comes from the seed's main stream, and the rest of each column from a separate
    stream, so a larger sample contains every smaller one.
    """
    main_rng = np.random.default_rng(seed)
    first_blocks = {
        name: sample_array(main_rng, bounds, shape)
        for name, (bounds, shape) in RANDOM_VARIABLES.items()
    }
    bounds, _ = RANDOM_VARIABLES[variable]
    columns = []
    for index in range(column_count):
        first_rows = first_blocks[variable][:, index : index + 1]
        extra_rows = sample_array(make_rng(seed, variable, index), bounds, (row_count,))
        columns.append(np.append(first_rows, extra_rows)[:row_count])
    return np.column_stack(columns)


def make_dataset(
    settings: SimpleNamespace, seed: int, split: str, example_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return features (example_count, max_width) and noisy labels (example_count,).

    `split` is "train", "validation" or "test".
    """
    noise = settings.noise * sample_variable(seed, f"{split} noise", example_count, 1)[:, 0]
    if settings.features == "gaussian":
        block_count = settings.max_width // 50 + 1
        rngs = [make_rng(seed, f"{split} inputs", 1000 + index) for index in range(block_count)]
        blocks = [rng.standard_normal((example_count, 50), np.float32) for rng in rngs]
        features = np.hstack(blocks)[:, : settings.max_width].astype(float)
        true_weights = 1 / np.arange(1, settings.max_width + 1)
        return features, features @ true_weights + noise

    inputs = sample_variable(seed, f"{split} inputs", example_count, settings.inputs)
    x1, x2, x3 = np.pad(inputs, ((0, 0), (0, 2))).T[:3]  # Missing inputs are zero.
    noiseless_labels = {
        "sines": np.sin(3 * x1) + np.sin(3 * x2) + x3**2,
        "linear": x1 + x2 + x3,
        "step": np.sign(x1),
        "bump": 3 * np.exp(-2 * (x1**2 + x2**2 + x3**2)),
    }[settings.target]
    frequencies = sample_variable(seed, "frequencies", settings.max_width, settings.inputs)
    phases = sample_variable(seed, "phases", settings.max_width, 1).T
    projections = settings.frequency * inputs @ frequencies.T
    if settings.features == "relu":
        features = np.maximum(0, projections + phases / np.pi - 1)
    else:
        features = np.cos(projections + phases)
    return np.sqrt(2) * features, noiseless_labels + noise


def replace_settings(settings: SimpleNamespace, **overrides: object) -> SimpleNamespace:
    """Return a copy of `settings` with `overrides` applied."""
    return SimpleNamespace(**vars(settings) | overrides)
