"""Define the interface through which lessons use a sample table or an upload."""

from collections.abc import Hashable
from typing import Protocol

import pandas as pd

from app.charts import Axis
from app.state import Lesson, Parameter, ParameterValues
from core.parameter_types import Choice, Range
from core.tables.layout import ParseResult
from core.tables.preprocessing import Prepared

TABLE_CHOICE_TYPE = Choice(
    {"penguins": "Penguins", "auto": "Cars", "concrete": "Concrete", "upload": "Upload your own"}
)
# A checksum that distinguishes uploads, and is too short to reveal their content. Older URLs have
# 0.
FINGERPRINT = Parameter(
    "fingerprint", "File", 0, Range(0, 999_999), "", scope="data", is_active=lambda _: False
)


class TableSource(Protocol):
    """A table, and the Your data lesson built on it. `your_data.source.Source` implements this."""

    key: str
    credit: str
    table: pd.DataFrame
    column_names: dict[str, str]
    exclusion_reasons: dict[Hashable, str]
    parse_result: ParseResult | None
    lesson: Lesson
    derived_lessons: dict[str, Lesson]

    def get_target_name(self, parameters: ParameterValues) -> str: ...
    def get_prepared_table(self, parameters: ParameterValues) -> Prepared: ...
    def get_validation_error(self, parameters: ParameterValues) -> str: ...
    def make_axis(self, name: str) -> Axis: ...
