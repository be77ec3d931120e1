"""The definition of a lesson's figure: its ID, its factory, its metrics and its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from app.charts.figure import Figure

from .content import Question

if TYPE_CHECKING:
    from .lesson import Lesson, ParameterValues

type FigureFactory[R = Any] = Callable[[R], Figure]  # `R` is the lesson's result type.
Metrics = Mapping[str, str] | pd.DataFrame


@dataclass(frozen=True)
class FigureDefinition[R = Any]:
    """One figure of a lesson. Each callable takes the lesson's result, of type `R`.

    Parameters
    ----------
    id : str
        The value of `figure=` in URLs, and part of export file names. It must never change.
    make_figure : callable
        Returns the `Figure`.
    make_metrics : callable, optional
        Returns the metrics shown beside the figure: formatted values by label, or a table.
    is_standalone : bool
        Whether the figure depends only on the parameters whose `figure_id` is `id`.
    is_available : callable
        Returns whether the result has this figure.
    make_question : callable, optional
        Replaces `Lesson.make_question` when only this figure's controls are visible.
    """

    id: str
    make_figure: FigureFactory[R]
    make_metrics: Callable[[R], Metrics] | None = None
    is_standalone: bool = False
    is_available: Callable[[R], bool] = lambda _: True
    make_question: Callable[[R], Question] | None = None

    def list_dependencies(self, lesson: Lesson) -> list[str]:
        """Return the names of the parameters of `lesson` that can affect this figure."""
        shared_names = [] if self.is_standalone else lesson.find_parameter_names(figure_id="")
        return lesson.find_parameter_names(figure_id=self.id) + shared_names

    def list_caption_parameters(self, parameters: ParameterValues) -> list[str]:
        """Return the active dependencies to caption: tabs, result parameters, then the figure's."""
        lesson = parameters.lesson
        candidates = [
            *lesson.find_parameter_names(is_tab=True),
            *parameters.result_parameter_names,
            *lesson.find_parameter_names(figure_id=self.id),
        ]
        relevant = set(self.list_dependencies(lesson)) & set(parameters.active_names)
        return [name for name in dict.fromkeys(candidates) if name in relevant]
