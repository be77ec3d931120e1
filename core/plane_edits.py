"""User edits to labelled 2-D points: moves, label changes, removals and additions.

Sampled points are numbered from 1, and added points from 10001. In a query string, `3~0.2~-0.5~1`
moves point 3 to (0.2, -0.5) with class 1. An empty field keeps its value, and `3` removes point 3.
"""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from .edits import MAX_EDIT_COUNT
from .parameter_types import ParameterType

FIRST_ADDED_POINT_NUMBER = 10_001
_COORDINATE_PATTERN = r"(-?(?:0(?:\.\d{1,3})?|1(?:\.0{1,3})?))?"
_EDIT_PATTERN = re.compile(
    rf"([1-9]\d{{0,5}})(?:~{_COORDINATE_PATTERN}~{_COORDINATE_PATTERN}~([01])?)?"
)


class PlaneEdit(NamedTuple):
    point: int
    x: float | None = None
    y: float | None = None
    label: int | None = None

    @property
    def is_removal(self) -> bool:
        return self[1:] == (None, None, None)


@dataclass(frozen=True)
class PlaneEditList(ParameterType[tuple[PlaneEdit, ...]]):
    """Parameter type for a tuple of `PlaneEdit`, sorted by point number."""

    def validate(self, value: Any) -> tuple[PlaneEdit, ...]:
        try:
            return self.parse(self.serialise(tuple(PlaneEdit(*edit) for edit in value)))
        except TypeError, ValueError:
            return self.parse("?")

    def parse(self, text: str) -> tuple[PlaneEdit, ...]:
        matches = [_EDIT_PATTERN.fullmatch(part) for part in text.split(",")] if text else []
        edits = [
            PlaneEdit(int(m[1]), m[2] and float(m[2]), m[3] and float(m[3]), m[4] and int(m[4]))  # type: ignore[arg-type]
            for m in matches
            if m
        ]
        is_complete = all(
            edit.point < FIRST_ADDED_POINT_NUMBER or None not in edit for edit in edits
        )
        if not (
            is_complete and len({edit.point for edit in edits}) == len(matches) <= MAX_EDIT_COUNT
        ):
            raise ValueError(
                f"up to {MAX_EDIT_COUNT} edits such as 3~0.2~-0.5~1, 3~~~0 or 3, "
                "with commas between"
            )
        return tuple(sorted(edits))

    def serialise(self, value: tuple[PlaneEdit, ...]) -> str:
        def serialise_edit(edit: PlaneEdit) -> str:
            parts = edit[:1] if edit.is_removal else edit
            return "~".join("" if part is None else f"{round(part, 3):g}" for part in parts)

        return ",".join(map(serialise_edit, value))

    def format_value(self, value: tuple[PlaneEdit, ...]) -> str:
        return str(len(value) or "none")
