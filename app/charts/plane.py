"""Layers for two classes in a square panel: their points, and their decision regions.

A region is one SVG path, because a rectangle for each cell would be too slow to follow a slider.
"""

from typing import Any

import altair as alt
import numpy as np
from numpy.typing import NDArray

from core.arrays import Array, BoolArray, IntArray
from core.partition import Partition

from . import layers
from .layers import Layer
from .styles import Style

CLASS_STYLES = Style("violet", shape="filled"), Style("yellow", shape="triangle")
PATH_UNITS = 64  # The panel's side in path coordinates. Edges of a 64×64 grid are then integers.


def _find_runs(cells: BoolArray) -> IntArray:
    """Return (runs, 3): the row, start column and stop column of each run of true `cells`."""
    rows, edges = np.nonzero(np.diff(cells, prepend=False, append=False))
    return np.column_stack([rows[::2], edges[::2], edges[1::2]])


def _find_rectangles(cells: BoolArray) -> IntArray:
    """Return (rectangles, 4): start and stop columns and rows, merging runs of equal extent."""
    runs = _find_runs(cells)
    runs = runs[np.lexsort(runs.T)]
    is_first = np.ones(len(runs), bool)
    is_first[1:] = (np.diff(runs, axis=0) != [1, 0, 0]).any(axis=1)
    first, last = runs[is_first], runs[np.roll(is_first, -1)]
    return np.column_stack([first[:, 1:], first[:, 0], last[:, 0] + 1])


def _scale_edges(partition: Partition) -> tuple[Array, Array]:
    """Return the x and y edges as path coordinates, whose origin is at the top left."""
    x, y = (
        ((1 + edges) * PATH_UNITS / 2).round(3) for edges in (partition.x_edges, -partition.y_edges)
    )
    return x, y


def _format_path(template: str, *columns: Array) -> str:
    """Repeat the %-format `template` for each row of `columns`."""
    return template * len(columns[0]) % tuple(np.column_stack(columns).ravel().tolist())


def _draw_path(chart: alt.Chart, style: Style, filled: bool) -> alt.Chart:
    """Draw the column `path`. Vega scales a symbol's path by half the square root of its size."""
    mark_options: dict[str, Any] = {
        "strokeWidth": 0 if filled else style.width,
        "strokeCap": "round",
    }
    size = alt.expr(f"pow(2 * width / {PATH_UNITS}, 2)")
    symbol: alt.Chart = chart.mark_point(
        x=0, y=0, size=size, filled=filled, opacity=style.opacity, clip=True, **mark_options
    )
    return symbol.encode(shape=alt.Shape("path:N", scale=None))


def make_region_fill(style: Style, partition: Partition, label: bool = True) -> Layer:
    """Return a layer that fills one class's region.

    Parameters
    ----------
    style : Style
        Only its colour is used.
    partition : Partition
        The predicted class of each cell of the square from -1 to 1.
    label : bool
        The class to fill.
    """
    x, y = _scale_edges(partition)
    left, right, bottom, top = _find_rectangles(partition.classes == label).T
    width, height = x[right] - x[left], y[bottom] - y[top]
    # Relative commands repeat often, so they compress better than absolute ones.
    path = _format_path("M%g %gh%gv%gh-%gz", x[left], y[top], width, height, width)
    fill = Style(style.colour, opacity=0.2)
    return Layer(_draw_path, {"path": [path or "M0 0"]}, fill, options=(True,))


def make_region_borders(name: str, style: Style, *partitions: Partition) -> Layer:
    """Return a layer of decision boundaries.

    Parameters
    ----------
    name : str
        The legend entry.
    style : Style
        The line style.
    *partitions : Partition
        Each gives one path, along the edges between its classes.
    """
    paths = []
    for partition in partitions:
        (x, y), classes = _scale_edges(partition), partition.classes
        row, start, stop = _find_runs(classes[1:] != classes[:-1]).T
        horizontal = _format_path("M%g %gh%g", x[start], y[row + 1], x[stop] - x[start])
        column, start, stop = _find_runs(classes.T[1:] != classes.T[:-1]).T
        vertical = _format_path("M%g %gv%g", x[column + 1], y[stop], y[start] - y[stop])
        paths.append(horizontal + vertical or "M0 0")
    return Layer(_draw_path, {"path": paths}, style, name, options=(False,))


def _draw_class_points(chart: alt.Chart, style: Style) -> alt.Chart:
    shape, size = ("circle", 46) if style.shape == "filled" else ("triangle", 78)
    mark_options: dict[str, Any] = {
        "stroke": layers.BACKGROUND,
        "strokeWidth": 0.7,
        "opacity": style.opacity,
    }
    scaled = alt.expr(f"{size} * text_size / 13")
    points: alt.Chart = chart.mark_point(shape=shape, size=scaled, filled=True, **mark_options)
    return points.encode(layers.X, layers.Y)


def make_class_points(
    names: tuple[str, str], positions: Array, labels: BoolArray, **columns: NDArray[Any]
) -> list[Layer]:
    """Return a layer of points for each class. The classes differ in both shape and colour.

    Parameters
    ----------
    names : tuple of str
        The legend entries of class 0 and class 1.
    positions : ndarray of shape (n_points, 2)
        The x and y coordinates.
    labels : ndarray of shape (n_points,)
        The class of each point.
    **columns : ndarray of shape (n_points,)
        Additional columns for the layers' tables.
    """
    table = {"x": positions[:, 0], "y": positions[:, 1], **columns}
    return [
        Layer(
            _draw_class_points,
            {column: values[labels == n] for column, values in table.items()},
            style,
            name,
        )
        for n, (name, style) in enumerate(zip(names, CLASS_STYLES, strict=True))
    ]
