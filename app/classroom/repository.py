"""Database queries for rooms, votes and plans. Each write is one transaction, with its checks."""

import hmac
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import sqlalchemy as sql

from . import identity, models
from .database import ANSWERS, HOSTS, ROOMS, ROUNDS, STUDENTS, begin_transaction
from .models import ROOM_CLOSED_MESSAGE, Answer, PlanStep, Room, RoomError, Round

SECONDS_PER_DAY = 86400

# The tables are untyped, so their rows and queries are too.
type Row = sql.Row[*tuple[Any, ...]]
type Query = sql.Select[*tuple[Any, ...]]
type Condition = sql.ColumnElement[bool]


def _make_not_found_error() -> RoomError:
    return RoomError(
        "There is no room with that code. Check it on the lecturer's screen. A room is erased "
        f"{models.RETENTION_DAYS} days after it was last used."
    )


def _is_unexpired() -> Condition:
    return ROOMS.c.changed_at > time.time() - models.RETENTION_DAYS * SECONDS_PER_DAY


def _matches_room(code: str) -> Condition:
    return (ROOMS.c.code == code) & _is_unexpired()


def _count_rows(connection: sql.Connection, table: sql.Table, *conditions: Condition) -> int:
    query = sql.select(sql.func.count()).select_from(table).where(*conditions)
    return connection.scalar(query) or 0


def _is_host(connection: sql.Connection, code: str, visitor_id: str) -> bool:
    return bool(_count_rows(connection, HOSTS, HOSTS.c.room == code, HOSTS.c.visitor == visitor_id))


def _require_host(connection: sql.Connection, code: str, visitor_id: str) -> None:
    if not _is_host(connection, code, visitor_id):
        raise RoomError("Only the room's host can do that.")


def _select_rounds(code: str) -> Query:
    return ROUNDS.select().where(ROUNDS.c.room == code)


def _select_rounds_of_step(code: str, step: PlanStep) -> Query:
    """Select the rounds that have shown `step`, latest first."""
    return _select_rounds(code).filter_by(**asdict(step)).order_by(ROUNDS.c.round.desc())


def _query_votes(connection: sql.Connection, code: str, round_number: int) -> dict[int, Answer]:
    """Return one round's votes or activity entries, keyed by student number."""
    vote_query = sql.select(ANSWERS.c.student, ANSWERS.c.answer).where(
        ANSWERS.c.room == code, ANSWERS.c.turn == round_number
    )
    return dict(connection.execute(vote_query).all())


def _query_current_round(connection: sql.Connection, room_row: Row) -> Row:
    query = _select_rounds(room_row.code).where(ROUNDS.c.number == room_row.turn)
    return connection.execute(query).one()


def _load_round(connection: sql.Connection, round_row: Row) -> Round:
    step = PlanStep(round_row.link, round_row.prompt, round_row.activity)
    answers = _query_votes(connection, round_row.room, round_row.number)
    return Round(round_row.number, step, round_row.round, round_row.revealed, answers)


def get_room(code: str) -> Room:
    """Return the latest snapshot of a room. An unchanged room costs one small query."""
    query = sql.select(ROOMS.c.opened_at, ROOMS.c.changes).where(_matches_room(code))
    with begin_transaction() as connection:
        cache_key = connection.execute(query).first()
    if not cache_key:
        raise _make_not_found_error()
    return _load_room(code, *cache_key)


@lru_cache(64)
def _load_room(code: str, _opened_at: float, _revision: int) -> Room:
    """Read a whole room. `_opened_at` and `_revision` serve only as the cache key."""
    student_query = sql.select(STUDENTS.c.visitor, STUDENTS.c.number).where(STUDENTS.c.room == code)
    host_query = sql.select(HOSTS.c.visitor).where(HOSTS.c.room == code)
    with begin_transaction() as connection:
        room_row = connection.execute(ROOMS.select().where(ROOMS.c.code == code)).one()
        current_round = _load_round(connection, _query_current_round(connection, room_row))
        previous_query = _select_rounds_of_step(code, current_round.step).where(
            ROUNDS.c.round == current_round.attempt_number - 1
        )
        previous_row = connection.execute(previous_query).first()
        return Room(
            code=code,
            revision=room_row.changes,
            closed=room_row.closed,
            plan=tuple(PlanStep(**step) for step in room_row.plan),
            step_index=room_row.place,
            current_round=current_round,
            previous_round=_load_round(connection, previous_row) if previous_row else None,
            students=dict(connection.execute(student_query).all()),
            hosts=frozenset(connection.scalars(host_query)),
        )


def list_hosted_rooms(visitor_id: str) -> list[Room]:
    """Return the rooms that `visitor_id` hosts, newest first."""
    query = (
        sql.select(ROOMS.c.code)
        .join(HOSTS)
        .where(HOSTS.c.visitor == visitor_id, _is_unexpired())
        .order_by(ROOMS.c.opened_at.desc())
    )
    with begin_transaction() as connection:
        codes = connection.scalars(query).all()
    return list(map(get_room, codes))


