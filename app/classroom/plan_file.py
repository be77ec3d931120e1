"""Build plan steps from page states, and serialise and parse JSON plan files."""

import json
from collections.abc import Container, Sequence
from dataclasses import asdict, replace
from urllib.parse import parse_qsl, urlencode

from app.state import PageState
from core.escaping import collapse_whitespace, format_code_span

from .course import CourseStep
from .models import MAX_PLAN_STEPS, PlanStep, RoomError

FORMAT_KEY, FORMAT_VERSION = "overfit_lab_plan", 1
MAX_PROMPT_LENGTH = 300
MAX_LINK_LENGTH = 8000
MAX_ACTIVITY_LENGTH = 40
MAX_FILE_BYTES = 2**20
INVALID_PLAN_MESSAGE = "That file is not a plan. Choose one that was made with **Save the plan**."
# These keys describe one visitor's session, so they are removed from a step's link.
SESSION_QUERY_KEYS = ("room", "turn", "projector", "frame", "plan", "guess", "start", "homework")


def make_plan_step(state: PageState, prompt: str = "", activity: str = "") -> PlanStep:
    """Return a step whose link lists every parameter, so that new defaults don't alter it."""
    if state.parameters.lesson.private_cache:
        raise RoomError("An uploaded table stays with you, so it can't be sent to a room.")
    if definition := state.parameters.lesson.activities.get(activity):
        # Show only the controls of submitted parameters, so a student's figure matches their entry.
        hidden_names = state.parameters.lesson.list_names_except(
            list(filter(state.has_control, definition.submitted_names))
        )
        state = PageState(state.parameters.replace(**definition.fixed_values), hide=hidden_names)
    return _validate_step(PlanStep(replace(state, lowered=()).to_url("")[1:], prompt, activity))


def make_plan(steps: Sequence[CourseStep]) -> list[PlanStep]:
    return [make_plan_step(step.state, step.prompt, step.activity) for step in steps]


def _validate_step(plan_step: PlanStep) -> PlanStep:
    """Check the length limits, remove `SESSION_QUERY_KEYS` and collapse whitespace."""
    path, _, query = plan_step.link.partition("?")
    if len(plan_step.link) > MAX_LINK_LENGTH or len(plan_step.prompt) > MAX_PROMPT_LENGTH:
        raise RoomError(
            f"A prompt may have {MAX_PROMPT_LENGTH} characters, and a link {MAX_LINK_LENGTH:,}."
        )
    query_pairs = [
        (name, text)
        for name, text in parse_qsl(query, keep_blank_values=True)
        if name not in SESSION_QUERY_KEYS
    ]
    return PlanStep(
        f"{path}?{urlencode(query_pairs, safe=',:')}",
        collapse_whitespace(plan_step.prompt),
        collapse_whitespace(plan_step.activity)[:MAX_ACTIVITY_LENGTH],
    )


def serialise_plan(plan: Sequence[PlanStep]) -> bytes:
    content = {FORMAT_KEY: FORMAT_VERSION, "steps": list(map(asdict, plan))}
    return json.dumps(content, indent=2, ensure_ascii=False).encode()


def parse_plan(data: bytes, lesson_paths: Container[str]) -> list[PlanStep]:
    """Parse a plan file, or raise `RoomError`. Each step's page must be in `lesson_paths`."""
    try:
        content = json.loads(data[:MAX_FILE_BYTES])
        if content[FORMAT_KEY] != FORMAT_VERSION:
            raise RoomError("That plan was saved by a newer Overfit Lab. Upgrade this server.")
        plan = [_validate_step(PlanStep(**step)) for step in content["steps"]]
    except json.JSONDecodeError as error:
        raise RoomError(
            f"{INVALID_PLAN_MESSAGE} If you edited it, look at line {error.lineno}."
        ) from None
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise RoomError(INVALID_PLAN_MESSAGE) from None
    if not 0 < len(plan) <= MAX_PLAN_STEPS:
        raise RoomError(f"A plan has 1 to {MAX_PLAN_STEPS} steps, and that file has {len(plan):,}.")
    for step_number, plan_step in enumerate(plan, 1):
        if (path := plan_step.link.partition("?")[0]) not in lesson_paths:
            raise RoomError(
                f"Step {step_number} leads to {format_code_span(path)}, which is not a lesson."
            )
    return plan
