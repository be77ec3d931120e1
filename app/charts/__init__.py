"""Altair charts whose specs are built once, and sent with fresh data on each rerun."""

from .axes import Axis
from .figure import Figure, Panel
from .layers import Layer
from .styles import Style

__all__ = ["Axis", "Figure", "Layer", "Panel", "Style"]
