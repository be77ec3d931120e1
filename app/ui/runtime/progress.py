"""Connect a page run to `core`'s execution context: scheduling, progress bar and cancellation."""

import time

import streamlit as st

from app.formatting import format_count
from app.state import ParameterValues
from core.work.context import Progress, set_context
from core.work.scheduler import compute_deadline

from .internals import stop_if_superseded
from .run_queue import REST_OF_PAGE_DELAY_SECONDS, release_slot

PROGRESS_DELAY_SECONDS = 0.35  # A shorter wait shows no bar.
HEAVY_VIEW_SECONDS = 1.0  # A view with more CPU time is queued with the other heavy jobs.
# The browser paints a figure sooner if the rest of the page is delayed. For a session's first
# figure, it also has to load the charting library.
PAINT_DELAY_SECONDS, FIRST_PAINT_DELAY_SECONDS = 0.06, 0.6


class ProgressReporter:
    def __init__(self, parameters: ParameterValues) -> None:
        """Set the execution context for all later computation in this run."""
        self._slot = st.container(key="progress").empty()
        self._next_update_time = time.monotonic() + PROGRESS_DELAY_SECONDS
        self._displayed: tuple[int, str] | None = None
        self._text = "Fitting the models…"
        lesson, seconds = parameters.lesson, parameters.estimated_seconds
        # Only this keeps an upload's data out of both shared caches.
        set_context(
            cache=lesson.private_cache,
            on_progress=self._report_progress,
            wait_context=release_slot,
            heavy_deadline=compute_deadline(seconds) if seconds > HEAVY_VIEW_SECONDS else None,
            is_popular=all(
                parameters[n] == lesson.parameters[n].default
                for n in parameters.result_parameter_names
            ),
        )

    def clear(self) -> None:
        if self._displayed:
            self._slot.empty()
            self._displayed = None

    def report_provisional(self, completed_count: int, total_count: int) -> None:
        """Show that the figure is provisional. The style sheet detects this by the bold text."""
        self._text = f"**Provisional:** {completed_count} of {total_count} repetitions so far…"
        self._render_bar(100 * completed_count // total_count, self._text)

    def wait_for_paint(self, is_draft: bool = False) -> None:
        """Release the run's slot and sleep, so that the browser can paint the figure."""
        has_rendered, st.session_state["has_drawn"] = "has_drawn" in st.session_state, True
        with release_slot(None if is_draft else REST_OF_PAGE_DELAY_SECONDS):
            time.sleep(
                PAINT_DELAY_SECONDS if has_rendered or is_draft else FIRST_PAINT_DELAY_SECONDS
            )

    def _report_progress(self, progress: Progress) -> None:
        stop_if_superseded()
        percent = max(int(100 * progress.fraction_done), (self._displayed or [0])[0])
        text = self._text
        if progress.jobs_ahead:
            jobs = format_count(progress.jobs_ahead, "job")
            text += f" The server is busy, with {jobs} ahead of yours."
        if (percent, text) != self._displayed and time.monotonic() > self._next_update_time:
            self._render_bar(percent, text)
            self._next_update_time = time.monotonic() + PROGRESS_DELAY_SECONDS

    def _render_bar(self, percent: int, text: str) -> None:
        self._slot.progress(percent, text)
        self._displayed = percent, text
