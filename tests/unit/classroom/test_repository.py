"""Room queries and their guards. Each test runs on SQLite, and with --all on PostgreSQL too."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.classroom import database, identity, models, repository
from app.classroom.models import DatabaseUnavailableError, PlanStep, RoomError
from tests.support.postgres import run_postgres

SECRET = "5" * 32
HOST_ID = identity.hash_text(SECRET)
PLAN = STEP_A, STEP_B, STEP_C = [PlanStep(f"polynomial_overfitting?degree={n}") for n in (1, 2, 3)]


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def url(request, tmp_path_factory):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path_factory.mktemp('store')}/rooms.db"
    else:
        with run_postgres() as server:
            yield server.url


@pytest.fixture
def code(url, monkeypatch):
    monkeypatch.setenv("OVERFIT_LAB_DATABASE", url)
    with database.begin_transaction() as connection:
        repository._delete_rooms(connection, database.ROOMS.c.code != "")
    return repository.create_room(SECRET, PLAN)


def test_concurrent_joins_and_votes_are_counted_once(code):
    def join_and_vote(n):
        repository.join_room(code, f"visitor {n % 40}")
        repository.save_answer(
            code, 1, repository.get_room(code).students[f"visitor {n % 40}"], {"choice": n % 2}
        )

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(join_and_vote, range(80)))
    room = repository.get_room(code)
    assert (
        sorted(room.students.values()) == sorted(room.current_round.answers) == list(range(1, 41))
    )
    assert sum(vote["choice"] for vote in room.current_round.answers.values()) == 20


def test_vote_can_change_until_reveal_and_both_rounds_are_stored(code):
    repository.save_answer(code, 1, 1, {"choice": 1})
    repository.save_answer(code, 1, 1, {"choice": 2})
    first_round = repository.get_room(code).current_round
    for _ in range(2):  # A double click starts only one round.
        repository.repeat_round(code, HOST_ID, first_round)
    with pytest.raises(RoomError, match="too late"):
        repository.save_answer(code, 1, 1, {"choice": 3})
    repository.save_answer(code, 2, 1, {"choice": 3})
    repository.reveal_round(code, HOST_ID, 2)
    with pytest.raises(RoomError, match="too late"):
        repository.save_answer(code, 2, 1, {"choice": 1})
    room = repository.get_room(code)
    assert (room.previous_round.answers, room.current_round.answers) == (
        {1: {"choice": 2}},
        {1: {"choice": 3}},
    )
    rows = [
        (row["round"], row["student"], row["choice"])
        for row in repository.get_results(code, HOST_ID)
    ]
    assert rows == [(1, "Bold Beaver", 2), (2, "Bold Beaver", 3)]


def test_returning_to_a_step_restores_its_answers(code):
    repository.save_answer(code, 1, 1, {"choice": 1})
    repository.show_step(code, HOST_ID, STEP_B, 1)
    assert repository.get_room(code).current_round.answers == {}
    repository.show_step(code, HOST_ID, STEP_A, 0)
    assert repository.get_room(code).current_round.answers == {1: {"choice": 1}}


def test_host_actions_require_a_host_and_the_key_adds_one(code):
    repository.join_room(code, "other")
    before = repository.get_room(code)
    for action, *arguments in [
        (repository.show_step, STEP_B),
        (repository.reveal_round, 1),
        (repository.repeat_round, before.current_round),
        (repository.edit_plan, list),
        (repository.close_room,),
        (repository.delete_room,),
        (repository.get_results,),
    ]:
        for visitor_id in ("other", ""):
            with pytest.raises(RoomError, match="Only the room's host"):
                action(code, visitor_id, *arguments)
    for invalid_key in ("", identity.derive_host_key("6" * 32, code)):
        with pytest.raises(RoomError, match="not this room's host key"):
            repository.add_host(code, "other", invalid_key)
    assert repository.get_room(code) == before
    repository.add_host(code, "other", identity.derive_host_key(SECRET, code))
    repository.show_step(code, "other", STEP_B)
    assert repository.get_room(code).current_round.step == STEP_B


def test_database_stores_neither_secret_nor_host_key(code):
    with database.begin_transaction() as connection:
        tables = database.ROOMS, database.HOSTS
        dump = str([connection.execute(table.select()).all() for table in tables])
    assert code in dump
    assert SECRET not in dump and identity.derive_host_key(SECRET, code) not in dump


def test_step_index_tracks_the_current_step_after_a_plan_edit(code):
    repository.show_step(code, HOST_ID, STEP_B, 1)
    repository.edit_plan(code, HOST_ID, lambda _: [STEP_B, STEP_C, STEP_A])
    assert repository.get_room(code).step_index == 0
    for invalid_plan in ([], [STEP_A] * 61):
        with pytest.raises(RoomError, match="1 to 60 steps"):
            repository.edit_plan(code, HOST_ID, lambda _, plan=invalid_plan: plan)
    assert repository.get_room(code).plan == (STEP_B, STEP_C, STEP_A)


def test_unknown_full_and_closed_rooms_are_rejected(code, monkeypatch):
    with pytest.raises(RoomError, match="no room with that code"):
        repository.join_room("AAAAA", "one")
    monkeypatch.setattr(models, "MAX_STUDENTS_PER_ROOM", 1)
    for _ in range(2):
        repository.join_room(code, "one")
    with pytest.raises(RoomError, match="full"):
        repository.join_room(code, "two")
    repository.close_room(code, HOST_ID)
    with pytest.raises(RoomError, match="closed"):
        repository.save_answer(code, 1, 1, {})
    assert repository.get_results(code, HOST_ID) == []


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_ROOM_COUNT", "its limit"),
        ("MAX_NEW_ROOMS_PER_MINUTE", "in a minute"),
        ("MAX_ROOMS_PER_HOST", "Erase one"),
    ],
)
def test_room_creation_limits(code, monkeypatch, limit, message):
    monkeypatch.setattr(models, limit, 2)
    assert repository.create_room(SECRET, PLAN) != code
    with pytest.raises(RoomError, match=message):
        repository.create_room(SECRET, PLAN)


def test_round_limit_counts_new_steps_and_repeats(code, monkeypatch):
    monkeypatch.setattr(models, "MAX_ROUNDS_PER_ROOM", 2)
    repository.show_step(code, HOST_ID, STEP_B)
    with pytest.raises(RoomError, match="can show 2 views"):
        repository.show_step(code, HOST_ID, STEP_C)
    with pytest.raises(RoomError, match="can show 2 views"):
        repository.repeat_round(code, HOST_ID, repository.get_room(code).current_round)
    repository.show_step(code, HOST_ID, STEP_A)
    assert repository.get_room(code).current_round.number == 1


def test_closed_room_accepts_only_management_actions(code):
    repository.close_room(code, HOST_ID)
    for action, *arguments in [
        (repository.join_room, "new"),
        (repository.show_step, HOST_ID, STEP_B),
        (repository.reveal_round, HOST_ID, 1),
        (repository.repeat_round, HOST_ID, repository.get_room(code).current_round),
        (repository.edit_plan, HOST_ID, list),
    ]:
        with pytest.raises(RoomError, match="closed"):
            action(code, *arguments)
    repository.close_room(code, HOST_ID)
    for _ in range(2):
        repository.add_host(code, "other", identity.derive_host_key(SECRET, code))
    repository.delete_room(code, "other")
    with pytest.raises(RoomError, match="no room with that code"):
        repository.is_valid_host_key(code, "")


def test_rooms_are_isolated_even_after_a_code_collision(code, monkeypatch):
    monkeypatch.setattr(identity, "generate_room_code", iter([code, "AAAAA"]).__next__)
    other_secret = "6" * 32
    other_host_id = identity.hash_text(other_secret)
    assert repository.create_room(other_secret, PLAN) == "AAAAA"
    repository.save_answer(code, 1, 1, {"choice": 1})
    (other_room,) = repository.list_hosted_rooms(other_host_id)
    assert other_room.current_round.answers == {}
    assert repository.get_results("AAAAA", other_host_id) == []
    with pytest.raises(RoomError, match="Only the room's host"):
        repository.close_room(code, other_host_id)


def test_expired_room_is_inaccessible_and_frees_its_slot(code, monkeypatch):
    later = time.time() + 7.1 * 86400
    monkeypatch.setattr(repository.time, "time", lambda: later)
    with pytest.raises(RoomError, match="no room with that code"):
        repository.get_room(code)
    assert repository.list_hosted_rooms(HOST_ID) == []
    monkeypatch.setattr(models, "MAX_ROOM_COUNT", 1)
    repository.create_room(SECRET, PLAN)


def test_results_omit_the_prompt(code):
    repository.show_step(code, HOST_ID, PlanStep("double_descent?", "=1+1"))
    repository.save_answer(code, 2, 1, {"choice": 1})
    (row,) = repository.get_results(code, HOST_ID)
    assert "=1+1" not in row.values()


def test_room_is_deleted_after_the_retention_period(code, monkeypatch):
    def count_rows_after(days):
        monkeypatch.setattr(repository.time, "time", lambda: now + days * 86400)
        repository.delete_expired_rooms()
        tables = (
            database.ROOMS,
            database.HOSTS,
            database.STUDENTS,
            database.ROUNDS,
            database.ANSWERS,
        )
        with database.begin_transaction() as connection:
            return [len(connection.execute(table.select()).all()) for table in tables]

    repository.join_room(code, "one")
    repository.save_answer(code, 1, 1, {})
    now = time.time()
    assert count_rows_after(6.9) == [1] * 5
    assert count_rows_after(7.1) == [0] * 5


def test_newer_schema_version_is_rejected(code, monkeypatch):
    database._get_initialised_engine.cache_clear()
    monkeypatch.setattr(database, "SCHEMA_VERSION", 0)
    with pytest.raises(RoomError, match="newer Overfit Lab"):
        repository.get_room(code)


@pytest.mark.parametrize("url", ["sqlite:////no/such/directory/db", "nonsense", "postgresql+no://"])
def test_connection_failure_raises_database_unavailable(url, monkeypatch):
    monkeypatch.setenv("OVERFIT_LAB_DATABASE", url)
    with pytest.raises(DatabaseUnavailableError, match="lessons still work"):
        repository.get_room("BBBBB")


def test_student_names_are_unique():
    assert (
        len({identity.get_student_name(n) for n in range(1, models.MAX_STUDENTS_PER_ROOM + 1)})
        == 600
    )


def test_typed_code_is_normalised_and_truncated():
    assert identity.normalise_code(" bc-df_g ") == "BCDFG"
    assert len(identity.normalise_code("b" * 1000)) == identity.MAX_CODE_INPUT_LENGTH
