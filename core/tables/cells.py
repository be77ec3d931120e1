"""Store a sheet's trimmed cells in one Arrow array, so that cost is independent of shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import IntArray
from . import errors
from .errors import TableError
from .sheets import Row

MAX_EXTRA_ROWS = 1000  # Rows allowed beyond MAX_ROWS until totals and footnotes are removed.
# Characters held as Python strings at once. Each cell adds an overhead of 15.
CHUNK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class CellGrid:
    """A grid of text cells. `row_offsets`, `line_numbers` and `row_lengths` have shape (rows,)."""

    text: pa.Array  # Row-major cells. Each row is truncated or padded to `width`.
    width: int
    row_offsets: IntArray  # Start index in `text` of each row that has not been dropped.
    line_numbers: IntArray
    row_lengths: IntArray  # Cell count of each row before truncation or padding.

    def get_row(self, row_index: int) -> list[str]:
        return list(self.text.slice(self.row_offsets[row_index], self.width).to_pylist())

    def get_columns(self, column_indices: Sequence[int]) -> pd.Series:
        """Return the cells of the columns at `column_indices`, concatenated column by column."""
        return pd.Series(
            self.text.take(np.add.outer(column_indices, self.row_offsets).ravel()), dtype="str"
        )

    def drop_lines(self, line_numbers: Sequence[int]) -> CellGrid:
        keep_mask = ~np.isin(self.line_numbers, line_numbers)
        return replace(
            self,
            row_offsets=self.row_offsets[keep_mask],
            line_numbers=self.line_numbers[keep_mask],
            row_lengths=self.row_lengths[keep_mask],
        )


def iter_nonempty_rows(rows: Iterator[Row]) -> Iterator[Row]:
    for line_number, cells in rows:
        if "".join(cells).strip():
            # Empty columns don't count toward MAX_COLUMNS, so the raw width may be twice as large.
            if len(cells) > 2 * errors.MAX_COLUMNS:
                raise errors.make_column_limit_error()
            yield line_number, cells


def collect_cells(rows: Iterator[Row], width: int) -> CellGrid:
    """Read `rows` in chunks, and raise `TableError` once they exceed the row or cell limit."""
    line_numbers, row_lengths, arrays = list[int](), list[int](), list[pa.Array]()
    while chunk := _read_chunk(rows, width):
        if len(line_numbers) + len(chunk) > errors.MAX_ROWS + MAX_EXTRA_ROWS:
            raise errors.make_row_limit_error()
        if (len(line_numbers) + len(chunk)) * width > errors.MAX_CELLS:
            raise TableError(
                f"The table has more than {errors.MAX_CELLS:,} cells, counting empty ones. "
                "Keep fewer rows or columns."
            )
        texts: list[str] = []
        for line_number, cells in chunk:
            line_numbers.append(line_number)
            overflows = len(cells) > width and "".join(cells[width:]).strip()
            row_lengths.append(len(cells) if overflows else min(len(cells), width))
            texts += cells[:width] + [""] * (width - len(cells))
        arrays.append(pc.utf8_trim_whitespace(pa.array(texts, pa.string())))
    text = pa.chunked_array(arrays, pa.string()).combine_chunks()
    arrays.clear()
    pa.default_memory_pool().release_unused()
    return CellGrid(
        text,
        width,
        width * np.arange(len(line_numbers)),
        np.array(line_numbers),
        np.array(row_lengths),
    )


def _read_chunk(rows: Iterator[Row], width: int) -> list[Row]:
    chunk, character_count = [], 0
    while character_count < CHUNK_CHARACTERS and (row := next(rows, None)):
        chunk.append(row)
        character_count += len("".join(row[1])) + 15 * max(len(row[1]), width)
    return chunk
