"""Build a figure's Vega-Lite spec. It holds nothing that a slider changes, so it is cached."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import altair as alt

from .axes import SYMLOG_THRESHOLD, Axis
from .figure import Figure
from .layers import Mark
from .legend import make_legend_layer
from .styles import Style

INDEPENDENT_SCALES = alt.Resolve(
    scale=dict.fromkeys(["color", "strokeDash", "strokeWidth", "size", "shape"], "independent")
)


class _PanelStructure(NamedTuple):
    """A panel without its data."""

    x: Axis
    y: Axis
    x_is_labelled: bool
    height: int
    marks: tuple[tuple[Mark, Style, tuple[Hashable, ...]], ...]
    legend_styles: tuple[Style, ...]


def get_structure(figure: Figure) -> tuple[_PanelStructure, ...]:
    """Return the hashable structure of `figure`. Equal structures have the same spec."""
    panels = figure.panels
    return tuple(
        _PanelStructure(
            panel.x.structure,
            panel.y.structure,
            not (below and below.x == panel.x),
            panel.height,
            tuple((layer.mark, layer.style, layer.options) for layer in panel.layers),
            tuple(panel.legend_entries.values()),
        )
        for panel, below in zip(panels, [*panels[1:], None], strict=True)
    )


@alt.utils.schemapi.debug_mode(False)  # Only the finished spec matches the schema, not its parts.
def build_spec(figure: Figure, text_size: int = 13) -> dict[str, Any]:
    """Return the Vega-Lite spec for `make_datasets(figure)`. `text_size` is in pixels."""
    structures, is_clickable = get_structure(figure), bool(figure.click_parameter)
    last_index = len(structures) - 1
    panels = [
        _build_panel(i, panel, text_size, is_clickable and i == last_index)
        for i, panel in enumerate(structures)
    ]
    chart = alt.TopLevelVConcatSpec(
        vconcat=panels,
        spacing=4,
        params=[alt.VariableParameter(name="text_size", value=text_size)],
        resolve=INDEPENDENT_SCALES,
        padding={"left": 2, "top": 2, "right": 8, "bottom": 2},
        autosize={"type": "fit-x", "contains": "padding"},
        usermeta={"embedOptions": {"renderer": "svg"}},
        config=alt.Config(
            view=alt.ViewConfig(stroke=None),
            mark=alt.MarkConfig(aria=False),
            text=alt.MarkConfig(fontSize=text_size),
            # An axis's description for screen readers would not follow the data.
            axis=alt.AxisConfig(
                aria=False,
                labelFontSize=text_size - 1,
                titleFontSize=text_size,
                titleFontWeight=600,
            ),
            legend=alt.LegendConfig(
                labelFontSize=text_size, titleFontSize=text_size, labelLimit=300
            ),
        ),
    )
    vega_lite_spec: dict[str, Any] = chart.to_dict(validate=False, context={"top_level": False})
    # Add what Altair would reject: a title as an expression, and the legend's layout.
    for index, panel in enumerate(vega_lite_spec["vconcat"]):
        for name, channel in panel["layer"][0]["encoding"].items():
            channel["axis"].setdefault("title", {"expr": f"data('axes{index}')[0].{name}_title"})
    vega_lite_spec["config"]["legend"]["layout"] = {"top": {"anchor": "end"}}
    return vega_lite_spec


def _build_panel(
    index: int, panel: _PanelStructure, text_size: int, is_clickable: bool
) -> alt.LayerSpec:
    margin = 0.0 if panel.y.title_only else 3.4 * text_size
    row = f"data('axes{index}')[0]"
    x_options: dict[str, Any] = {"titlePadding": 2, "labelFlush": True, "labelPadding": 3}
    x_options |= {"grid": False, "domain": True, "ticks": True, "tickSize": 4}
    x_options |= {} if panel.x_is_labelled else {"title": None, "labels": False}
    # A horizontal title above the axis is easier to read than a rotated one beside it.
    y_options: dict[str, Any] = {"titleAngle": 0, "titleAlign": "left", "titleBaseline": "bottom"}
    y_options |= {"titleX": -margin, "titleY": -text_size - 10, "minExtent": margin}
    y_options |= {"grid": True, "labelPadding": 6, "labelFlush": False}
    axes = alt.Chart(alt.NamedData(f"axes{index}")).transform_filter("false").mark_point()
    axes = axes.encode(
        alt.X(
            "x:Q",
            **_make_position_encoding(
                panel.x, f"{row}.x", alt.expr("max(4, width / 90)"), x_options
            ),
        ),
        alt.Y(
            "y:Q",
            **_make_position_encoding(panel.y, f"{row}.y", min(5, panel.height // 28), y_options),
        ),
    )
    strips = (
        alt.Chart(alt.NamedData(f"tips{index}"), name=f"tips{index}")
        .mark_rect(fill="transparent", cursor="pointer" if is_clickable else "default")
        .encode(alt.X("x:Q"), alt.X2("x2"), alt.Tooltip("tip:N"))
    )
    mark_charts = []
    for layer_index, (mark, style, options) in enumerate(panel.marks):
        name = f"layer{index}_{layer_index}"
        chart = alt.Chart(alt.NamedData(name)).encode(color=alt.ColorValue(style.colour))
        mark_chart = mark(chart, style, *options)
        mark_charts += mark_chart if isinstance(mark_chart, list) else [mark_chart]
    # The strips go behind, so that dots and cells keep their own tooltips.
    stacked = [axes, strips, *mark_charts, make_legend_layer(index, panel.legend_styles)]
    # `alt.layer` and `alt.vconcat` copy their parts so often that a figure would take seconds.
    return alt.LayerSpec(
        layer=stacked, name=f"panel{index}", height=panel.height, resolve=INDEPENDENT_SCALES
    )


def _make_position_encoding(
    axis: Axis, prefix: str, tick_count: Any, axis_options: dict[str, Any]
) -> dict[str, Any]:
    """Return a scale and axis that read range and ticks from columns starting with `prefix`."""
    scale = alt.Scale(type=axis.scale, domain=alt.expr(f"[{prefix}0, {prefix}1]"), nice=False)
    guide = alt.Axis(labelOverlap="greedy", labelSeparation=4, tickCount=tick_count, **axis_options)
    if axis.reverse:
        scale.reverse = True
    if axis.title_only:
        guide.labels = guide.ticks = guide.domain = guide.grid = False
    if axis.scale == "symlog":
        scale.constant = SYMLOG_THRESHOLD
    if axis.scale == "linear":
        scale.zero = False
    if axis.scale != "linear" or axis.category_names or axis.value_format:
        ticks, labels = (f"split({prefix}_{part}, '|')" for part in ("ticks", "labels"))
        guide.values, guide.tickCount = alt.expr(ticks), 99  # A lower count would drop some ticks.
        guide.labelExpr = f"{labels}[indexof({ticks}, datum.value)]"
    elif axis.is_integer:
        guide.tickMinStep, guide.format = 1, ",d"
    else:  # Drop the thousands separator below 10,000, so that a year isn't shown as 2,007.
        guide.labelExpr = "abs(datum.value) < 1e4 ? replace(datum.label, ',', '') : datum.label"
    return {"scale": scale, "axis": guide}
