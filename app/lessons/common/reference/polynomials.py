"""Sampling, polynomial features and fitting for the reference scripts."""

from types import SimpleNamespace

import numpy as np

from .least_squares import fit_least_squares, is_reliable


def evaluate_true_function(settings: SimpleNamespace, u: np.ndarray) -> np.ndarray:
    functions: dict[str, np.ndarray] = {
        "sine": -np.sin(np.pi * u),
        "linear": u,
        "step": np.where(u < 0, -1.0, 1.0),
        "bump": 2 / (1 + 25 * u**2) - 1,
    }
    return functions[settings.target]


def sample_points(
    settings: SimpleNamespace, seed: int, point_count: int, stratified: bool = False
) -> list[np.ndarray]:
    """Return inputs u in [-1, 1] and their noisy labels, both of shape (point_count,)."""
    rng = np.random.RandomState(seed)
    random_integers = rng.randint(0, 2**32, (point_count, 3), dtype=np.uint32)
    uniform_x, uniform_radius, uniform_angle = (random_integers >> 1).T / (2**31 - 1)
    x = (np.arange(point_count) + uniform_x) / point_count if stratified else uniform_x
    u = 2 * x - 1
    # The Box-Muller transform gives standard normal noise.
    noise = np.sqrt(-2 * np.log(uniform_radius)) * np.cos(2 * np.pi * uniform_angle)
    # A nonzero `year` resamples the noise of the training points only.
    if seed == settings.seed and getattr(settings, "year", 0):
        noise = np.random.default_rng([seed, settings.year]).standard_normal(point_count)
    return [u, evaluate_true_function(settings, u) + settings.noise * noise]


def make_polynomial_features(u: np.ndarray, degree: int, basis: str) -> np.ndarray:
    """Return the design matrix, of shape (*u.shape, degree + 1). Column 0 is constant."""
    if basis == "legendre":
        return np.polynomial.legendre.legvander(u, degree)
    return np.polynomial.polynomial.polyvander(u, degree)


def fit_with_intercept(x: np.ndarray, y: np.ndarray, ridge: float) -> tuple[np.ndarray, bool]:
    """Return the weights, and whether they are numerically reliable.

    `x` has shape (points, features). Column 0 is constant, and its weight is not penalised.
    `y` has shape (points,), or (points, targets) for one column of weights per target.
    """
    # Project onto the subspace orthogonal to the constant column, which removes the intercept.
    projection = np.linalg.svd(x[:, :1])[0][:, 1:].T
    projected_x = projection @ x[:, 1:]
    projected_ridge = ridge * len(x) / max(len(projection), 1)
    w = fit_least_squares(projected_x, projection @ y, projected_ridge)
    intercept = fit_least_squares(x[:, :1], y - x[:, 1:] @ w, 0)
    return np.concatenate([intercept, w]), is_reliable(projected_x, projected_ridge)
