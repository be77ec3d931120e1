"""A lesson's classroom activities. This is the only interface between a lesson and a room."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from app.charts.figure import Figure

if TYPE_CHECKING:
    from .lesson import ParameterValues

NO_ENTRIES = "**Nobody sent anything in.**"  # The summary of an activity with no submissions.


class Submission(NamedTuple):
    """One student's submission to an activity.

    Attributes
    ----------
    name : str
        The pseudonym that the room generated for the student.
    values : mapping
        The submitted parameter values, and the output of `Activity.compute_scores`.
    is_own : bool
        Whether the current visitor submitted it.
    """

    name: str
    values: Mapping[str, Any]
    is_own: bool


@dataclass(frozen=True)
class Activity:
    """An exercise in which each student submits parameter values to a shared figure.

    Parameters
    ----------
    label : str
        Completes "Students send in" in the lecturer's form.
    button_label : str
        The label of the student's submit button.
    make_figure : callable
        Takes the lecturer's `ParameterValues`, the submissions so far, and whether the round is
        revealed. Returns the class's figure.
    fixed_values : mapping
        Parameter values that the activity requires. They override the lecturer's.
    submitted_names : tuple of str
        The parameters that a student submits. All others have the lecturer's values.
    seed_parameter : str
        The parameter that is set to the student's number, so that each student has different data.
    compute_scores : callable
        Fits a student's `ParameterValues` on the server. The scores that it returns reach a
        browser only through `make_figure`.
    """

    label: str
    button_label: str
    make_figure: Callable[[ParameterValues, Sequence[Submission], bool], Figure]
    fixed_values: Mapping[str, Any]
    submitted_names: tuple[str, ...] = ()
    seed_parameter: str = ""
    compute_scores: Callable[[ParameterValues], dict[str, float]] = lambda _: {}
