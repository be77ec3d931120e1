"""Direct, unoptimised solvers written from the definitions, independent of `core`."""

import numpy as np


def make_default_dataset(seed, n_train=100, n_test=2000, frequency=1.0, inputs=5):
    """Return the training and test splits of the default double descent experiment.

    A split of n rows is (features, clean labels, unit noise), with shapes (n, 400), (n,), (n,).
    """
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (100, 5))[:n_train, :inputs]
    x_test = rng.uniform(-1, 1, (2000, 5))[:n_test, :inputs]
    omega = frequency * rng.standard_normal((400, 5))[:, :inputs]
    phase = rng.uniform(0, 2 * np.pi, 400)
    noises = rng.standard_normal(100)[:n_train], rng.standard_normal(2000)[:n_test]

    def make_split(x, noise):
        padded = np.pad(x, ((0, 0), (0, 5)))
        clean = np.sin(3 * padded[:, 0]) + np.sin(3 * padded[:, 1]) + padded[:, 2] ** 2
        return np.sqrt(2) * np.cos(x @ omega.T + phase), clean, noise

    return make_split(x, noises[0]), make_split(x_test, noises[1])


def solve_least_squares(features, labels, ridge=0.0):
    """Return minimum-norm weights (width, ...) for features (n, width) and labels (n, ...)."""
    row_count, width = features.shape
    if ridge:
        features = np.vstack([features, np.sqrt(row_count * ridge) * np.eye(width)])
        labels = np.concatenate([labels, np.zeros((width, *labels.shape[1:]))])
    return np.linalg.lstsq(features, labels, rcond=1e-13)[0]


def compute_mse(features, weights, labels):
    """Return the MSE of the model that uses the first `len(weights)` columns of `features`."""
    return np.mean((features[:, : len(weights)] @ weights - labels) ** 2)


def fit_polynomial(u, y, degree, ridge=0.0):
    """Return the (degree + 1,) coefficients of powers of `u`. The intercept is unpenalised."""
    terms = np.vander(u, degree + 1, increasing=True)[:, 1:]
    coefficients = solve_least_squares(terms - terms.mean(axis=0), y - y.mean(), ridge)
    return np.append(y.mean() - terms.mean(axis=0) @ coefficients, coefficients)
