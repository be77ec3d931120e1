"""User edits to one-input training points: moves, removals and additions.

Sampled points are numbered from 1 upwards, and added points from -1 downwards. In a query string,
`3~0.5` sets the label of point 3 to 0.5, `3` removes point 3, and `x0.2~0.5` adds a point.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, IntArray
from .parameter_types import ParameterType

MAX_EDIT_COUNT, MAX_ABSOLUTE_LABEL = 100, 100.0
MIN_POINT_COUNT = 2  # Removals leave at least this many points.
_EDIT_PATTERN = re.compile(r"(?:([1-9]\d{0,3})|x([01](?:\.\d+)?))(?:~(-?\d{1,3}(?:\.\d+)?))?")


class Edit(NamedTuple):
    point: int  # 0 for an added point.
    x: float | None
    y: float | None  # None for a removed point.


@dataclass(frozen=True)
class EditList(ParameterType[tuple[Edit, ...]]):
    """Parameter type for a tuple of `Edit`."""

    def validate(self, value: Any) -> tuple[Edit, ...]:
        try:
            return self.parse(self.serialise(tuple(Edit(*edit) for edit in value)))
        except TypeError:
            return self.parse("?")

    def parse(self, text: str) -> tuple[Edit, ...]:
        matches = [_EDIT_PATTERN.fullmatch(part) for part in text.split(",")] if text else []
        if len(matches) > MAX_EDIT_COUNT or not all(
            m and (m[1] or (m[3] and float(m[2]) <= 1)) for m in matches
        ):
            raise ValueError(
                f"up to {MAX_EDIT_COUNT} edits such as 3~0.5, 3 or x0.2~0.5, with commas between"
            )
        return tuple(
            Edit(
                int(m[1] or 0),
                *(None if part is None else round(float(part), 3) for part in (m[2], m[3])),
            )
            for m in matches
            if m
        )

    def serialise(self, value: tuple[Edit, ...]) -> str:
        return ",".join(
            (str(point) if point else f"x{x:g}") + ("" if y is None else f"~{y:g}")
            for point, x, y in value
        )

    def format_value(self, value: tuple[Edit, ...]) -> str:
        return str(len(value) or "none")


def add_edit(
    edits: tuple[Edit, ...],
    n_train: int,
    point: int | Sequence[float] | None,
    x: float | None,
    y: float | None,
) -> tuple[Edit, ...]:
    """Return `edits` with one more edit. `point=None` adds a point, and `y=None` removes one.

    An added point is identified by passing its (x, y) as `point`, because its number changes when
    another added point is removed.
    """
    remaining = apply_edits(np.zeros(n_train), np.zeros((2, n_train)), edits)[0].tolist()
    if y is None and len(remaining) <= MIN_POINT_COUNT:
        return edits
    y = None if y is None else round(min(max(y, -MAX_ABSOLUTE_LABEL), MAX_ABSOLUTE_LABEL), 3)
    # A removal that `apply_edits` ignores is dropped, or it would take effect after an addition.
    effective = [e for e in edits if e.y is not None or e.point not in remaining]
    sample_edits = [e for e in effective if e.point and e.point != point]
    added_edits = [e for e in effective if not e.point]
    if point is None:
        added_edits.append(Edit(0, round(min(max(x or 0, 0), 1), 3), y))
    elif isinstance(point, int):
        sample_edits.append(Edit(point, None, y))
    elif (target_edit := Edit(0, *(round(part, 3) for part in point))) in added_edits:
        added_edits[added_edits.index(target_edit)] = target_edit._replace(y=y)
    return (*sorted(sample_edits), *(edit for edit in added_edits if edit.y is not None))


def apply_edits(x: Array, labels: Array, edits: tuple[Edit, ...]) -> tuple[IntArray, Array, Array]:
    """Apply `edits` to a sample, and return the point numbers, x and labels.

    `labels` has shape (2, n_points): clean labels and noise. An edited label has zero noise.
    Removals that would leave fewer than two points are ignored.
    """
    if not edits:
        return np.arange(1, len(x) + 1), x, labels
    points = {i + 1: (x[i], *labels[:, i]) for i in range(len(x))}
    for point_number, edit in enumerate((e for e in edits if not e.point), 1):
        points[-point_number] = (edit.x, edit.y, 0.0)
    for point, _, y in (e for e in edits if e.point > 0 and e.point in points):
        if y is not None:
            points[point] = (points[point][0], y, 0.0)
        elif len(points) > MIN_POINT_COUNT:
            del points[point]
    columns = np.array(list(points.values()), float).T
    return np.array(list(points)), columns[0], columns[1:]
