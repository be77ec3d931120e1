"""The data model and the limits of a room. Only `repository.py` reads and writes the database."""

from dataclasses import dataclass
from typing import Any

MAX_STUDENTS_PER_ROOM = 600
MAX_ROOM_COUNT = 500  # Per database, including closed rooms.
MAX_NEW_ROOMS_PER_MINUTE = 30  # Per database.
MAX_ROOMS_PER_HOST = 20  # Per browser, including closed rooms.
MAX_ROUNDS_PER_ROOM = 300  # The limit on views: each distinct step and each repeat is one round.
MAX_PLAN_STEPS = 60
RETENTION_DAYS = 7  # A room expires this long after its last change.

ROOM_CLOSED_MESSAGE = "This room has been closed."

# A vote or an activity entry, stored as JSON. Its keys are columns of the results CSV.
Answer = dict[str, Any]


class RoomError(Exception):
    """A rejected or failed room operation. The message is shown to the student or the host."""


class DatabaseUnavailableError(RoomError):
    def __init__(self) -> None:
        super().__init__(
            "The room can't be reached just now, so nothing new is counted. The lessons still "
            "work, and the room carries on by itself when it is back."
        )


@dataclass(frozen=True)
class PlanStep:
    """A page that the host sends to the class. The field names are plan file and database keys."""

    link: str  # The page path and its complete query string: "page?name=value".
    prompt: str = ""  # User input, so it is never rendered as Markdown.
    activity: str = ""  # A key of `Lesson.activities`, or "" for none.


@dataclass(frozen=True)
class Round:
    """One presentation of a step, with its answers. "Ask again" starts a new round of that step."""

    number: int  # Unique within the room, from 1. It is `turn` in the URL and the database.
    step: PlanStep
    attempt_number: int  # Counts the rounds of `step`, from 1. It is `round` in the database.
    revealed: bool
    answers: dict[int, Answer]  # Keyed by student number.


@dataclass(frozen=True)
class Room:
    """A snapshot of a room at one revision."""

    code: str
    revision: int  # Incremented by every write to the room.
    closed: bool
    plan: tuple[PlanStep, ...]
    step_index: int  # The index in `plan` of the most recently shown plan step.
    current_round: Round
    previous_round: Round | None  # The preceding attempt at the current step.
    students: dict[str, int]  # Maps each visitor ID to a student number, from 1.
    hosts: frozenset[str]  # Visitor IDs.
