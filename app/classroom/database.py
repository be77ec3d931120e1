"""The room database's schema and connection. SQLite and PostgreSQL use the same code."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import sqlalchemy as sql
from platformdirs import user_data_path
from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from .models import DatabaseUnavailableError, RoomError

SCHEMA_VERSION = 1
POOL_TIMEOUT_SECONDS = 5  # The longest wait for the pool's single connection.

_metadata = sql.MetaData()


def _make_room_column() -> Column[str]:
    return Column("room", ForeignKey("rooms.code"), primary_key=True)


SCHEMA_VERSIONS = Table("schema_version", _metadata, Column("version", Integer, primary_key=True))
ROOMS = Table(
    "rooms",
    _metadata,
    Column("code", Text, primary_key=True),
    Column("key_hash", Text),
    Column("opened_at", Double),
    Column("changed_at", Double),
    Column("changes", Integer, default=0),  # Room.revision
    Column("closed", Boolean, default=False),
    Column("plan", JSON),
    Column("place", Integer, default=0),  # Room.step_index
    Column("turn", Integer, default=0),  # Room.current_round.number
)
HOSTS = Table("hosts", _metadata, _make_room_column(), Column("visitor", Text, primary_key=True))
STUDENTS = Table(
    "students",
    _metadata,
    _make_room_column(),
    Column("visitor", Text, primary_key=True),
    Column("number", Integer),
)
ROUNDS = Table(
    "turns",
    _metadata,
    _make_room_column(),
    Column("number", Integer, primary_key=True),
    Column("link", Text),
    Column("prompt", Text),
    Column("activity", Text),
    Column("round", Integer),  # Round.attempt_number
    Column("revealed", Boolean, default=False),
)
# Votes and activity entries.
ANSWERS = Table(
    "answers",
    _metadata,
    _make_room_column(),
    Column("turn", Integer, primary_key=True),  # Round.number
    Column("student", Integer, primary_key=True),
    Column("answer", JSON),
)


def get_database_url() -> str:
    if configured_url := os.environ.get("OVERFIT_LAB_DATABASE", "").strip():
        return configured_url
    return f"sqlite:///{user_data_path('overfit-lab', ensure_exists=True) / 'rooms.db'}"


@cache
def _get_engine(url: str) -> sql.Engine:
    """Use one connection, so that concurrent votes queue in the pool without lock contention."""
    return sql.create_engine(
        url,
        pool_size=1,
        max_overflow=0,
        pool_timeout=POOL_TIMEOUT_SECONDS,
        pool_pre_ping=True,
        hide_parameters=True,
    )


@cache
def _get_initialised_engine(url: str) -> sql.Engine:
    """Create any missing tables and check the schema version, once per `url`."""
    with _get_engine(url).begin() as connection:
        _metadata.create_all(connection)
        if (stored_version := connection.scalar(SCHEMA_VERSIONS.select())) is None:
            connection.execute(SCHEMA_VERSIONS.insert().values(version=SCHEMA_VERSION))
        elif stored_version != SCHEMA_VERSION:
            raise RoomError(
                "The rooms' database was made by a newer Overfit Lab. Upgrade this server."
            )
    return _get_engine(url)


@contextmanager
def begin_transaction() -> Iterator[sql.Connection]:
    """Commit on exit. Raise `DatabaseUnavailableError` for any database or I/O failure."""
    try:
        with _get_initialised_engine(get_database_url()).begin() as connection:
            yield connection
    except (sql.exc.SQLAlchemyError, OSError) as error:
        _log_failure_once(str(error))
        raise DatabaseUnavailableError from error


@cache
def _log_failure_once(cause: str) -> None:
    logging.getLogger(__name__).warning("The rooms' database failed: %s", cause)
