"""Sample the points and compute the features of the polynomial experiment."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..settings import PolynomialSettings

TRUE_CURVES: dict[str, Callable[[Array], Array]] = {
    "sine": lambda x: np.sin(2 * np.pi * x),
    "linear": lambda x: 2 * x - 1,
    "step": lambda x: np.where(x < 0.5, -1.0, 1.0),
    "bump": lambda x: 2 / (1 + 25 * (2 * x - 1) ** 2) - 1,
}

# Maps each role to (number of points, offset from the training seed).
HELD_OUT_SETS = {"validation": (60, 1000), "test": (2000, 2000)}


@lru_cache(16)  # Seeding `RandomState` takes longer than a small fit.
def _generate_random_bits(seed: int, n_samples: int) -> NDArray[np.uint32]:
    return np.random.RandomState(seed).randint(0, 2**32, (n_samples, 3), dtype=np.uint32)


def sample_points(
    seed: int, n_samples: int, target: str, stratified: bool = False
) -> tuple[Array, Array]:
    """Return x, and labels (2, n_samples): clean labels, and unit normal noise by Box-Muller."""
    a, b, c = (_generate_random_bits(seed, n_samples) >> 1).T / (2**31 - 1)
    x = (np.arange(n_samples) + a) / n_samples if stratified else a
    noise = np.sqrt(-2 * np.log(np.maximum(b, 2.0**-32))) * np.cos(2 * np.pi * c)
    return x, np.stack([TRUE_CURVES[target](x), noise])


def sample_training_points(settings: PolynomialSettings, n_samples: int) -> tuple[Array, Array]:
    x, labels = sample_points(
        settings.seed, n_samples, settings.target, settings.placement == "spread"
    )
    if settings.year:
        labels[1] = np.random.default_rng([settings.seed, settings.year]).standard_normal(n_samples)
    return x, labels


def sample_held_out_points(settings: PolynomialSettings, role: str) -> tuple[Array, Array]:
    n_samples, seed_offset = HELD_OUT_SETS[role]
    return sample_points(settings.seed + seed_offset, n_samples, settings.target)


def make_polynomial_features(x: Array, degree: int, basis: str) -> Array:
    """Return terms 0 to `degree` of u = 2x - 1, in shape (degree + 1, n_points)."""
    if basis == "legendre":
        return np.polynomial.legendre.legvander(2 * x - 1, degree).T
    return np.polynomial.polynomial.polyvander(2 * x - 1, degree).T
