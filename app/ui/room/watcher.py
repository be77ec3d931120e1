"""Notify browsers when their room changes.

One thread per server polls the database, and signals only the sessions that are out of date. If
each session polled, 200 idle students would use a third of the interpreter's time.
"""

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass

from app.classroom.models import Room, RoomError
lazy from app.classroom import repository

from ..runtime import internals

POLL_INTERVAL_SECONDS = 0.25
CLEANUP_INTERVAL_SECONDS = 3600


@dataclass
class Listener:
    """One session's subscription to a room."""

    code: str
    get_change_token: Callable[[Room], Hashable]  # Returns the part of a room that the page shows.
    make_url: Callable[[Room], str]  # Returns the URL that the browser should be on.
    last_token: Hashable  # The token at the last notification, or None if the room was unreadable.


_listeners: dict[str, Listener] = {}  # Keyed by session ID.
_start_lock = threading.Lock()  # Acquired once and never released, so only one thread starts.


def register_listener(listener: Listener) -> None:
    _listeners[internals.get_session_id()] = listener
    if _start_lock.acquire(blocking=False):
        threading.Thread(target=_poll_rooms, name="overfit-lab rooms", daemon=True).start()


def _poll_rooms() -> None:
    last_cleanup_time = -float("inf")
    while True:
        time.sleep(POLL_INTERVAL_SECONDS)
        _signal_changes()
        if time.monotonic() > last_cleanup_time + CLEANUP_INTERVAL_SECONDS:
            last_cleanup_time = time.monotonic()
            with suppress(RoomError):
                repository.delete_expired_rooms()


def _signal_changes() -> None:
    # Copy first: a listener that registers later may have a newer snapshot than those in `rooms`.
    listeners, rooms = dict(_listeners), dict[str, Room]()
    for code in {listener.code for listener in listeners.values()}:
        with suppress(RoomError):
            rooms[code] = repository.get_room(code)
    for session_id, listener in listeners.items():
        room = rooms.get(listener.code)
        if _listeners.get(session_id) is not listener:
            continue
        if not internals.is_connected(session_id):  # On reconnection, it reruns and registers.
            del _listeners[session_id]
        elif (token := room and listener.get_change_token(room)) != listener.last_token:
            listener.last_token = token
            internals.signal_browser(session_id, listener.make_url(room) if room else "")
