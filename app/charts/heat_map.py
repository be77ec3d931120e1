"""A heat map, which looks the same in both themes."""

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Array

from .layers import Layer, enable_tooltip, to_float_array
from .styles import Style

# Monotonic in lightness.
HEAT_COLOURS = ["#fdf3e1", "#f7c67e", "#e8833a", "#b8432f", "#5e1a3c"]


def _draw_cells(chart: alt.Chart, _: Style, *names: str) -> alt.Chart:
    shade = alt.Color("shade:Q").scale(type="log", range=HEAT_COLOURS, interpolate="lab")
    shade = shade.legend(
        title=names[2],
        orient="top",
        direction="horizontal",
        offset=20,
        titleOrient="left",
        gradientLength=170,
        gradientThickness=10,
        tickCount=3,
        format=",.3~r",
        labelOverlap="greedy",
        labelSeparation=12,
    )
    tips = [
        alt.Tooltip(f"{column}:Q", title=name, format=",.3~r")
        for column, name in zip(("across", "up", "value"), names, strict=True)
    ]
    boxes = chart.mark_rect(clip=True).encode(x="x:Q", x2="x2", y="y:Q", y2="y2", color=shade)
    return enable_tooltip(boxes.encode(tooltip=tips))


def make_heat_map(x: ArrayLike, y: ArrayLike, values: Array, names: tuple[str, str, str]) -> Layer:
    """Return a heat map layer, with a logarithmic colour scale.

    Parameters
    ----------
    x : array-like of shape (n_columns,)
        The centres of the columns.
    y : array-like of shape (n_rows,)
        The centres of the rows.
    values : ndarray of shape (n_rows, n_columns)
        The cell values. A cell that isn't finite is blank.
    names : tuple of str
        The labels of `x`, `y` and `values`, for tooltips and the legend.
    """
    rows, columns = np.nonzero(np.isfinite(values))
    x_edges, y_edges = compute_cell_edges(x), compute_cell_edges(y)
    finite_values = values[rows, columns]
    # Clip the values, or a few extremes would take up most of the colour scale.
    shades = (
        finite_values.clip(*np.quantile(finite_values, [0.01, 0.99]))
        if len(finite_values)
        else finite_values
    )
    table = {
        "x": x_edges[columns],
        "x2": x_edges[columns + 1],
        "y": y_edges[rows],
        "y2": y_edges[rows + 1],
        "shade": shades.clip(min=1e-16),
        "across": to_float_array(x)[columns],
        "up": to_float_array(y)[rows],
        "value": finite_values,
    }
    return Layer(_draw_cells, table, options=names)


def compute_cell_edges(centres: ArrayLike) -> Array:
    """Return the edges, (n_cells + 1,), of the cells with `centres`, (n_cells,)."""
    centres = to_float_array(centres)
    midpoints = (centres[1:] + centres[:-1]) / 2
    return np.concatenate(
        [2 * centres[:1] - midpoints[0], midpoints, 2 * centres[-1:] - midpoints[-1]]
    )


def compute_outer_edges(centres: ArrayLike) -> tuple[float, float]:
    """Return the axis limits that exactly contain the cells with `centres`, (n_cells,)."""
    first, *_, last = compute_cell_edges(centres).tolist()
    return first, last
