"""Lesson and parameter definitions, the page state and its query string. No Streamlit."""

from .activity import Activity, Submission
from .content import Captions, Preset, Question, Story
from .figure_definition import FigureDefinition
from .lesson import Lesson, ParameterValues
from .page_state import PageState
from .parameters import (
    Parameter,
    SliderPreview,
    adapt_parameter,
    make_display_switch,
    make_stop_sampler,
    restrict_parameters,
)
from .script import ReferenceScript

__all__ = [
    "Activity",
    "Captions",
    "FigureDefinition",
    "Lesson",
    "PageState",
    "Parameter",
    "ParameterValues",
    "Preset",
    "Question",
    "ReferenceScript",
    "SliderPreview",
    "Story",
    "Submission",
    "adapt_parameter",
    "make_display_switch",
    "make_stop_sampler",
    "restrict_parameters",
]
