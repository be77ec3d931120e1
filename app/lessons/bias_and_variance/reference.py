"""Reference implementation of the lesson's CSV: the exact bias-variance decomposition."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

from app.lessons.common.reference.polynomials import (
    evaluate_true_function,
    fit_with_intercept,
    make_polynomial_features,
    sample_points,
)


def decompose_error(settings: SimpleNamespace, degree: int, ridge: float) -> dict[str, float]:
    u = sample_points(settings, settings.seed, settings.n_train, settings.placement == "spread")[0]
    u_grid = (np.arange(1000) + 0.5) / 500 - 1
    x = make_polynomial_features(u, degree, settings.basis)
    # The fit is linear in the labels: predictions = h @ y, where h has shape (grid, points).
    w, reliable = fit_with_intercept(x, np.eye(len(u)), ridge)
    h = make_polynomial_features(u_grid, degree, settings.basis) @ w
    mean_prediction = h @ evaluate_true_function(settings, u)
    bias_squared = np.mean((mean_prediction - evaluate_true_function(settings, u_grid)) ** 2)
    variance = settings.noise**2 * np.mean(np.sum(h**2, axis=1))
    return {
        "degree": degree,
        "bias_squared": bias_squared,
        "variance": variance,
        "noise": settings.noise**2,
        "total": bias_squared + variance + settings.noise**2,
        "reliable": reliable,
    }


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, float]]:
    if settings.along == "ridge":
        return (
            {"ridge": ridge} | decompose_error(settings, settings.degree, ridge)
            for ridge in settings.ridges
        )
    return (
        decompose_error(settings, degree, settings.ridge)
        for degree in range(max(settings.degree, settings.max_degree) + 1)
    )