@contextmanager
def _lock_room(
    code: str, host_id: str | None = None, allow_closed: bool = False
) -> Iterator[tuple[sql.Connection, Row]]:
    """Begin a transaction that holds the room's row lock, and yield the connection and that row.

    Incrementing the revision takes the lock, which serialises the writes to one room. Raise
    `RoomError` if `host_id` is given and isn't a host, or if the room is closed and `allow_closed`
    is false.
    """
    update = ROOMS.update().values(changes=ROOMS.c.changes + 1, changed_at=time.time())
    with begin_transaction() as connection:
        room_row = connection.execute(update.where(_matches_room(code)).returning(ROOMS)).first()
        if not room_row:
            raise _make_not_found_error()
        if host_id is not None:
            _require_host(connection, code, host_id)
        if room_row.closed and not allow_closed:
            raise RoomError(ROOM_CLOSED_MESSAGE)
        yield connection, room_row


def _update_room(connection: sql.Connection, code: str, **column_values: object) -> None:
    connection.execute(ROOMS.update().where(ROOMS.c.code == code).values(column_values))


def _delete_rooms(connection: sql.Connection, condition: Condition) -> None:
    codes = sql.select(ROOMS.c.code).where(condition)
    for table in (ANSWERS, ROUNDS, STUDENTS, HOSTS):
        connection.execute(table.delete().where(table.c.room.in_(codes)))
    connection.execute(ROOMS.delete().where(condition))


def delete_expired_rooms() -> None:
    with begin_transaction() as connection:
        _delete_rooms(connection, ~_is_unexpired())


def _check_room_limits(connection: sql.Connection, visitor_id: str, now: float) -> None:
    """Raise `RoomError` if one more room would exceed a limit. `now` is a Unix time."""
    if _count_rows(connection, HOSTS, HOSTS.c.visitor == visitor_id) >= models.MAX_ROOMS_PER_HOST:
        raise RoomError(
            f"You have {models.MAX_ROOMS_PER_HOST} rooms. Erase one on **Teach** first."
        )
    if _count_rows(connection, ROOMS) >= models.MAX_ROOM_COUNT:
        raise RoomError(f"This server has its limit of {models.MAX_ROOM_COUNT} rooms.")
    recent_count = _count_rows(connection, ROOMS, ROOMS.c.opened_at > now - 60)
    if recent_count >= models.MAX_NEW_ROOMS_PER_MINUTE:
        raise RoomError("Many rooms have just been opened. Try again in a minute.")


def create_room(secret: str, plan: Sequence[PlanStep]) -> str:
    """Create a room at `plan[0]`, hosted by the browser that has `secret`. Return its code."""
    visitor_id, code, now = identity.hash_text(secret), identity.generate_room_code(), time.time()
    with begin_transaction() as connection:
        _delete_rooms(connection, ~_is_unexpired())
        _check_room_limits(connection, visitor_id, now)
        while _count_rows(connection, ROOMS, ROOMS.c.code == code):
            code = identity.generate_room_code()
        connection.execute(
            ROOMS.insert().values(
                code=code,
                key_hash=identity.hash_text(identity.derive_host_key(secret, code)),
                plan=list(map(asdict, plan)),
                opened_at=now,
                changed_at=now,
            )
        )
        connection.execute(HOSTS.insert().values(room=code, visitor=visitor_id))
        _start_round(connection, code, plan[0], attempt_number=1)
    return code


def _start_round(
    connection: sql.Connection, code: str, step: PlanStep, attempt_number: int
) -> None:
    round_number = 1 + _count_rows(connection, ROUNDS, ROUNDS.c.room == code)
    if round_number > models.MAX_ROUNDS_PER_ROOM:
        raise RoomError(f"A room can show {models.MAX_ROUNDS_PER_ROOM} views. Open another room.")
    connection.execute(
        ROUNDS.insert().values(room=code, number=round_number, round=attempt_number, **asdict(step))
    )
    _update_room(connection, code, turn=round_number)


def is_valid_host_key(code: str, host_key: str) -> bool:
    with begin_transaction() as connection:
        key_hash = connection.scalar(sql.select(ROOMS.c.key_hash).where(_matches_room(code)))
    if not key_hash:
        raise _make_not_found_error()
    return hmac.compare_digest(identity.hash_text(host_key), key_hash)


def add_host(code: str, visitor_id: str, host_key: str) -> None:
    """Make `visitor_id` an additional host, if `host_key` is valid."""
    if not is_valid_host_key(code, host_key):
        raise RoomError("That is not this room's host key.")
    with _lock_room(code, allow_closed=True) as (connection, _):
        if not _is_host(connection, code, visitor_id):
            connection.execute(HOSTS.insert().values(room=code, visitor=visitor_id))


