"""Record the parser's notes, ambiguous cells and suspect lines."""

from dataclasses import dataclass, field

from ..escaping import format_list

# A value of `decimal`, `day_first` or `short_year`, or "" for a column that depends on none.
type Convention = str | bool


@dataclass(frozen=True)
class Ambiguity:
    """A cell with two valid interpretations, between which the file's content does not decide."""

    argument: str  # Name of the `read_table` argument that resolves the ambiguity.
    cell: str
    location: str  # The cell's column, line number and text, for messages.
    labels: dict[Convention, str]  # The formatted cell value for each value of `argument`.
    # The value of `argument` used, or None if the user must choose.
    resolved_value: Convention | None

    @property
    def question(self) -> str:
        return f"{self.location} could be {format_list(list(self.labels.values()), 'or')}."


@dataclass
class Diagnostics:
    notes: list[str] = field(default_factory=list)
    ambiguities: dict[str, Ambiguity] = field(default_factory=dict)  # Keyed by `argument`.
    # Line numbers of rows that were kept but may not be data, keyed by the reason.
    suspect_lines: dict[str, list[int]] = field(default_factory=dict)
    # Original format of converted columns, by name: "percentage", "month", "day" or "clock".
    column_formats: dict[str, str] = field(default_factory=dict)
