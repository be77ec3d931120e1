"""Build a panel's legend. Its labels come from a dataset, so that a slider can change them."""

from typing import Any

import altair as alt

from .styles import DOT_SIZES, UNRELIABLE, Style

SYMBOLS = {"line": "stroke", "triangle": "triangle"}


def make_legend_layer(panel_index: int, styles: tuple[Style, ...]) -> alt.Chart:
    """Return an invisible layer for the legend, which shares the title's row if both fit."""
    styles, axes = (*styles, UNRELIABLE), f"data('axes{panel_index}')[0]"
    row_width = f"{axes}.key_width * text_size"
    title_width = f"length({axes}.y_title) * text_size / 2"
    wrapped_column_count = f"max(1, floor((width / text_size + 3) / {axes}.widest_entry))"
    legend = alt.Legend(
        title=None,
        orient="top",
        columns=alt.expr(f"width > {row_width} ? {len(styles)} : {wrapped_column_count}"),
        offset=alt.expr(f"(width > {row_width} + {title_width} ? 1 : 2) * (text_size + 8)"),
        columnPadding=12,
        clipHeight=alt.expr("text_size + 2"),
        symbolOpacity=alt.expr(f"{[max(style.opacity, 0.3) for style in styles]}[datum.index]"),
    )
    sizes, widths = zip(
        *(DOT_SIZES.get(style.shape, (500, style.width)) for style in styles), strict=True
    )
    ranges: dict[Any, list[Any]] = {
        alt.Color: [style.colour for style in styles],
        alt.Shape: [SYMBOLS.get(style.shape, "circle") for style in styles],
        alt.StrokeDash: [list(style.dash) for style in styles],
        alt.StrokeWidth: list(widths),
        alt.Size: list(sizes),
    }
    channels = [
        channel(
            "name:N" if channel is alt.Shape else "name:O",
            sort=None,
            legend=legend,
            scale=alt.Scale(type="ordinal", range=values),
        )
        for channel, values in ranges.items()
    ]
    invisible: alt.Chart = alt.Chart(alt.NamedData(f"key{panel_index}")).mark_point(
        filled=False, opacity=0, x=0, y=0
    )
    return invisible.encode(*channels)
