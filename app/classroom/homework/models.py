"""The data model of a homework: its tasks, and each student's link and answer key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import core
from app.state import PageState
from core.work.cache import LRUCache
from core.work.context import override_context

RELATIVE_TOLERANCE = 0.02  # For error values that a student reads from the page.
Cell = str | float | None


class Task(NamedTuple):
    question: str
    marking_guide: str  # What a good explanation contains, valid for every student's sample.


class NumericAnswer(NamedTuple):
    """An expected value and its absolute tolerance. Both are None if the page has no such value."""

    value: float | None
    tolerance: float | None


def make_approximate_answer(value: float | None) -> NumericAnswer:
    if value is None:
        return NumericAnswer(None, None)
    return NumericAnswer(float(f"{value:.4g}"), float(f"{RELATIVE_TOLERANCE * value:.2g}"))


def make_exact_answer(value: float | None) -> NumericAnswer:
    return NumericAnswer(value, None if value is None else 0)


AnswerKey = dict[str, NumericAnswer | str]  # Keyed by column header.


@dataclass(frozen=True)
class Homework[S = Any]:
    """A homework whose lecturer-chosen settings have type `S`."""

    name: str  # Part of the workbook's file name.
    make_tasks: Callable[[S], list[Task]]
    solve: Callable[[S, int], tuple[PageState, AnswerKey]]  # The integer is the student's seed.

    def make_student_row(self, code: str, settings: S, base_url: str) -> dict[str, Cell]:
        """Return the workbook row for one student `code`: the link, answers and tolerances."""
        # Bypass the shared cache, where these results would evict a live class's results.
        # The form has its own progress bar.
        with override_context(cache=LRUCache(0), is_background=True, on_progress=None):
            state, answers = self.solve(settings, core.homework_seed(code))
        row: dict[str, Cell] = {"Code": code, "Link": state.to_url(base_url)}
        for header, answer in answers.items():
            if isinstance(answer, NumericAnswer):
                row |= {header: answer.value, f"{header}: tolerance": answer.tolerance}
            else:
                row[header] = answer
        return row
