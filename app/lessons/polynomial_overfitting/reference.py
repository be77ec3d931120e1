"""Reference implementation of the lesson's CSV: training and validation RMSE by degree."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

from app.lessons.common.reference.least_squares import compute_mse
from app.lessons.common.reference.polynomials import (
    fit_with_intercept,
    make_polynomial_features,
    sample_points,
)


def apply_edits(settings: SimpleNamespace, u: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Apply `settings.edits` to the points, and return their inputs and labels, in shape (2, n).

    An edit is (point_number, x, label). Point number 0 adds a point at x. Any other sets that
    point's label, or removes the point if `label` is None and at least two points remain.
    """
    points = dict(enumerate(zip(u, y, strict=True), 1))
    added_points = [
        (2 * x - 1, label) for point_number, x, label in settings.edits if not point_number
    ]
    for point_number, _, label in settings.edits:
        if point_number in points and label is not None:
            points[point_number] = (points[point_number][0], label)
        elif point_number in points and len(points) + len(added_points) > 2:
            del points[point_number]
    return np.array([*points.values(), *added_points]).T


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, float]]:
    stratified = settings.placement == "spread"
    u, y = sample_points(settings, settings.seed, settings.n_train, stratified)
    u, y = apply_edits(settings, u, y)
    # The validation points are not used for fitting.
    u_validation, y_validation = sample_points(
        settings, settings.seed + 1000, settings.n_validation
    )
    for degree in range(max(settings.degree, settings.max_degree) + 1):
        x = make_polynomial_features(u, degree, settings.basis)
        x_validation = make_polynomial_features(u_validation, degree, settings.basis)
        w, reliable = fit_with_intercept(x, y, settings.ridge)
        errors = {
            "train_rmse": np.sqrt(compute_mse(x, w, y)),
            "validation_rmse": np.sqrt(compute_mse(x_validation, w, y_validation)),
        }
        yield {"degree": degree, **errors, "reliable": reliable}
