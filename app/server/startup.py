"""Prepare the process before the server starts, so that the first visit is fast."""

import core
from app.ui.runtime.internals import add_middleware
from app.ui.runtime.startup import configure_process

from .compression import StaticGzipMiddleware


def prepare_server() -> None:
    """Tune the process, add the compression middleware and fit the default models."""
    configure_process()
    add_middleware(StaticGzipMiddleware)
    core.descent_curves(core.DescentSettings())
