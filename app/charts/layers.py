"""`Layer`, an Altair mark with its table, and the layers that several lessons use.

A `make_*` function returns a `Layer`. A `draw_*` function is a mark: it takes an empty `alt.Chart`
and a `Style`, and returns a chart or a list of charts. A mark runs once for each spec, so anything
that a slider can change belongs in the table. A lesson can define its own marks.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Array, BoolArray
from core.experiments.extrema import CurvePoint
from core.experiments.spread import Spread

from . import styles
from .axes import SYMLOG_THRESHOLD
from .styles import Style

# Larger sets of dots have half the opacity, so that curves show through.
MAX_OPAQUE_DOT_COUNT = 100
GAP_OPTIONS: dict[str, Any] = {"clip": True, "invalid": "break-paths-show-domains"}
X, Y = alt.X("x:Q"), alt.Y("y:Q")  # Shared, because Altair takes 3 ms to parse each "x:Q".
BACKGROUND = alt.expr("background")

type Mark = Callable[..., alt.Chart | list[alt.Chart]]


@dataclass(frozen=True)
class Layer:
    """An Altair mark with the table that it draws.

    Parameters
    ----------
    mark : callable
        Called as `mark(chart, style, *options)`.
    table : mapping
        Columns of shape (n_rows,), by name. `x`, `x2`, `y` and `y2` are in axis units.
    style : Style
        The colour, dash pattern, width and opacity.
    name : str
        The legend entry, or "" for none.
    is_primary : bool
        Whether the layer is listed in the panel's tooltips, and is drawn for a pinned result.
    pinnable : bool
        Whether the layer is drawn for a pinned result, without being listed in tooltips.
    sets_range : bool
        Whether the axis ranges must contain the layer.
    options : tuple
        Additional hashable arguments for `mark`.
    tracked_parameter : str
        The parameter whose value is the layer's x. The browser moves the layer with that slider,
        even without frames.
    effects : callable, optional
        Returns the derivative of each column with respect to each editable point's label, as
        arrays of shape (n_points, n_rows) by column name.
    under_pointer : callable, optional
        For a square panel, returns a table of which one row is drawn, with its `tag` as text. A
        row with a nonzero `point` is selected when the pointer is on its (x, y), or on its
        (point_x, point_y) if rows are boxes with x2 and y2. Elsewhere, the nearest row with
        `point` 0 is selected.
    """

    mark: Mark
    table: Mapping[str, Any]
    style: Style = styles.GUIDE
    name: str = ""
    is_primary: bool = False
    pinnable: bool = False
    sets_range: bool = True
    options: tuple[Hashable, ...] = ()
    tracked_parameter: str = ""
    effects: Callable[[], Mapping[str, Array]] | None = None
    under_pointer: Callable[[], Mapping[str, Any]] | None = None


def to_float_array(values: ArrayLike) -> Array:
    """Return `values` as a float64 array with at least one dimension."""
    return np.atleast_1d(np.asarray(values, dtype=float))


def draw_line(chart: alt.Chart, style: Style) -> alt.Chart:
    """Draw the columns `x` and `y` as one line for each value of `strand`."""
    mark_options: dict[str, Any] = {"strokeWidth": style.width}
    if style.dash != styles.SOLID:  # A gapless dash pattern takes 1 s to render on a jagged curve.
        mark_options["strokeDash"] = list(style.dash)
    line: alt.Chart = chart.mark_line(
        strokeJoin="round", opacity=style.opacity, **mark_options, **GAP_OPTIONS
    )
    return line.encode(X, Y, alt.Detail("strand:N"))


def draw_line_with_unreliable(chart: alt.Chart, style: Style) -> list[alt.Chart]:
    """Draw the column `y` in `style`, over the unreliable values in `lost` in grey."""
    grey = draw_line(chart, styles.UNRELIABLE).encode(alt.Y("lost:Q"), color=alt.ColorValue("gray"))
    return [grey.transform_filter("isDefined(datum.lost)"), draw_line(chart, style)]


def make_line(
    name: str, style: Style, x: ArrayLike, y: ArrayLike, reliable: ArrayLike = True
) -> Layer:
    """Return a primary curve, which is grey where it is unreliable.

    Parameters
    ----------
    name : str
        The legend entry.
    style : Style
        The line style.
    x, y : array-like of shape (n_points,)
        The coordinates. NaN in `y` leaves a gap.
    reliable : bool or array-like of shape (n_points,)
        False where `y` is beyond floating-point precision.
    """
    x, y = to_float_array(x), to_float_array(y)
    table = {"x": x, "y": np.where(reliable, y, np.nan)}
    if not np.all(reliable):
        near_gap = np.convolve(np.isnan(table["y"]), [1, 1, 1])[1:-1] > 0
        table["lost"] = np.where(near_gap, y, np.nan)
    return Layer(draw_line_with_unreliable, table, style, name, is_primary=True)


def make_median_line(name: str, style: Style, curve: Spread) -> Layer:
    """Return a primary curve of the median over trials.

    Parameters
    ----------
    name : str
        The legend entry.
    style : Style
        The line style.
    curve : Spread
        The values of each trial at each x.
    """
    return make_line(name, style, curve.x, curve.median, curve.reliable)


def make_background_curves(name: str, style: Style, x: ArrayLike, curves: ArrayLike) -> Layer:
    """Return a layer of curves that doesn't affect the axis ranges.

    Parameters
    ----------
    name : str
        The legend entry.
    style : Style
        The line style.
    x : array-like of shape (n_points,)
        The x coordinates of every curve.
    curves : array-like of shape (n_curves, n_points) or (n_points,)
        The y coordinates.
    """
    x, rows = to_float_array(x), np.atleast_2d(to_float_array(curves))
    table = {"x": np.tile(x, len(rows)), "y": rows.ravel()}
    table["strand"] = np.repeat(np.arange(len(rows), dtype=np.int16), len(x))
    return Layer(draw_line, table, style, name, sets_range=False)


def draw_area(chart: alt.Chart, style: Style) -> alt.Chart:
    """Draw the area between the columns `y` and `y2`, along `x`."""
    area: alt.Chart = chart.mark_area(opacity=style.opacity, **GAP_OPTIONS)
    return area.encode(X, Y, alt.Y2("y2"))


def make_quartile_band(style: Style, curve: Spread) -> Layer:
    """Return a band from the 25th to the 75th percentile over trials.

    Parameters
    ----------
    style : Style
        The colour. The band has a fixed opacity.
    curve : Spread
        The values of each trial at each x.
    """
    low, high = (np.where(curve.reliable, curve.quantile(q), np.nan) for q in (0.25, 0.75))
    mask = select_downsampled_points(high)
    table = {"x": to_float_array(curve.x[mask]), "y": low[mask], "y2": high[mask]}
    return Layer(draw_area, table, replace(style, opacity=0.17), sets_range=False)


def make_median_with_band(name: str, style: Style, curve: Spread) -> list[Layer]:
    """Return `make_quartile_band(style, curve)` and `make_median_line(name, style, curve)`."""
    return [make_quartile_band(style, curve), make_median_line(name, style, curve)]


def select_downsampled_points(y: Array, target_count: int = 80) -> BoolArray:
    """Return a mask, (n_points,), of evenly spaced points and those at gaps or jumps.

    Parameters
    ----------
    y : ndarray of shape (n_points,)
        A background curve. A jump is a step of more than 0.2 in its natural logarithm.
    target_count : int
        The maximum number of evenly spaced points.
    """
    jumps = np.diff(np.isnan(y)) | (np.abs(np.diff(np.log(y.clip(min=SYMLOG_THRESHOLD)))) > 0.2)
    evenly_spaced = np.arange(len(y)) % (1 + len(y) // target_count) == 0
    return np.asarray(evenly_spaced | np.append(jumps, True) | np.append(True, jumps))


def enable_tooltip(chart: alt.Chart) -> alt.Chart:
    """Name `chart` so that it gets tooltips. The CSS disables pointer events on other marks."""
    return chart.properties(name=f"{chart.data.name}_tip")


def draw_dots(chart: alt.Chart, style: Style) -> alt.Chart:
    """Draw the columns `x` and `y` as points, with the column `tip` as their tooltips."""
    size, stroke_width = styles.DOT_SIZES[style.shape]
    opacity = alt.expr(f"{style.opacity} / (datum.crowded ? 2 : 1)")
    point = chart.mark_point(filled=False, size=size, strokeWidth=stroke_width, opacity=opacity)
    return enable_tooltip(point.encode(X, Y, alt.Tooltip("tip:N")))


def make_dots(name: str, style: Style, x: ArrayLike, y: ArrayLike) -> Layer:
    """Return a scatter layer.

    Parameters
    ----------
    name : str
        The legend entry, and the first line of each tooltip.
    style : Style
        A style whose `shape` is a key of `styles.DOT_SIZES`.
    x, y : array-like of shape (n_points,)
        The coordinates.
    """
    table = {
        "x": to_float_array(x),
        "y": to_float_array(y),
        "crowded": np.full(np.size(x), np.size(x) > MAX_OPAQUE_DOT_COUNT),
    }
    return Layer(draw_dots, table, style, name)


def _draw_segments(chart: alt.Chart, _: Style) -> alt.Chart:
    rule: alt.Chart = chart.mark_rule(clip=True, opacity=0.7)
    return rule.encode(X, Y, alt.Y2("y2"))


def make_segments(style: Style, x: ArrayLike, y: ArrayLike, y2: ArrayLike) -> Layer:
    """Return vertical segments, for residuals or error bars.

    Parameters
    ----------
    style : Style
        Only its colour is used.
    x, y, y2 : array-like of shape (n_segments,)
        Each segment runs from (x, y) to (x, y2).
    """
    return Layer(
        _draw_segments,
        {"x": to_float_array(x), "y": to_float_array(y), "y2": to_float_array(y2)},
        style,
    )


def draw_label(chart: alt.Chart, halo: Any = BACKGROUND, **mark_options: Any) -> list[alt.Chart]:
    """Draw the column `label` as text, with a halo that keeps it legible over a curve.

    For a table with that column, `make_datasets` drops the rows outside the axes, and adds the
    column `across`: the x position as a fraction of the panel's width.

    Parameters
    ----------
    chart : alt.Chart
        A chart with its position encodings.
    halo : str or expression
        The halo's colour.
    **mark_options
        Arguments for `mark_text`.
    """
    middle, half_width = "datum.across * width", "length(datum.label) * text_size / 4"
    clamped_offset = alt.expr(f"clamp({middle}, {half_width}, width - {half_width}) - {middle}")
    mark_options = {"dx": clamped_offset, "text": alt.expr("datum.label")} | mark_options
    halo_mark = chart.mark_text(
        stroke=halo, strokeWidth=3, strokeJoin="round", opacity=0.8, **mark_options
    )
    return [halo_mark, chart.mark_text(**mark_options)]


def _make_label_offset(gap: int) -> Any:
    """Return the `dy` expression that puts a label `gap` pixels above or below its position."""
    return alt.expr(f"(datum.below ? 1 : -1) * (text_size / 2 + {gap})")


def _draw_vline(chart: alt.Chart, _: Style) -> list[alt.Chart]:
    positioned = chart.encode(X)
    return [
        positioned.mark_rule(strokeDash=[3, 3], opacity=0.8),
        *draw_label(positioned, y=-3, baseline="bottom"),
    ]


def make_vline(
    text: str, x: float, style: Style = styles.GUIDE, tracked_parameter: str = ""
) -> Layer:
    """Return a vertical guide line, labelled above the panel. It doesn't affect the axis ranges.

    Parameters
    ----------
    text : str
        The label.
    x : float
        The position, in axis units.
    style : Style
        Only its colour is used.
    tracked_parameter : str
        The parameter whose slider moves the line.
    """
    return Layer(
        _draw_vline,
        {"x": to_float_array(x), "label": [text]},
        style,
        sets_range=False,
        tracked_parameter=tracked_parameter,
    )


def _draw_hline(chart: alt.Chart, style: Style) -> list[alt.Chart]:
    positioned = chart.encode(Y)
    halo = styles.WHITE if style == styles.HEAT_MAP_LINE else BACKGROUND
    # The label is inset from the right edge, where a curve's last point has its own label.
    label_marks = draw_label(
        positioned,
        halo,
        x="width",
        dx=alt.expr("-4.5 * text_size"),
        dy=_make_label_offset(2),
        align="right",
    )
    return [positioned.mark_rule(strokeDash=[3, 3], opacity=0.8), *label_marks]


def make_hline(text: str, y: float, below: bool = False, style: Style = styles.GUIDE) -> Layer:
    """Return a labelled horizontal guide line.

    Parameters
    ----------
    text : str
        The label.
    y : float
        The position, in axis units.
    below : bool
        Whether the label is below the line.
    style : Style
        Only its colour is used.
    """
    return Layer(_draw_hline, {"y": to_float_array(y), "label": [text], "below": [below]}, style)


def _draw_markers(chart: alt.Chart, _: Style) -> list[alt.Chart]:
    positioned = chart.encode(X, Y)
    point = positioned.mark_circle(size=90, opacity=1, stroke=BACKGROUND, strokeWidth=1.5)
    return [point, *draw_label(positioned, dy=_make_label_offset(8), fontWeight=600)]


def make_markers(
    style: Style, points: Sequence[tuple[str, CurvePoint | None]], below: Sequence[str] = ()
) -> Layer:
    """Return a layer of labelled points.

    Parameters
    ----------
    style : Style
        Only its colour is used.
    points : sequence of (str, CurvePoint or None)
        Labels with their points. A point that is None is omitted.
    below : sequence of str
        The labels to draw below their points. The others are above.
    """
    labelled_points = [(text, point) for text, point in points if point]
    table = {
        "x": to_float_array([point.x for _, point in labelled_points]),
        "y": to_float_array([point.value for _, point in labelled_points]),
        "label": [text for text, _ in labelled_points],
        "below": [text in below for text, _ in labelled_points],
    }
    return Layer(_draw_markers, table, style)
