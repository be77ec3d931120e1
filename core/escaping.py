"""Sanitise and format untrusted text for use in messages."""

import re
from collections.abc import Sequence

# Control characters, and other code points that are invalid in XML (and so in an SVG export).
_UNPRINTABLE_PATTERN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def collapse_whitespace(text: str) -> str:
    return " ".join(_UNPRINTABLE_PATTERN.sub(" ", text).split())


def truncate_text(text: str, max_length: int = 60) -> str:
    text = collapse_whitespace(text)
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_code_span(text: str) -> str:
    """Return `text` as a Markdown code span, so that no markup in it is interpreted."""
    # Streamlit rewrites icon names even in code spans, so insert a word joiner (U+2060).
    text = truncate_text(text).replace(":material/", ":\u2060material/") or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def format_list(items: Sequence[str], conjunction: str = "and", max_items: int = 12) -> str:
    """Join `items` as in a sentence. Items beyond `max_items` are summarised, as "and 5 more"."""
    if len(items) > max_items:
        items = [*items[:max_items], f"{len(items) - max_items:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
