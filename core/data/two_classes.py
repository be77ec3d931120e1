"""Sample two-class points in the square [-1, 1]², with label noise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, BoolArray, IntArray
from ..plane_edits import FIRST_ADDED_POINT_NUMBER, PlaneEdit
from ..settings import ClassifySettings

GRID_SIZE = 64
MIDPOINTS = (2 * np.arange(GRID_SIZE) + 1) / GRID_SIZE - 1
GRID: Array = np.column_stack([np.tile(MIDPOINTS, GRID_SIZE), np.repeat(MIDPOINTS, GRID_SIZE)])

# Each function is true where the true class is 1.
PATTERNS: dict[str, Callable[[Array, Array], BoolArray]] = {
    "wave": lambda a, b: b > 0.5 * np.sin(3 * a),
    "circle": lambda a, b: a**2 + b**2 > 0.6,
    "checkerboard": lambda a, b: (a > 0) != (b > 0),
    "spiral": lambda a, b: np.sin(np.arctan2(b, a) + 6 * np.hypot(a, b)) > 0,
}


class ClassificationSample(NamedTuple):
    point_numbers: IntArray
    coordinates: Array  # Shape (n_points, 2).
    labels: BoolArray


def compute_true_class(pattern: str, coordinates: Array) -> BoolArray:
    return PATTERNS[pattern](*coordinates.T)


def sample_two_classes(
    settings: ClassifySettings, edits: tuple[PlaneEdit, ...] = ()
) -> ClassificationSample:
    """Sample the points, and apply `edits`.

    A larger `n_train` keeps the existing points, and a larger `wrong` keeps the flipped labels.
    """
    uniforms = np.random.default_rng(settings.seed).random((settings.n_train, 3))
    coordinates = 2 * uniforms[:, :2] - 1
    labels = compute_true_class(settings.pattern, coordinates) ^ (uniforms[:, 2] < settings.wrong)
    if not edits:
        return ClassificationSample(np.arange(1, len(labels) + 1), coordinates, labels)
    points = dict(enumerate(np.column_stack([coordinates, labels]).tolist(), 1))
    # Removals come last, so that added points count towards the one point that must remain.
    for edit in sorted(edits, key=lambda edit: edit.is_removal):
        if edit.is_removal and len(points) > 1:
            points.pop(edit.point, None)
        elif edit.point in points or edit.point >= FIRST_ADDED_POINT_NUMBER:
            pairs = zip(edit[1:], points.get(edit.point, edit[1:]), strict=True)
            points[edit.point] = [old if new is None else new for new, old in pairs]
    table = np.array(list(points.values()))
    return ClassificationSample(np.array(list(points)), table[:, :2], table[:, 2] > 0)
