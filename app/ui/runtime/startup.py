"""Process-wide tuning. It runs at the first page, or from the launcher, and never on import."""

from functools import cache

import altair as alt

from core.work.process import dedicate_process

from .internals import keep_uploads_in_memory


@cache
def configure_process() -> None:
    # Validating each part of a chart would take most of its time. A test validates whole specs.
    alt.utils.schemapi.disable_debug_mode()
    keep_uploads_in_memory()
    dedicate_process()
