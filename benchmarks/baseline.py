"""The naive baseline: one SVD for each of 24 widths, in each of 16 trials."""

import numpy as np

WIDTHS = [
    1, 5, 10, 15, 19, 20, 21, 25, 30, 50, 70, 85,
    90, 95, 99, 100, 101, 105, 110, 130, 160, 200, 300, 400,
]  # fmt: skip


def evaluate_target(x):
    return np.sin(3 * x[:, 0]) + np.sin(3 * x[:, 1]) + x[:, 2] ** 2


def compute_baseline_errors(n_train=100, noise=0.05, frequency=1.0, seed=100, widths=WIDTHS):
    """Return the median training and test MSE over the trials, with shape (len(widths), 2)."""
    errors = np.empty((16, len(widths), 2))
    for trial in range(16):
        rng = np.random.default_rng(seed + trial)
        x, x_test = rng.uniform(-1, 1, (n_train, 5)), rng.uniform(-1, 1, (2000, 5))
        omega, phase = frequency * rng.standard_normal((400, 5)), rng.uniform(0, 2 * np.pi, 400)
        y, y_test = (evaluate_target(a) + noise * rng.standard_normal(len(a)) for a in (x, x_test))
        train_features, test_features = (
            np.sqrt(2) * np.cos(a @ omega.T + phase) for a in (x, x_test)
        )
        for index, width in enumerate(widths):
            u, singular_values, vt = np.linalg.svd(train_features[:, :width], full_matrices=False)
            w = vt.T @ (u.T @ y / singular_values)
            errors[trial, index] = [
                np.mean((a[:, :width] @ w - b) ** 2)
                for a, b in ((train_features, y), (test_features, y_test))
            ]
    return np.median(errors, axis=0)
