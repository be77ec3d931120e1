"""`Figure` and `Panel`: stacked panels of layers, with a title and a text summary."""

from dataclasses import dataclass, replace

import altair as alt
import numpy as np

from . import layers
from .axes import Axis, Scale, fit_scale
from .layers import Layer
from .styles import Style

PINNED_LABEL = "Pinned"


def _make_pinned_layer(layer: Layer) -> Layer:
    """Return `layer` in the wide, translucent style of a pinned result."""
    pinned_layer = replace(
        layer, style=layer.style.pinned, name=f"{PINNED_LABEL}: {layer.name}", effects=None
    )
    if layer.pinnable:
        return pinned_layer
    mark = layers.draw_line if layer.style.shape == "line" else layers.draw_dots
    return replace(
        pinned_layer, mark=mark, table={name: layer.table[name] for name in "xy"}, options=()
    )


@dataclass(frozen=True)
class Panel:
    """One pair of axes with its layers.

    Parameters
    ----------
    x, y : Axis
        The axes.
    height : int
        The height of the plot area, in pixels.
    layers : list of Layer
        The layers, from back to front.
    has_legend : bool
        Whether named layers are listed in a legend.
    is_square : bool
        Whether the height follows the width. The following panels are then placed beside it.
    """

    x: Axis
    y: Axis
    height: int
    layers: list[Layer]
    has_legend: bool = True
    is_square: bool = False

    @property
    def legend_entries(self) -> dict[str, Style]:
        """The legend's styles, by name. All pinned curves share one entry, which is last."""
        entries = {
            layer.name: layer.style for layer in self.layers if layer.name and self.has_legend
        }
        pinned_styles = [
            entries.pop(name) for name in list(entries) if name.startswith(f"{PINNED_LABEL}: ")
        ]
        return entries | ({PINNED_LABEL: pinned_styles[0]} if pinned_styles else {})

    def compute_scales(self) -> tuple[Scale, Scale]:
        """Return the x and y scales, with ranges that contain the layers."""
        tables = [layer.table for layer in self.layers if layer.sets_range]
        has_finite_y = any(np.isfinite(t["y"]).any() for t in tables if "x" in t and "y" in t)
        x, y = (
            np.concatenate(
                [[], *(table[name] for table in tables for name in names if name in table)]
            )
            for names in (("x", "x2"), ("y", "y2") if has_finite_y else ("y", "lost"))
        )
        return fit_scale(self.x, x), fit_scale(self.y, y)

    def overlay_pinned(self, pinned: Panel) -> Panel:
        """Return a copy with the primary and pinnable layers of `pinned` behind its own."""
        pinned_layers = [
            _make_pinned_layer(layer)
            for layer in pinned.layers
            if layer.is_primary or layer.pinnable
        ]
        x_limits = (*(self.x.limits or ()), *(pinned.x.limits or ()))
        x = replace(self.x, limits=(min(x_limits), max(x_limits))) if x_limits else self.x
        # Bands are dropped, because they look too much like the pinned curves.
        current_layers = [layer for layer in self.layers if layer.mark is not layers.draw_area]
        return replace(self, x=x, layers=pinned_layers + current_layers)


@dataclass(frozen=True)
class Figure:
    """A chart with its title and summary.

    Parameters
    ----------
    title : str
        The alternative text, and the title of an exported image.
    summary : str
        What the figure shows, in Markdown.
    chart : list of Panel, or an Altair chart
        Panels, from top to bottom. An Altair chart is slower to send, and can't show a pin.
    pinnable : bool
        Whether the figure consists of curves, so that a pinned result can be drawn behind them.
    click_parameter : str
        The parameter that a click on the last panel sets to the x value.
    drag_label : str
        The text shown while a point is dragged.
    """

    title: str
    summary: str
    chart: (
        list[Panel]
        | alt.Chart
        | alt.LayerChart
        | alt.VConcatChart
        | alt.HConcatChart
        | alt.FacetChart
    )
    pinnable: bool = True
    click_parameter: str = ""
    drag_label: str = ""

    @property
    def editable_tables(self) -> list[str]:
        """The dataset names of the first panel's layers of draggable points."""
        indexed_layers = enumerate(self.panels[0].layers if self.panels else [])
        return [
            f"layer0_{layer_index}"
            for layer_index, layer in indexed_layers
            if "point" in layer.table
        ]

    def find_tracking_lines(self, parameter_name: str) -> list[str]:
        """Return the dataset names of the vertical lines that track `parameter_name`."""
        return [
            f"layer{index}_{layer_index}"
            for index, panel in enumerate(self.panels)
            for layer_index, layer in enumerate(panel.layers)
            if layer.tracked_parameter == parameter_name
        ]

    @property
    def subfigures(self) -> list[Figure]:
        """The parts that are rendered as separate charts, side by side on a wide page."""
        if len(self.panels) < 2 or not self.panels[0].is_square:
            return [self]
        return [
            replace(self, chart=self.panels[:1], click_parameter=""),
            replace(self, chart=self.panels[1:]),
        ]

    @property
    def panels(self) -> list[Panel]:
        return self.chart if isinstance(self.chart, list) else []

    def expand_y_limits(self, other: Figure) -> Figure:
        """Return a copy whose y axes also span those of `other`, to steady them during a drag."""
        panels = []
        for panel, other_panel in zip(self.panels, other.panels, strict=True):
            scale, other_scale = panel.compute_scales()[1], other_panel.compute_scales()[1]
            y = replace(
                panel.y, limits=(min(scale.low, other_scale.low), max(scale.high, other_scale.high))
            )
            panels.append(replace(panel, y=y))
        return replace(self, chart=panels)

    def overlay_pinned(self, pinned: Figure) -> Figure:
        """Return a copy with the curves of `pinned` behind its own, wide and translucent."""
        pairs = zip(self.panels, pinned.panels, strict=True)
        # Only the first panel gains a legend because of the pin.
        panels = [
            replace(
                panel.overlay_pinned(pinned_panel),
                has_legend=panel is self.panels[0] or len(panel.legend_entries) > 1,
            )
            for panel, pinned_panel in pairs
        ]
        return replace(self, chart=panels)
