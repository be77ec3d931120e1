"""A division of the square from -1 to 1 into axis-aligned rectangles of two classes."""

from typing import NamedTuple, Self

import numpy as np

from .arrays import Array, BoolArray


class Partition(NamedTuple):
    """A rectilinear grid, not necessarily uniform, with a class for each cell."""

    x_edges: Array  # Ascending, from -1 to 1.
    y_edges: Array
    classes: BoolArray  # Shape (len(y_edges) - 1, len(x_edges) - 1), with the bottom row first.

    @classmethod
    def from_grid(cls, classes: BoolArray) -> Self:
        """Take the `classes` of a uniform square grid, in row-major order from the bottom left."""
        side = round(len(classes) ** 0.5)
        edges = np.linspace(-1, 1, side + 1)
        return cls(edges, edges, classes.reshape(side, side))

    def overlay_boxes(self, boxes: Array, box_classes: BoolArray) -> Partition:
        """Return a copy in which each row (x, x2, y, y2) of `boxes` has its `box_classes` entry."""
        boxes = boxes.clip(-1, 1).round(12)  # Merges edges that differ only by rounding error.
        x_edges = np.union1d(self.x_edges, boxes[:, :2])
        y_edges = np.union1d(self.y_edges, boxes[:, 2:])
        columns = self.x_edges.searchsorted(x_edges[:-1], "right") - 1
        rows = self.y_edges.searchsorted(y_edges[:-1], "right") - 1
        classes = self.classes[rows][:, columns]
        indices = np.hstack(
            [x_edges.searchsorted(boxes[:, :2]), y_edges.searchsorted(boxes[:, 2:])]
        )
        for (left, right, bottom, top), value in zip(indices.tolist(), box_classes, strict=True):
            classes[bottom:top, left:right] = value
        return Partition(x_edges, y_edges, classes)

    def refine_at_points(self, points: Array, point_classes: BoolArray) -> Partition:
        """Return a copy of a uniform grid in which each of `points` lies inside its own class.

        A point that touches a cell of the other class gets a box around it. The box ends at most
        halfway to the nearest cell centre or point of the other class, so those keep their classes.
        """
        side = len(self.classes)
        cell_width = 2 / side
        # A point on an edge touches the cells on both sides. Shape (points, 2 sides, 2 axes).
        scaled = (points[:, None] + 1) / cell_width + [[-1e-3], [1e-3]]
        touched = scaled.astype(int).clip(0, side - 1)
        touched_classes = self.classes[touched[:, :, None, 1], touched[:, None, :, 0]]
        conflicts = (touched_classes != point_classes[:, None, None]).any(axis=(1, 2))
        centres, centre_classes = points[conflicts], point_classes[conflicts]

        point_distances = np.abs(centres[:, None] - points).max(axis=2)
        point_distances[centre_classes[:, None] == point_classes] = np.inf
        # No cell centre is nearer than that of the cell that contains the point.
        cell_distances = np.abs((centres + 1) % cell_width - cell_width / 2).max(axis=1)
        radii = np.minimum(point_distances.min(axis=1), cell_distances)[:, None] / 2
        # Edges are rounded inwards to decimal fractions of a cell, which make shorter SVG paths.
        steps = cell_width * 10 ** np.floor(np.log10(radii / cell_width))
        boxes = np.empty((len(centres), 4))
        boxes[:, ::2] = np.ceil((centres - radii) / steps) * steps
        boxes[:, 1::2] = np.floor((centres + radii) / steps) * steps
        return self.overlay_boxes(boxes, centre_classes)
