"""Convert a chart to SVG or PNG. It runs in a child process, as vl-convert never frees memory."""

import re
import unicodedata
from typing import Any

lazy import vl_convert  # The server itself never loads it.


def convert_chart(chart: dict[str, Any], file_type: str) -> bytes:
    svg = vl_convert.vegalite_to_svg(chart)
    if file_type == "svg":
        return svg.encode()
    return vl_convert.svg_to_png(re.sub("[⁻⁰¹²³⁴-⁹]+(?=[^<>]*<)", _format_svg_superscript, svg), 2)


def _format_svg_superscript(digits: re.Match[str]) -> str:
    """Return `digits` as a raised `tspan`, because the PNG's font lacks most superscripts."""
    plain = unicodedata.normalize("NFKC", digits[0])
    return f'<tspan baseline-shift="super" font-size="72%">{plain}</tspan>'
