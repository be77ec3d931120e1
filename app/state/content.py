"""The containers for a lesson's text: questions, captions and presets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Question:
    """A prediction question, with its answer at the current parameter values.

    Parameters
    ----------
    text : str
        The question, in Markdown.
    options : tuple of str
        The labels of the answer buttons.
    answer : str or None
        The correct item of `options`, or None if the result is inconclusive.
    explanation : str
        The reason for `answer`, shown after the prediction.
    """

    text: str
    options: tuple[str, ...]
    answer: str | None
    explanation: str


@dataclass(frozen=True)
class Story:
    """All the text for one view of a page that has several views.

    Parameters
    ----------
    question : Question
        The prediction question.
    metrics : dict of str to str
        Formatted values, by label.
    paragraphs : list of str
        At most three paragraphs, under "What happened".
    asides : sequence of str
        Paragraphs for the expander below them.
    is_truncated : bool
        Whether the x axis ends too early to show a peak.
    """

    question: Question
    metrics: dict[str, str]
    paragraphs: list[str]
    asides: Sequence[str] = ()
    is_truncated: bool = False


@dataclass(frozen=True)
class Preset:
    """A button under "Things to try". It starts from the defaults, so its outcome is fixed.

    Parameters
    ----------
    question : str
        The button's label, and the page's lead text after a click.
    overrides : mapping
        The parameter values that differ from the defaults.
    pin_overrides : mapping, optional
        The pinned values that differ from the defaults. `{}` pins the defaults, and None clears
        the pin.
    """

    question: str
    overrides: Mapping[str, Any]
    pin_overrides: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Captions:
    """The prose that depends on a lesson's result, in Markdown. Empty strings are skipped.

    Parameters
    ----------
    paragraphs : sequence of str
        At most three paragraphs, under "What happened".
    asides : sequence of str
        Paragraphs for the expander below them.
    notes : sequence of str
        Small text under the controls.
    sections : mapping of str to sequence of str
        The paragraphs of additional sections, by ID.
    """

    paragraphs: Sequence[str] = ()
    asides: Sequence[str] = ()
    notes: Sequence[str] = ()
    sections: Mapping[str, Sequence[str]] = field(default_factory=dict)
