"""Format numbers and caption text for display."""

import math
import re
from collections.abc import Callable
from typing import Self

IMPRECISE_LABEL = "beyond the computer's precision"
UNKNOWN_LABEL = "can't tell"

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class FormattedNumber(str):
    """A string that keeps its numeric value, so that the browser can interpolate between frames.

    The scripts in `app/frontend` read the attributes by name.

    Parameters
    ----------
    main : str
        The formatted number.
    value : float, optional
        The number, or None if it can't be interpolated.
    unit : str
        The suffix of `main`, such as "%".
    detail : str
        Text in smaller type after `main`, such as "at width 30".
    """

    main: str
    detail: str
    value: float | None
    unit: str

    def __new__(
        cls, main: str, value: float | None = None, unit: str = "", detail: str = ""
    ) -> Self:
        text = super().__new__(cls, f"{main} {detail}".strip())
        text.main, text.value, text.unit, text.detail = main, value, unit, detail
        return text

    @staticmethod
    def from_text(text: str) -> FormattedNumber:
        """Return `text` if it is a `FormattedNumber`, or else wrap it with no `value`."""
        return text if isinstance(text, FormattedNumber) else FormattedNumber(text)


def add_detail(text: str, detail: str) -> str:
    """Return a metric followed by a detail in smaller type.

    Parameters
    ----------
    text : str
        The metric. A `FormattedNumber` keeps its value and unit.
    detail : str
        The detail, such as "at width 30".
    """
    formatted = FormattedNumber.from_text(text)
    return FormattedNumber(formatted.main, formatted.value, formatted.unit, detail)


def mark_instruction(parameter_name: str, text: str) -> str:
    """Mark an instruction to use a control, so that `filter_instructions` can remove it.

    Parameters
    ----------
    parameter_name : str
        The parameter whose control the instruction needs.
    text : str
        The instruction, with any space that should be removed with it.
    """
    # The table reader strips these control characters from names, so an upload can't add a marker.
    return f"\x02{parameter_name}\x1f{text}\x03"


def filter_instructions(text: str, has_control: Callable[[str], bool] = lambda _: False) -> str:
    """Remove the markers of `mark_instruction`, and the instructions for hidden controls.

    Parameters
    ----------
    text : str
        Text that may contain marked instructions.
    has_control : callable
        Takes a parameter name, and returns whether its control is visible. By default none is.
    """
    return re.sub(
        "\x02(.*?)\x1f(.*?)\x03", lambda match: match[2] if has_control(match[1]) else "", text
    ).strip()


def format_number(value: float, digits: int = 3) -> str:
    """Format a number as 0.170, 15.6, 5,312, 5.36 million or 3.1×10⁻²⁷.

    Parameters
    ----------
    value : float
        The number. NaN gives `UNKNOWN_LABEL`.
    digits : int
        The number of significant digits. Scientific notation always has two.
    """
    return FormattedNumber(
        _format_magnitude(value, digits), float(value) if math.isfinite(value) else None
    )


def _format_magnitude(value: float, digits: int) -> str:
    magnitude = abs(float(f"{value:.{digits}g}"))
    sign = "−" if value < 0 else ""
    if not math.isfinite(magnitude):
        return UNKNOWN_LABEL if math.isnan(magnitude) else f"{sign}∞"
    if magnitude == 0:
        return "0"
    if not 1e-4 <= magnitude < 1e12:
        mantissa, exponent = f"{abs(value):.1e}".split("e")
        return f"{sign}{mantissa}×10{format_superscript(int(exponent))}"
    if magnitude >= 1e6:
        unit, unit_name = (1e9, "billion") if magnitude >= 1e9 else (1e6, "million")
        return f"{format_number(value / unit, digits)} {unit_name}"
    if magnitude >= 10 ** (digits - 1):
        return f"{sign}{abs(value):,.0f}"
    return f"{sign}{magnitude:#.{digits}g}"


def format_short_number(value: float) -> str:
    """Format a number without trailing zeros: 0.3, 1,500, 10 billion or 3×10⁻⁷.

    Parameters
    ----------
    value : float
        The number, typically a round parameter value.
    """
    return re.sub(r"(\.\d*?[1-9])0+\b|\.0+\b", lambda match: match[1] or "", format_number(value))


def format_superscript(power: int) -> str:
    """Return the integer `power` in Unicode superscript digits."""
    return str(power).translate(_SUPERSCRIPT)


def format_ratio(larger: float, smaller: float) -> str:
    """Return the start of "… higher than": "40%" below a ratio of 2, or else "3.2 times".

    Parameters
    ----------
    larger, smaller : float
        Non-negative values in the same unit.
    """
    ratio = larger / max(smaller, 1e-100)
    return (
        f"{ratio - 1:.0%}" if ratio < 1.995 else f"{format_number(float(f'{ratio:.2g}'), 2)} times"
    )


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 job" or "1,200 jobs".

    Parameters
    ----------
    count : int
        The number of items.
    noun : str
        A singular noun whose plural adds "s".
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def strip_markup(markdown: str) -> str:
    """Return `markdown` without bold markers or the delimiters of padded code spans."""
    return re.sub(r"(`+) (.*?) \1(?!`)|\*\*", lambda match: match[2] or "", markdown)


def extract_first_sentences(markdown: str) -> str:
    """Join the first sentence of each paragraph of `markdown`. One paragraph is returned whole."""
    paragraphs = markdown.split("\n\n")
    if len(paragraphs) == 1:
        return markdown
    return " ".join(re.split(r"(?<=\.) |(?<=\.\*\*) ", paragraph)[0] for paragraph in paragraphs)


def format_error(value: float, typical_error: float) -> str:
    """Format an error, as 0 if it is only floating-point rounding.

    Parameters
    ----------
    value : float
        The error.
    typical_error : float
        The scale of such errors. A `value` below 1e-6 times this is shown as 0.
    """
    return format_number(0 if abs(value) < 1e-6 * typical_error else value)


def format_reduction(smaller: float, larger: float) -> str:
    """Return the start of "… lower than": "40%" below a ratio of 10, or else "32 times".

    Parameters
    ----------
    smaller, larger : float
        Non-negative values in the same unit.
    """
    return (
        f"{1 - smaller / larger:.0%}"
        if larger and smaller > larger / 10
        else format_ratio(larger, smaller)
    )


def format_percent(fraction: float) -> str:
    """Format a fraction as a whole percentage, with decimals within 1% of either end.

    Parameters
    ----------
    fraction : float
        A value from 0 to 1. Only 0 gives "0%", and only 1 gives "100%".
    """
    margin = min(fraction, 1 - fraction)
    decimals = 1 + (margin < 0.001) if 0 < margin < 0.0095 else 0
    return FormattedNumber(f"{fraction:.{decimals}%}", 100 * float(fraction), "%")


def format_ordinal(rank: int) -> str:
    """Return the positive integer `rank` as "1st", "2nd", "11th" and so on."""
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank}{'th' if rank % 100 in (11, 12, 13) else suffix}"
