"""The `Course` type, which orders the lessons and holds the supplied plans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from app.state import Lesson, PageState


@dataclass(frozen=True)
class CourseStep:
    """One step of a supplied plan, with the lecturer's notes."""

    number: int  # The value of `plan=` in URLs, so it must never change.
    minutes: int
    title: str
    notes: str  # Instructions for the lecturer.
    answer: str  # The conclusion that the class should reach.
    misconception: str
    state: PageState  # The students' page.
    prompt: str = ""  # Replaces the lesson's title in a room.
    activity: str = ""  # The key in `Lesson.activities` to run in a room.


@dataclass(frozen=True)
class Course:
    parts: Mapping[str, tuple[Lesson, ...]]  # Keyed by part name.
    teach_page: Lesson
    plans: Mapping[str, tuple[CourseStep, ...]]  # Keyed by plan name.

    @property
    def steps(self) -> dict[int, tuple[str, CourseStep]]:
        """A mapping from step number to (plan name, step)."""
        return {step.number: (name, step) for name, plan in self.plans.items() for step in plan}

    def get_adjacent_step_number(self, step_number: int, offset: int) -> int | None:
        """Return the previous (`offset` -1) or next (+1) step's number in its plan, or None."""
        plan = self.plans[self.steps[step_number][0]] if step_number in self.steps else ()
        numbers = [None, *(step.number for step in plan), None]
        return numbers[numbers.index(step_number) + offset] if plan else None

    @property
    def lessons(self) -> list[Lesson]:
        return [lesson for part in self.parts.values() for lesson in part]

    @property
    def pages(self) -> tuple[Lesson, ...]:
        return (*self.lessons, self.teach_page)

    def make_projector_state(self, step_number: int) -> PageState:
        """Return the state of the lecturer's projector page for a step."""
        return replace(self.steps[step_number][1].state, projector=True, plan=step_number)
