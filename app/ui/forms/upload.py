"""Manage a session's upload, which is held only in that session's memory."""

import mimetypes
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import streamlit as st

from app.lessons.common.parameters import LOG_WIDTH, WIDTH
from app.lessons.your_data import memory
from app.lessons.your_data.definition import (
    AUTOMATIC,
    DECIMAL_MARKS,
    PARSE_PARAMETER_NAMES,
    PARSE_PARAMETERS,
    TABLE_PARAMETER_NAMES,
    YOUR_DATA,
)
from app.lessons.your_data.source import Source, filter_query_by_fingerprint, get_sample_sources
from app.state import PageState, restrict_parameters
from app.state.query_string import parse_query
from core.escaping import format_code_span
from core.fields import Setting, get_declared_settings
from core.parameter_types import IntegerSpanList, Range
from core.tables.errors import MAX_COLUMNS, NoTableError, TableError
from core.tables.layout import ParseOptions
from core.work.tuning import release_memory

from ..runtime import internals, session

_COLUMN_NUMBER_TYPE = Range(0, MAX_COLUMNS)
# These preserve a URL's column numbers until the file is uploaded. 0 selects the table's default.
_PENDING_FIELDS = (
    *get_declared_settings(YOUR_DATA.settings_class).values(),
    Setting("predict", "Predict", 0, _COLUMN_NUMBER_TYPE, ""),
    Setting("columns", "From", (0,), IntegerSpanList(_COLUMN_NUMBER_TYPE, 0, MAX_COLUMNS), ""),
    WIDTH,
    LOG_WIDTH,
    *PARSE_PARAMETERS,
)
AWAITING_UPLOAD = replace(
    YOUR_DATA,
    view_parameters=(
        *YOUR_DATA.view_parameters,
        *restrict_parameters(lambda _: False, *_PENDING_FIELDS),
    ),
    defaults={"table": "upload"},
)
DEFAULT_PARSE_VALUES = {setting.name: setting.default for setting in PARSE_PARAMETERS} | {
    "sent": True
}

# The widget group that submitted the latest input. "page" is the area above the figure.
Origin = Literal["page", "file", "cells", "corrections"]


@dataclass
class UploadState:
    source: Source | None = None
    file_name: str = ""
    data: bytes = b""  # File content, retained for parsing with other options.
    parse_values: dict[str, Any] = field(default_factory=dict)  # Values used to parse `data`.
    error_message: str = ""  # Error of the latest attempt. The previous table is retained.
    error_origin: Origin = "page"  # Widget group beside which the error is displayed.
    error_query: dict[str, str] | None = None  # The error is cleared when the query differs.
    attempt_count: int = 0  # Calls to `try_load`.
    accepted_count: int = 0  # Files accepted, excluding corrections.
    size_bytes: int = 0  # Combined size of the table and `data`.
    session_id: str = ""  # Set when the first table is accepted.

    def erase(self) -> None:
        self._drop_table()
        memory.reserve_storage(self, 0)

    def _drop_table(self) -> None:
        """Clear the source in place, since stale widgets and closed sessions may reference it."""
        if self.source:
            assert self.source.lesson.private_cache
            self.source.lesson.private_cache.clear()
            vars(self.source).clear()
            internals.delete_downloads(self.session_id)
        self.source, self.data, self.size_bytes = None, b"", 0
        self.file_name = self.error_message = ""

    def set_error(self, error_message: str, origin: Origin) -> None:
        self.error_message, self.error_origin, self.error_query = error_message, origin, None

    def try_load(
        self, file_name: str, data: bytes, parse_values: dict[str, Any], origin: Origin
    ) -> Source | None:
        """Parse `data` and replace the current table, or else set the error and return None."""
        self.attempt_count += 1
        parse_values = parse_values | {"fingerprint": _compute_fingerprint(data)}
        try:
            memory.reserve_storage(self, max(self.size_bytes, memory.estimate_storage_bytes(data)))
            with st.spinner("Reading the table…"):
                source = self._parse_source(data, parse_values)
            size_bytes = source.table.memory_usage().sum() + len(data)
            memory.reserve_storage(self, size_bytes)
            if data is not self.data:
                self.accepted_count += 1
            self._drop_table()
            self.source, self.file_name, self.data = source, file_name, data
            self.parse_values, self.size_bytes = parse_values, size_bytes
            if not self.session_id:
                self.session_id = internals.get_session_id()
                internals.register_session_cleanup(self.erase)
            return source
        except TableError as error:
            self.set_error(
                _format_error_message(file_name, error, is_correction=data is self.data), origin
            )
            if self.source and data is not self.data:
                self.error_message += f" {format_code_span(self.file_name)} is kept."
            return None
        finally:
            memory.reserve_storage(self, self.size_bytes)
            release_memory()

    def _parse_source(self, data: bytes, parse_values: dict[str, Any]) -> Source:
        sheet = parse_values["sheet"] - 1 if parse_values["sheet"] > 0 else None
        header = None if parse_values["header"] == AUTOMATIC else parse_values["header"]
        skip = None if AUTOMATIC in parse_values["skip"] else parse_values["skip"]
        day_first, short_year = (
            None if parse_values[name] == AUTOMATIC else bool(parse_values[name])
            for name in ("day_first", "short_year")
        )
        options = ParseOptions(
            header, skip, DECIMAL_MARKS[parse_values["decimal"]], day_first, short_year
        )
        source = Source(
            "upload", memory.parse_within_budget(data, sheet, options), parse_values["fingerprint"]
        )
        previous_source = self.source
        replaces_usable_table = (
            previous_source
            and data is not self.data
            and not previous_source.get_validation_error(previous_source.lesson.make_parameters())
        )
        if replaces_usable_table and (
            error_message := source.get_validation_error(source.lesson.make_parameters())
        ):
            raise TableError(
                f"{error_message} To work on it here anyway, erase the last table first."
            )
        return source


