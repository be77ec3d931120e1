"""Export a figure as PNG or SVG, captioned with its parameter values."""

import textwrap
from collections.abc import Mapping
from typing import Any, Literal

import pyarrow as pa

from app.charts.datasets import make_datasets, to_arrow_columns
from app.charts.figure import Figure
from app.charts.spec import build_spec
from app.charts.styles import NEAR_BLACK
from core.child_process import call_in_child
from core.work.memory import MIB, reserve_memory

from .converter import convert_chart

FileType = Literal["png", "svg"]

IMAGE_WIDTH_PIXELS, SQUARE_SIDE_PIXELS, TEXT_SIZE = 900, 640, 14
MUTED_COLOUR, GRID_COLOUR = "#555a65", "#e3e3e3"
CONVERTER_BYTES = 120 * MIB


def export_figure(
    figure: Figure, notes: list[str], palette: Mapping[str, str], file_type: FileType
) -> bytes:
    """Return the image's bytes. `notes` is its subtitle, and `palette` maps theme colour names."""
    if isinstance(figure.chart, list):
        chart = _resolve_theme_colours(build_spec(figure, TEXT_SIZE), palette)
        chart["datasets"] = {
            name: pa.table(to_arrow_columns(table)).to_pylist()
            for name, table in make_datasets(figure).items()
        }
        for index, panel in enumerate(chart["vconcat"]):
            # vl-convert gives an empty legend an infinite size.
            if not chart["datasets"][f"key{index}"]:
                panel["layer"].pop()
    else:
        chart = figure.chart.configure_axis().to_dict()
    is_square = bool(figure.panels and figure.panels[0].is_square)
    for view in (chart, *chart.get("vconcat", [])):
        view["width"] = SQUARE_SIDE_PIXELS if is_square else IMAGE_WIDTH_PIXELS
    if is_square:  # The axes and legend must not reduce the plot area's width.
        chart["vconcat"][0]["height"], chart["autosize"] = SQUARE_SIDE_PIXELS, "pad"
        chart["params"].append({"name": "width", "value": SQUARE_SIDE_PIXELS})
    if notes:  # With `bare=1` there are no notes, and no title.
        lines = [line for note in notes for line in textwrap.wrap(note, 100 if is_square else 140)]
        title_options = {"anchor": "start", "fontSize": 20, "color": NEAR_BLACK, "offset": 14}
        subtitle_options = {
            "subtitleColor": MUTED_COLOUR,
            "subtitleFontSize": 13,
            "subtitlePadding": 8,
        }
        chart["title"] = {
            "text": figure.title,
            "subtitle": lines,
            **title_options,
            **subtitle_options,
        }
    chart |= {"padding": 20, "background": "white"}
    chart["config"]["axis"] |= {
        "gridColor": GRID_COLOUR,
        "labelColor": MUTED_COLOUR,
        "titleColor": MUTED_COLOUR,
    }
    with reserve_memory(CONVERTER_BYTES):
        return call_in_child(convert_chart, chart, file_type)


def _resolve_theme_colours(node: Any, palette: Mapping[str, str], key: str = "") -> Any:
    """Return the spec `node` with each theme colour name replaced from `palette`."""
    if isinstance(node, dict):
        return {name: _resolve_theme_colours(value, palette, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_resolve_theme_colours(value, palette, key) for value in node]
    return palette.get(node, node) if key in ("range", "value") else node
