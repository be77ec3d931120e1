"""Compute and encode frames: a figure's datasets and metrics at other values of a slider.

An encoded batch (a "pack" in the scripts) is zlib-compressed: a little-endian uint32 length, a JSON
header of that length, and then float32 values. Tables in the header refer to their columns by index
into `columns`, which lists each distinct column once.
"""

import json
import struct
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from app.charts.datasets import is_float32_sufficient, make_datasets
from app.charts.figure import Figure
from app.charts.spec import get_structure
from app.formatting import FormattedNumber
from app.lessons.common.results import PageResults
from app.state import FigureDefinition, PageState, ParameterValues, SliderPreview
from app.state.cpu_limit import MAX_ESTIMATE_SECONDS, reduce_for_estimate
from core.work.context import OverLimitError

# Keeps 3 to 4 significant digits, which is enough to draw with and compresses well.
FLOAT32_ROUNDING_MASK = 0xFFFFF000


class _ColumnEncoder:
    def __init__(self) -> None:
        self._column_indices: dict[bytes | str, int] = {}
        self._columns: list[Any] = []
        self._float_buffer = bytearray()

    def add_column(self, values: Any) -> int:
        """Add the column `values` unless it is a duplicate, and return its index."""
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            single = values.clip(-1e38, 1e38).astype("<f4")
            rounded = (single.view("<u4") + 0x800) & FLOAT32_ROUNDING_MASK
            key: bytes | str = (rounded if is_float32_sufficient(values) else single).tobytes()
        else:
            key = json.dumps(values.tolist() if isinstance(values, np.ndarray) else values)
        if key not in self._column_indices:
            self._column_indices[key] = len(self._columns)
            if isinstance(key, str):
                self._columns.append(json.loads(key))
            else:
                start = len(self._float_buffer) // 4
                self._float_buffer += key
                self._columns.append({"from": start, "to": len(self._float_buffer) // 4})
        return self._column_indices[key]

    def encode(self, **header_fields: Any) -> bytes:
        header = json.dumps(
            header_fields | {"columns": self._columns}, separators=(",", ":")
        ).encode()
        return zlib.compress(struct.pack("<I", len(header)) + header + self._float_buffer, 3)


class FrameBatch:
    """The frames of one slider. A batch can be encoded and sent before it is complete."""

    def __init__(
        self,
        state: PageState,
        definition: FigureDefinition,
        current_figure: Figure,
        preview: SliderPreview,
        batch_id: str,
    ) -> None:
        self._state = state
        self._definition = definition
        self._current_figure = current_figure
        self._estimate_limits = preview.estimate_limits
        self._metadata = {"blend": preview.interpolate, "id": batch_id}
        self._encoder = _ColumnEncoder()
        self._frames: list[dict[str, Any]] = []

    def add_frame(self, value: float, label: str, parameters: ParameterValues) -> None:
        """Add the frame for `parameters`, unless it is over budget or needs another spec."""
        state = replace(self._state, parameters=parameters)
        if (
            self._estimate_limits is not None
            and parameters.estimated_seconds > MAX_ESTIMATE_SECONDS
        ):
            state = replace(
                state, parameters=reduce_for_estimate(parameters, self._estimate_limits)
            )
        try:
            results = PageResults.from_state(state)
            figure, _ = results.get_figure(self._definition.make_figure)
            metrics = (
                self._definition.make_metrics(results.current)
                if self._definition.make_metrics
                else {}
            )
        except OverLimitError, FloatingPointError:
            return
        if get_structure(figure) != get_structure(self._current_figure):
            return
        texts = metrics.to_numpy().flat if isinstance(metrics, pd.DataFrame) else metrics.values()
        frame = {"value": value, "shown": label, "estimate": state.parameters != parameters}
        frame["numbers"] = [vars(FormattedNumber.from_text(text)) for text in texts]
        frame["tables"] = self._encode_tables(
            figure.expand_y_limits(self._current_figure) if self._estimate_limits else figure
        )
        self._frames.append(frame)

    def encode(self, is_complete: bool) -> bytes:
        """Encode the frames so far, without the tables that equal the current figure's in all."""
        current_tables = self._encode_tables(self._current_figure)
        changed_names = [
            n
            for n in current_tables
            if any(frame["tables"][n] != current_tables[n] for frame in self._frames)
        ]
        frames = [
            frame | {"tables": {n: frame["tables"][n] for n in changed_names}}
            for frame in self._frames
        ]
        return self._encoder.encode(frames=frames, whole=is_complete, **self._metadata)

    def _encode_tables(self, figure: Figure) -> dict[str, dict[str, int]]:
        return {
            name: {column: self._encoder.add_column(values) for column, values in table.items()}
            for name, table in make_datasets(figure, include_tooltips=False).items()
        }


def encode_point_effects(figure: Figure, batch_id: str) -> bytes:
    """Encode the `effects` and `under_pointer` tables of the first panel's layers."""
    encoder, parts = _ColumnEncoder(), dict[str, Any]()
    for part in ("effects", "under_pointer"):
        parts[part] = {
            f"layer0_{layer_index}": {
                name: encoder.add_column(np.ravel(column)) for name, column in make_table().items()
            }
            for layer_index, layer in enumerate(figure.panels[0].layers)
            if (make_table := getattr(layer, part))
        }
    return encoder.encode(**parts, whole=True, id=batch_id)
