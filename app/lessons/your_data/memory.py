"""Limit the memory that uploads use, both while they are parsed and while they are retained."""

import threading
from contextlib import suppress

from core.tables.errors import MAX_CELLS, TableError
from core.tables.layout import ParseOptions, ParseResult
from core.tables.reader import parse_file
from core.tables.sheets import is_workbook
from core.work import memory
from core.work.memory import MIB
from core.work.tuning import release_memory

MAX_RETAINED_BYTES = 100 * MIB  # Total for the tables and files of all sessions.
MAX_UNTRACKED_BYTES = MIB  # An upload up to this size is always accepted.
SMALL_WORKBOOK_BYTES = MIB // 4
PARSE_MEMORY_FACTOR = 10  # Approximate ratio of peak parsing memory to a text file's size.

_bytes_by_owner: dict[int, int] = {}  # Reserved bytes, by `id(owner)`.
_lock = threading.Lock()


def reserve_storage(owner: object, size_bytes: int) -> None:
    """Replace the reservation of `owner` with `size_bytes`, or raise `TableError` if over limit."""
    with _lock:
        reserved_bytes = _bytes_by_owner.get(id(owner), 0)
        if (
            size_bytes > max(reserved_bytes, MAX_UNTRACKED_BYTES)
            and size_bytes + sum(_bytes_by_owner.values()) - reserved_bytes > MAX_RETAINED_BYTES
        ):
            raise TableError(
                "The server has no room for a table this large just now. Upload a few thousand "
                "of its rows, which is all that the models use."
            )
        _bytes_by_owner.pop(id(owner), None)
        if size_bytes > MAX_UNTRACKED_BYTES:
            _bytes_by_owner[id(owner)] = size_bytes


def estimate_storage_bytes(data: bytes) -> int:
    """Estimate the size of `data` plus its table, so that it can be rejected before parsing."""
    delimiter_count = max(data.count(delimiter) for delimiter in (b",", b";", b"\t", b" "))
    cell_count = len(data) // 4 if is_workbook(data) else delimiter_count + data.count(b"\n")
    return len(data) + 8 * min(cell_count, MAX_CELLS)


def parse_within_budget(data: bytes, sheet: int | None, options: ParseOptions) -> ParseResult:
    """Call `parse_file` while holding a reservation on the shared memory budget."""
    if not is_workbook(data):
        with memory.reserve_memory(PARSE_MEMORY_FACTOR * len(data)):
            return parse_file(data, sheet, options)
    # Most small workbooks fit the small-job budget, and so need not queue behind large jobs.
    if len(data) < SMALL_WORKBOOK_BYTES:
        with suppress(MemoryError), memory.reserve_memory(memory.SMALL_JOB_CAPACITY_BYTES):
            return parse_file(
                data, sheet, options, max_memory_bytes=memory.SMALL_JOB_CAPACITY_BYTES
            )
    with memory.reserve_memory(memory.LARGE_JOB_CAPACITY_BYTES):
        release_memory()  # The child process cannot reuse this process's freed heap.
        return parse_file(data, sheet, options)
