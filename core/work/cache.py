"""A thread-safe least-recently-used cache, bounded in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from typing import Any

from numpy.typing import NDArray

ENTRY_OVERHEAD_BYTES = 2000  # Estimate for the key and the Python objects around a value.


class LRUCache[V: NDArray[Any] | bytes = Any]:
    """Cache whose values are dictionaries of arrays or of bytes."""

    def __init__(self, max_size_bytes: int) -> None:
        self.max_size_bytes = max_size_bytes
        self.reset()

    def reset(self) -> None:
        """Empty the cache and replace its lock, as a forked child process must."""
        self.size_bytes = 0
        self._entries: OrderedDict[Hashable, dict[str, V]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> dict[str, V] | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: Hashable, value: dict[str, V]) -> None:
        with self._lock:
            if key in self._entries or _measure_entry_bytes(value) > self.max_size_bytes:
                return
            self._entries[key] = value
            self.size_bytes += _measure_entry_bytes(value)
            while self.size_bytes > self.max_size_bytes:
                self.size_bytes -= _measure_entry_bytes(self._entries.popitem(last=False)[1])

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size_bytes = 0


def _measure_entry_bytes(value: Mapping[str, NDArray[Any] | bytes]) -> int:
    sizes = (len(part) if isinstance(part, bytes) else part.nbytes for part in value.values())
    return ENTRY_OVERHEAD_BYTES + sum(sizes)