def _compute_fingerprint(data: bytes) -> int:
    return 1 + zlib.crc32(data) % 999_999


def _format_error_message(file_name: str, error: TableError, is_correction: bool) -> str:
    media_type = (
        (mimetypes.guess_type(file_name)[0] or "").replace("application/", "").split("/")[0]
    )
    if isinstance(error, NoTableError) and media_type in ("image", "pdf"):
        description = "a picture" if media_type == "image" else "a PDF"
        return (
            f"{format_code_span(file_name)} is {description}, and not a table. Upload or paste "
            "the cells themselves."
        )
    action = "read that way" if is_correction else "used"
    return f"{format_code_span(file_name)} can't be {action}. {error}"


def get_upload_state() -> UploadState:
    upload: UploadState = st.session_state.setdefault("upload", UploadState())
    return upload


def get_sources() -> list[Source]:
    uploaded_source = get_upload_state().source
    return [*get_sample_sources(), *([uploaded_source] if uploaded_source else [])]


def _extract_parse_values(query: Mapping[str, str], fingerprint: int) -> dict[str, Any]:
    parameters = parse_query(
        filter_query_by_fingerprint(fingerprint, query), AWAITING_UPLOAD
    ).parameters
    return parameters.select(PARSE_PARAMETER_NAMES) | {"sent": True, "fingerprint": fingerprint}


def sync_with_query() -> None:
    """Parse the upload again if the URL's parse options have changed, as after browser Back."""
    upload, query = get_upload_state(), st.query_params.to_dict()
    if not (upload.source and query.get("table") == "upload"):
        return
    parse_values = _extract_parse_values(query, upload.source.fingerprint)
    if parse_values != upload.parse_values and not upload.try_load(
        upload.file_name, upload.data, parse_values, "page"
    ):
        _write_parse_values_to_query(query)


def _write_parse_values_to_query(query: Mapping[str, str]) -> None:
    """Set the URL to `query`, with the parse options replaced by those of the current upload."""
    other_values = {name: text for name, text in query.items() if name not in PARSE_PARAMETER_NAMES}
    st.query_params.from_dict(
        other_values
        | PageState(AWAITING_UPLOAD.make_parameters(**get_upload_state().parse_values)).to_query()
    )


def receive_file(file_name: str, data: bytes, origin: Origin) -> None:
    """Load a new file. A session's first file uses the URL's parse options, if they work."""
    upload, previous_state = get_upload_state(), session.get_current_state()
    query = st.query_params.to_dict()
    filtered_query = filter_query_by_fingerprint(fingerprint := _compute_fingerprint(data), query)
    if upload.source:
        _navigate_to_source(
            previous_state, upload.try_load(file_name, data, DEFAULT_PARSE_VALUES, origin)
        )
    elif upload.try_load(
        file_name, data, parse_values := _extract_parse_values(query, fingerprint), origin
    ) or (
        parse_values != _extract_parse_values({}, fingerprint)
        and upload.try_load(file_name, data, DEFAULT_PARSE_VALUES, origin)
    ):
        _write_parse_values_to_query(filtered_query)  # Apply the URL's pending parameters.
        if filtered_query != query:
            upload.set_error(
                f"{format_code_span(file_name)} isn't the file that this link was made with, so "
                "the link's choice of lines and columns was left out.",
                "page",
            )


def apply_correction(origin: Origin, **overrides: object) -> None:
    """Parse the current file again, with `overrides` applied to its parse options."""
    upload, previous_state = get_upload_state(), session.get_current_state()
    column_names = upload.source and upload.source.column_names
    parameters = previous_state.parameters
    source = upload.try_load(upload.file_name, upload.data, upload.parse_values | overrides, origin)
    has_same_columns = (
        "sheet" not in overrides
        and source
        and source.column_names == column_names
        and parameters["predict"] in source.target_names
    )
    changed_names = [
        n for n in TABLE_PARAMETER_NAMES if parameters[n] != parameters.lesson.parameters[n].default
    ]
    _navigate_to_source(
        previous_state, source, **parameters.select(changed_names if has_same_columns else ())
    )


def _navigate_to_source(
    previous_state: PageState, source: Source | None, **table_values: object
) -> None:
    """Keep the model settings, and reset each of `TABLE_PARAMETER_NAMES` not in `table_values`."""
    if source:
        model_values = {
            n: value
            for n, value in vars(previous_state.parameters.settings).items()
            if n not in TABLE_PARAMETER_NAMES
        }
        values = model_values | get_upload_state().parse_values | table_values
        session.navigate_to(
            previous_state.update(
                parameters=source.lesson.make_parameters(**values), pin=None, start=None
            )
        )


def erase_upload() -> None:
    session.update_state(
        parameters=AWAITING_UPLOAD.make_parameters(sent=True), pin=None, start=None, hide=()
    )
    get_upload_state().erase()
