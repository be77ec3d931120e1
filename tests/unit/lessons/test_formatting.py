"""Number formatting and glossary annotation in captions."""

import pytest

from app.formatting import FormattedNumber, add_detail, format_number, format_percent
from app.lessons.common.glossary import annotate_terms
from core.escaping import format_code_span


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.17, "0.170"),
        (99.96, "100"),
        (5312.2, "5,312"),
        (999_999, "1.00 million"),
        (-3.14e-27, "−3.1×10⁻²⁷"),
        (0, "0"),
        (float("-inf"), "−∞"),
        (float("nan"), "can't tell"),
    ],
)
def test_format_number(value, text):
    assert format_number(value) == text


def test_only_exact_shares_format_as_0_or_100_percent():
    shares = [0, 0.0002, 0.004, 0.137, 0.997, 1]
    assert list(map(format_percent, shares)) == ["0%", "0.02%", "0.4%", "14%", "99.7%", "100%"]


def test_formatted_metrics_keep_their_numeric_values():
    assert vars(FormattedNumber.from_text(add_detail(format_number(5312.4), "at width 9"))) == {
        "main": "5,312",
        "value": 5312.4,
        "unit": "",
        "detail": "at width 9",
    }
    assert (format_percent(0.25), FormattedNumber.from_text(format_percent(0.25)).value) == (
        "25%",
        25,
    )


def test_glossary_annotates_a_term_once_and_skips_user_text():
    explained = set()
    text = annotate_terms(
        f"{format_code_span('a `weight` <b>')} has weights, and a weight.", explained
    )
    assert text.startswith("`` a `weight` <b> `` has <dfn")
    assert text.count("<dfn") == 1
    assert annotate_terms("Weights", explained) == "Weights"