def join_room(code: str, visitor_id: str) -> None:
    """Give `visitor_id` the next student number, unless it has one already."""
    in_room = STUDENTS.c.room == code
    with _lock_room(code) as (connection, _):
        if _count_rows(connection, STUDENTS, in_room, STUDENTS.c.visitor == visitor_id):
            return
        student_number = 1 + _count_rows(connection, STUDENTS, in_room)
        if student_number > models.MAX_STUDENTS_PER_ROOM:
            raise RoomError(f"This room is full: it has {models.MAX_STUDENTS_PER_ROOM} students.")
        connection.execute(
            STUDENTS.insert().values(room=code, visitor=visitor_id, number=student_number)
        )


def save_answer(code: str, round_number: int, student_number: int, answer: Answer) -> None:
    """Insert or update a student's vote or entry, so that a repeated submission counts once."""
    with _lock_room(code) as (connection, room_row):
        round_row = _query_current_round(connection, room_row)
        if round_row.number != round_number or round_row.revealed:
            raise RoomError("That came too late to count: the lecturer has moved on.")
        primary_key = {"room": code, "turn": round_number, "student": student_number}
        update = ANSWERS.update().filter_by(**primary_key).values(answer=answer)
        if not connection.execute(update).rowcount:
            connection.execute(ANSWERS.insert().values(answer=answer, **primary_key))


def show_step(code: str, host_id: str, step: PlanStep, step_index: int | None = None) -> None:
    """Make `step` current. If it was shown before, resume its latest round, with its answers.

    `step_index` is its index in the plan. With None, the room's `step_index` stays unchanged.
    """
    with _lock_room(code, host_id) as (connection, room_row):
        _update_room(connection, code, place=room_row.place if step_index is None else step_index)
        if round_row := connection.execute(_select_rounds_of_step(code, step)).first():
            _update_room(connection, code, turn=round_row.number)
        else:
            _start_round(connection, code, step, attempt_number=1)


def repeat_round(code: str, host_id: str, shown_round: Round) -> None:
    """Start a new round of the same step ("Ask again"), if `shown_round` is still current."""
    with _lock_room(code, host_id) as (connection, room_row):
        # They differ after a double click, or after another host has changed the round.
        if room_row.turn == shown_round.number:
            _start_round(connection, code, shown_round.step, shown_round.attempt_number + 1)


def reveal_round(code: str, host_id: str, round_number: int) -> None:
    update = ROUNDS.update().filter_by(room=code, number=round_number).values(revealed=True)
    with _lock_room(code, host_id) as (connection, _):
        connection.execute(update)


def edit_plan(code: str, host_id: str, edit: Callable[[list[PlanStep]], list[PlanStep]]) -> None:
    """Replace the room's plan with `edit(plan)`."""
    with _lock_room(code, host_id) as (connection, room_row):
        old_plan = [PlanStep(**step) for step in room_row.plan]
        new_plan = edit(list(old_plan))
        if not 0 < len(new_plan) <= models.MAX_PLAN_STEPS:
            raise RoomError(f"A plan has 1 to {models.MAX_PLAN_STEPS} steps.")
        # Track the current step, or its nearest remaining predecessor, so that Next follows it.
        candidates = old_plan[room_row.place :: -1]
        step_index = next((new_plan.index(step) for step in candidates if step in new_plan), 0)
        _update_room(connection, code, plan=list(map(asdict, new_plan)), place=step_index)


def close_room(code: str, host_id: str) -> None:
    with _lock_room(code, host_id, allow_closed=True) as (connection, _):
        _update_room(connection, code, closed=True)


def delete_room(code: str, host_id: str) -> None:
    with _lock_room(code, host_id, allow_closed=True) as (connection, _):
        _delete_rooms(connection, ROOMS.c.code == code)


def get_results(code: str, host_id: str) -> list[Answer]:
    """Return a results CSV row for each vote or entry, in every round.

    Prompts are omitted, because a spreadsheet could evaluate one as a formula.
    """
    same_round = (ANSWERS.c.room == ROUNDS.c.room) & (ANSWERS.c.turn == ROUNDS.c.number)
    query = (
        sql.select(ROUNDS, ANSWERS.c.student, ANSWERS.c.answer)
        .join(ANSWERS, same_round)
        .where(ROUNDS.c.room == code)
        .order_by(ROUNDS.c.number, ANSWERS.c.student)
    )
    with begin_transaction() as connection:
        _require_host(connection, code, host_id)
        return [
            {
                "view": row.number,
                "page": row.link.partition("?")[0],
                "round": row.round,
                "student": identity.get_student_name(row.student),
                **row.answer,
            }
            for row in connection.execute(query)
        ]
