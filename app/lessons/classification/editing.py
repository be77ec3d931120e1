"""Convert a tap or a drag on the classification figure to point edits."""

from app.state import ParameterValues
from core import ClassifySettings
from core.data.two_classes import sample_two_classes
from core.plane_edits import FIRST_ADDED_POINT_NUMBER, PlaneEdit

TOOLS = {"circle": "Add ●", "triangle": "Add ▲", "flip": "Flip", "remove": "Remove", "why": "Why?"}


def apply_pointer_action(
    parameters: ParameterValues[ClassifySettings],
    point: int | None,
    x: float,
    y: float,
    tap: bool = False,
) -> tuple[PlaneEdit, ...]:
    """Return the new value of the `edits` parameter after a tap or a drag.

    Parameters
    ----------
    parameters : ParameterValues
        The current values, including `edits` and the selected `tool`.
    point : int or None
        The number of the dragged point, or of the point near the tap. None if there is none.
    x, y : float
        The pointer's position in data coordinates. It is clamped to [-1, 1].
    tap : bool
        If True, apply the selected tool at (x, y) or to `point`. If False, move `point` to (x, y).
    """
    tool = parameters["tool"] if tap else "move"
    x, y = (round(min(max(coordinate, -1), 1), 3) for coordinate in (x, y))
    point_numbers, _, labels = sample_two_classes(parameters.settings, parameters["edits"])
    labels_by_point = dict(zip(point_numbers.tolist(), labels.tolist(), strict=True))
    if tool == "remove" and len(labels_by_point) == 1:
        return tuple(parameters["edits"])
    # A URL can hold a removal of the last point, which is ignored. Drop it, or it would take effect
    # once another point is added.
    edits = {
        edit.point: edit
        for edit in parameters["edits"]
        if not (edit.is_removal and edit.point in labels_by_point)
    }
    if tool in ("circle", "triangle"):
        point = max([FIRST_ADDED_POINT_NUMBER - 1, *edits]) + 1
        edits[point] = PlaneEdit(point, x, y, int(tool == "triangle"))
    elif point is not None and point in labels_by_point and tool != "why":
        previous_edit = edits.pop(point, PlaneEdit(point))
        if tool == "move":
            edits[point] = previous_edit._replace(x=x, y=y)
        elif tool == "flip":
            edits[point] = previous_edit._replace(label=int(not labels_by_point[point]))
        elif point < FIRST_ADDED_POINT_NUMBER:
            edits[point] = PlaneEdit(point)
    return tuple(edits.values())
