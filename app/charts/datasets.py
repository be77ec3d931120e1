"""Build a figure's datasets. They hold all that a slider changes, so the browser keeps its view."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from app.formatting import IMPRECISE_LABEL, format_number

from . import layers
from .axes import Scale, make_ticks
from .figure import Figure, Panel
from .layers import Layer

MAX_TOOLTIP_COUNT = 48
# The width of a legend symbol, including its padding.
LEGEND_SYMBOL_WIDTH_EM = 3.2
LETTER_WIDTH_EM = 0.47  # The average over letters.
Table = dict[str, Any]  # Columns, by name.


def make_datasets(figure: Figure, include_tooltips: bool = True) -> dict[str, Table]:
    """Return the tables that `build_spec(figure)` refers to, by dataset name."""
    datasets = {}
    for index, panel in enumerate(figure.panels):
        x, y = panel.compute_scales()
        legend_names = list(panel.legend_entries)
        if any("lost" in layer.table for layer in panel.layers):
            legend_names.append(IMPRECISE_LABEL.capitalize())
        datasets[f"axes{index}"] = _make_axes_table(panel, x, y, legend_names)
        datasets[f"key{index}"] = {"name": legend_names if len(legend_names) > 1 else []}
        if include_tooltips:
            datasets[f"tips{index}"] = _make_tooltip_table(panel, x, y)
        for layer_index, layer in enumerate(panel.layers):
            datasets[f"layer{index}_{layer_index}"] = _make_layer_table(
                layer, x, y, include_tooltips
            )
    if figure.click_parameter and include_tooltips:
        strips = datasets[f"tips{index}"]
        strips["picks"] = [figure.click_parameter] * len(strips["at"])
    return datasets


def _make_axes_table(panel: Panel, x: Scale, y: Scale, legend_names: list[str]) -> Table:
    """Return one row with the axis ranges, titles and ticks, and the legend's width in em."""
    entry_widths = [LEGEND_SYMBOL_WIDTH_EM + LETTER_WIDTH_EM * len(name) for name in legend_names]
    row: Table = {"key_width": sum(entry_widths), "widest_entry": max(entry_widths, default=1)}
    for name, scale, max_tick_count in (("x", x, 7), ("y", y, max(3, panel.height // 24))):
        labels = make_ticks(scale, max_tick_count)
        row |= {
            f"{name}0": scale.low,
            f"{name}1": scale.high,
            f"{name}_title": scale.axis.title,
            f"{name}_ticks": "|".join(map(repr, labels)),
            f"{name}_labels": "|".join(labels.values()),
        }
    return {name: [value] for name, value in row.items()}


def _make_layer_table(layer: Layer, x: Scale, y: Scale, include_tooltips: bool) -> Table:
    """Return the table of `layer`, clipped to the scales `x` and `y`, with its tooltips."""
    table = dict(layer.table)
    if "label" in table:
        inside = np.ones(len(table["label"]), bool)
        for name, scale in (("x", x), ("y", y)):
            if name in table:
                inside &= (table[name] >= scale.low) & (table[name] <= scale.high)
        table = {name: np.asarray(column)[inside] for name, column in table.items()}
        # In the bottom 10% of the panel, a label below its point would cover the tick labels.
        if "below" in table and y.axis.scale == "linear":
            table["below"] = table["below"].astype(bool) & (y.normalise(table["y"]) > 0.1)
        return table | ({"across": x.normalise(table["x"])} if "x" in table else {})
    if include_tooltips and layer.mark is layers.draw_dots:
        points = zip(table["x"].tolist(), table["y"].tolist(), strict=True)
        format_y = y.axis.format_value if y.axis.value_format else partial(format_number, digits=4)
        table["tip"] = [f"{layer.name}\n{x.axis.format_value(a)}, {format_y(b)}" for a, b in points]
    return table | {
        name: y.clip_to_drawable(table[name]) for name in ("y", "y2", "lost") if name in table
    }


def _make_tooltip_table(panel: Panel, x_scale: Scale, y_scale: Scale) -> Table:
    """Return invisible vertical strips, each with a tooltip of the primary curves at its x."""
    curves, axis = [layer for layer in panel.layers if layer.is_primary], x_scale.axis
    positions = np.unique(np.concatenate([[], *(layer.table["x"] for layer in curves)]))
    if len(positions) > MAX_TOOLTIP_COUNT:
        spacing: Any = np.linspace if axis.scale == "linear" else np.geomspace
        even_indices = np.searchsorted(
            positions, spacing(positions[0], positions[-1], MAX_TOOLTIP_COUNT)
        )
        labelled_positions = [
            x for layer in panel.layers if "label" in layer.table for x in layer.table.get("x", ())
        ]
        positions = np.union1d(
            positions[even_indices.clip(max=len(positions) - 1)],
            positions[np.isin(positions, labelled_positions)],
        )
    tips = [[f"{axis.title.split(' (')[0]}: {axis.format_value(x)}"] for x in positions.tolist()]
    for layer in curves:
        heights = layer.table.get("value", layer.table["y"])
        if y_scale.low == 0:  # Values that are negligible on this axis are shown as zero.
            heights = np.where(np.abs(heights) < 1e-6 * y_scale.high, 0, heights)
        values = dict(zip(layer.table["x"].tolist(), heights.tolist(), strict=True))
        for lines, x in zip(tips, positions.tolist(), strict=True):
            if x in values:
                lines.append(f"{layer.name}: {format_number(values[x])}")
    edges = np.concatenate([[x_scale.low], (positions[1:] + positions[:-1]) / 2, [x_scale.high]])
    strips = {"at": positions, "x": edges[: len(positions)], "x2": edges[1 : len(positions) + 1]}
    return strips | {"tip": ["\n".join(lines) for lines in tips]}


def to_arrow_columns(table: Table) -> dict[str, pa.Array]:
    """Convert the table to Arrow columns, in which NaN becomes null and is drawn as a gap."""
    return {
        name: pa.array(
            column.astype(np.float32) if name != "at" and is_float32_sufficient(column) else column,
            from_pandas=True,
        )
        for name, column in table.items()
    }


def is_float32_sufficient(column: object) -> bool:
    """Return whether rounding `column` to float32 is invisible. It isn't for a month of dates."""
    if not (isinstance(column, np.ndarray) and column.dtype.kind == "f" and len(column) > 40):
        return False
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    magnitude = max(-low, high)
    return bool(high - low > magnitude / 5 and 1e-20 < magnitude < 1e20 and not 0 < low < 1e-35)
