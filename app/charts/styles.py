"""Series styles. Most colours are theme names, which the light and dark themes each define."""

from dataclasses import dataclass
from typing import Literal

THEME_COLOURS = ["blue", "orange", "yellow", "red", "violet", "green", "gray"]
BROWN, NEAR_BLACK, WHITE = "#a8705a", "#22252e", "#ffffff"  # The same in both themes.
SOLID, DASHED, DOTTED, DASH_DOT = (1, 0), (7, 4), (2, 3), (9, 3, 2, 3)
# A point's area in square pixels and its stroke width, by shape.
DOT_SIZES = {"filled": (18, 4.5), "hollow": (36, 1.3), "triangle": (30, 4)}


@dataclass(frozen=True)
class Style:
    """The appearance of a series.

    Parameters
    ----------
    colour : str
        An item of `THEME_COLOURS`, or a CSS colour.
    dash : tuple of int
        Alternating dash and gap lengths, in pixels.
    width : float
        The line width, in pixels.
    opacity : float
        From 0 to 1.
    shape : {"line", "filled", "hollow", "triangle"}
        A line, or the symbol of a point.
    """

    colour: str
    dash: tuple[int, ...] = SOLID
    width: float = 2.5
    opacity: float = 1.0
    shape: Literal["line", "filled", "hollow", "triangle"] = "line"

    @property
    def faint(self) -> Style:
        """A thin, translucent version of this style, for one of many repetitions."""
        return Style(self.colour, width=1.3, opacity=0.3)

    @property
    def pinned(self) -> Style:
        """A wide, translucent version of this style, for a pinned result."""
        return Style(self.colour, width=5, opacity=0.38, shape=self.shape)


# Training is blue.
TRAIN = Style("blue", DASHED, 2)
TRAIN_POINTS = Style("blue", shape="filled")

# Held-out data is orange. Several held-out curves on one chart use related hues.
TEST = Style("orange")
TEST_MEAN = VALIDATION = Style("orange", DOTTED, 2)
TEST_POINTS = Style("orange", opacity=0.9, shape="hollow")
TEST_VARIANTS = [TEST, Style("red", DASHED), Style("yellow", DASH_DOT), Style(BROWN, DOTTED)]
TEST_PARTS = [  # For stacked areas. They differ in both lightness and hue.
    Style("gray", width=10, opacity=0.25),
    Style("orange", width=10, opacity=0.8),
    Style("red", width=10),
]

# The model and its weights are violet.
MODEL = Style("violet", width=3)
WEIGHTS = Style("violet")

SINGULAR = Style("green")
LARGEST = Style("green", DOTTED)
SINGULAR_POINTS = Style("green", shape="filled")
BASELINE = Style("green", DASH_DOT, 1.8)
THEORY = Style("gray", DASH_DOT, 1.8)
TRUTH = GUIDE = Style("gray", DASHED, 1.8)
UNRELIABLE = Style("gray", width=1.8, opacity=0.45)

# A heat map is the same in both themes. Light dashes on a dark line show on any of its cells.
HEAT_MAP_LINE = Style(NEAR_BLACK, width=1.5)
HEAT_MAP_DASHES = Style(WHITE, DASHED, 1.5)
