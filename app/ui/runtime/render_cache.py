"""The LRU cache of serialised charts, frame batches and images, which all sessions share."""

import hashlib
import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from core.work.cache import LRUCache
from core.work.context import get_context

CacheEntry = dict[str, bytes]

MAX_RENDER_CACHE_BYTES = 24 * 2**20
SHARED_RENDER_CACHE = LRUCache(MAX_RENDER_CACHE_BYTES)
_locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()


def make_cache_key(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def get_render_cache() -> LRUCache:
    """Return the shared cache, or an upload's private one, which `ProgressReporter` sets."""
    return get_context().cache or SHARED_RENDER_CACHE


def get_or_create(key: str, create: Callable[[], CacheEntry]) -> CacheEntry:
    """Return the entry for `key`. On a miss, one caller runs `create` while the others block."""
    with _locks.setdefault(key, threading.RLock()):
        if not (entry := get_render_cache().get(key)):
            get_render_cache().put(key, entry := create())
        return entry
