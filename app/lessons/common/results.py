"""Compute a lesson's result, figures, metrics and captions from a `PageState`, without Streamlit.

Examples
--------
>>> from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
>>> results = PageResults.from_state(PageState(POLYNOMIAL.make_parameters(degree=9)))
>>> results.current.fits.degree
9
>>> definition = results.figure_definitions["fit_and_errors"]
>>> figure, pinned_figure = results.get_figure(definition.make_figure)
>>> metrics = definition.make_metrics(results.current)
>>> paragraphs = results.captions.paragraphs
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from app.charts.figure import Figure
from app.state import Captions, FigureDefinition, PageState
from app.state.cpu_limit import compute_remaining_seconds
from app.state.figure_definition import FigureFactory
from core.work.context import CpuBudget, OverLimitError, override_context

QUICK_RESULT_CPU_SECONDS = 0.12  # The CPU budget of `get_results_if_ready`.
FIRST_PARTIAL_CPU_SECONDS = 0.08  # The target cost of the first partial result.
SLOW_RESULT_CPU_SECONDS = 2.0  # A result that costs more gets a second partial result.


@dataclass(frozen=True)
class PageResults:
    """The results for one `PageState`, with their captions and figures computed on demand.

    Attributes
    ----------
    state : PageState
        The state that the results were first computed for. The reference keeps the lesson alive,
        so the `id(lesson)` in the `_live_results` key is not reused.
    current
        The value of `Lesson.compute_result` for the current parameters. Each lesson has its own
        result type.
    pinned
        The same for the pinned parameters. None if there is no pin, if the pin is not comparable,
        or if computing both results would exceed the CPU limit.
    """

    state: PageState
    current: Any
    pinned: Any
    _figure_cache: dict[FigureFactory, tuple[Figure, Figure | None]] = field(default_factory=dict)

    @staticmethod
    def from_state(state: PageState) -> PageResults:
        """Compute the results for `state`, or return a live instance with the same parameters."""
        current, pinned = state.parameters, state.pinned_parameters
        lesson = current.lesson
        key = repr((id(lesson), current.values, pinned and pinned.values))
        if existing := _live_results.get(key):
            return existing
        is_comparable = (
            pinned
            and lesson.is_pin_comparable(current, pinned)
            and compute_remaining_seconds(current, pinned) >= 0
        )
        results = PageResults(
            state,
            lesson.compute_result(current),
            lesson.compute_result(pinned) if pinned and is_comparable else None,
        )
        return _live_results.setdefault(key, results)

    @cached_property
    def captions(self) -> Captions:
        """The captions of the current result."""
        return self.state.parameters.lesson.make_captions(self.current)

    @property
    def figure_definitions(self) -> dict[str, FigureDefinition]:
        """The figures available for the current result, by ID. The main figure is first."""
        figures = self.state.parameters.lesson.figures
        return {figure.id: figure for figure in figures if figure.is_available(self.current)}

    def get_figure(self, make_figure: FigureFactory) -> tuple[Figure, Figure | None]:
        """Build a figure for the current result, and cache it on this instance.

        Parameters
        ----------
        make_figure : FigureFactory
            Builds a figure from the lesson's result, e.g. `FigureDefinition.make_figure`.

        Returns
        -------
        figure : Figure
            The current figure, with the pinned figure overlaid if there is one.
        pinned_figure : Figure or None
            None if `self.pinned` is None, or if the figure is not pinnable or has no panels.
        """
        if make_figure not in self._figure_cache:
            figure, pinned_figure = make_figure(self.current), None
            if self.pinned is not None and figure.pinnable and figure.panels:
                figure = figure.overlay_pinned(pinned_figure := make_figure(self.pinned))
            self._figure_cache[make_figure] = figure, pinned_figure
        return self._figure_cache[make_figure]


# Concurrent page runs with equal parameters share one instance, e.g. when a class opens the same
# URL. The references are weak. Each upload has its own `Lesson`, so uploads never share a key.
_live_results: WeakValueDictionary[str, PageResults] = WeakValueDictionary()


def get_results_if_ready(state: PageState) -> PageResults | None:
    """Return the results, or None if the uncached work exceeds `QUICK_RESULT_CPU_SECONDS`."""
    with suppress(OverLimitError), override_context(cpu_budget=CpuBudget(QUICK_RESULT_CPU_SECONDS)):
        return PageResults.from_state(state)
    return None


def iter_partial_states(state: PageState) -> Iterator[tuple[PageState, int, int]]:
    """Yield `(partial_state, partial_count, total_count)` for copies of `state` with fewer trials.

    The first costs about `FIRST_PARTIAL_CPU_SECONDS`. If the full result costs more than
    `SLOW_RESULT_CPU_SECONDS`, another has half of the trials. Trials are cached individually, so
    none is computed twice.
    """
    current, pinned = state.parameters, state.pin
    for name in current.find_names_with_role("repetitions"):
        total_count, cpu_seconds = current[name], current.estimated_seconds or 1
        partial_counts = {max(int(total_count * FIRST_PARTIAL_CPU_SECONDS / cpu_seconds), 1)}
        if cpu_seconds > SLOW_RESULT_CPU_SECONDS:
            partial_counts.add((total_count + 1) // 2)
        for partial_count in sorted(partial_counts):
            partial_pin = pinned and pinned.replace(**{name: min(partial_count, pinned[name])})
            if partial_count < total_count:
                parameters = current.replace(**{name: partial_count})
                partial_state = replace(state, parameters=parameters, pin=partial_pin)
                yield partial_state, partial_count, total_count
