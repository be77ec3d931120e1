"""Define the Your data lesson. `Source` adds each table's columns, result and CPU estimate."""

from dataclasses import dataclass, field
from typing import Any

from app.lessons.common.table_source import FINGERPRINT, TABLE_CHOICE_TYPE
from app.state import FigureDefinition, Lesson, Parameter, adapt_parameter, make_display_switch
from core import TableSettings
from core.fields import Setting
from core.parameter_types import Choice, IntegerSpanList, Range
from core.tables.errors import MAX_LINES

from . import captions, figures


@dataclass(frozen=True)
class _NamedRange(Range):
    """A range in which the values in `names` are displayed as words."""

    names: dict[int, str] = field(default_factory=dict, hash=False)

    def format_value(self, value: Any) -> str:
        return self.names.get(value) or super().format_value(value)


# Parse options of an upload. They are stored in the URL, and `app.ui.forms.upload` applies them.
AUTOMATIC = -1
_OPTIONAL_BOOLEAN_TYPE = _NamedRange(AUTOMATIC, 1, names={0: "no", 1: "yes"})
SKIP_LINES_TYPE = IntegerSpanList(Range(AUTOMATIC, MAX_LINES), 0, 2000)
DECIMAL_MARKS = {"auto": None, "point": ".", "comma": ","}
_PARSE_FIELDS = (
    Setting("sheet", "Sheet", AUTOMATIC, Range(AUTOMATIC, 10_000), ""),
    Setting(
        "header",
        "Column names",
        AUTOMATIC,
        _NamedRange(AUTOMATIC, MAX_LINES, names={0: "none"}),
        "",
    ),
    Setting("skip", "Lines to leave out", (AUTOMATIC,), SKIP_LINES_TYPE, ""),
    Setting("decimal", "Decimal mark", "auto", Choice({name: name for name in DECIMAL_MARKS}), ""),
    Setting("day_first", "Day first", AUTOMATIC, _OPTIONAL_BOOLEAN_TYPE, ""),
    Setting("short_year", "Two-digit years", AUTOMATIC, _OPTIONAL_BOOLEAN_TYPE, ""),
    make_display_switch("sent", "Uploaded", ""),
)


def _make_parse_parameter(setting: Setting) -> Parameter:
    """Return a parameter that is active, and listed, only if it isn't its sentinel default."""
    return adapt_parameter(
        setting,
        scope="data",
        is_active=lambda parameters: parameters[setting.name] != setting.default,
    )


PARSE_PARAMETERS = (*map(_make_parse_parameter, _PARSE_FIELDS), FINGERPRINT)
PARSE_PARAMETER_NAMES = tuple(setting.name for setting in PARSE_PARAMETERS)
# Parameters that depend on one table's rows and columns, and are reset for another table.
TABLE_PARAMETER_NAMES = ("predict", "columns", "latest", "every_row")
TABLE_SPECIFIC_KEYS = {*PARSE_PARAMETER_NAMES, *TABLE_PARAMETER_NAMES, "column", "pin", "start"}

EQUATIONS_MARKDOWN = r"""
With $p$ standardised inputs, feature $j$ is a smooth wave plus a faint ripple, in proportion to
$\cos(\omega_j \cdot x + b_j) + 0.3 \cos(\omega'_j \cdot x + b'_j)$. The frequencies $\omega_j$ have
a spread of 1 over $\sqrt p$ by default, and the $\omega'_j$ are far higher. The weights are fitted
by least squares, as in the lesson on double descent. With one input, the model is the polynomial of
lesson 1.

Random waves as features are from Rahimi and Recht, *Random Features for Large-Scale Kernel
Machines*.
"""

YOUR_DATA: Lesson[TableSettings] = Lesson(
    "your_data",
    "Your data",
    "Does double descent happen with my data?",
    "Try a real table, or upload your own, against a straight line.",
    TableSettings,
    main_controls=("predict", "columns", "width", "n_train", "degree", "points", "latest"),
    view_parameters=(
        Parameter(
            "table",
            "Table",
            "penguins",
            TABLE_CHOICE_TYPE,
            "A sample table, or your own.",
            is_tab=True,
        ),
    ),
    shares_settings=False,
    variant_parameter="table",
    defaults={"table": "penguins"},
    equations_markdown=EQUATIONS_MARKDOWN,
    compute_result=lambda _: None,
    figures=(
        FigureDefinition(
            "errors", figures.make_errors_figure, lambda result: captions.make_story(result).metrics
        ),
    ),
    make_captions=captions.make_captions,
    make_question=lambda result: captions.make_story(result).question,
)
