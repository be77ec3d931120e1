"""Download buttons. Each file is generated on click, from the page state alone.

Streamlit keeps a button's callback for the whole session. A callback that referred to results, or
to a page script's globals by being defined there, would retain a megabyte for each session.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from app.charts.styles import THEME_COLOURS
from app.formatting import filter_instructions, strip_markup
from app.lessons.common.exports import export_csv, export_script
from app.lessons.common.results import PageResults
from app.state import FigureDefinition, PageState
from app.state.figure_definition import FigureFactory
from core.work.cache import LRUCache
from core.work.context import get_context, override_context

from ..runtime import internals, session
from ..runtime.render_cache import get_or_create, make_cache_key
from .image import FileType, export_figure

MIME_TYPES = {"png": "image/png", "svg": "image/svg+xml", "csv": "text/csv", "py": "text/x-python"}
MIME_TYPES["json"] = "application/json"
MIME_TYPES["xlsx"] = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
IMAGE_TYPES: tuple[FileType, ...] = ("png", "svg")


def render_lesson_downloads(state: PageState, definition: FigureDefinition) -> None:
    lesson = state.parameters.lesson
    with st.container(horizontal=True):
        for suffix in IMAGE_TYPES:
            make_content = _make_image_factory(state, definition, suffix)
            render_download_button(
                f"Figure ({suffix.upper()})", f"{lesson.path}.{suffix}", make_content
            )
        if lesson.make_table:
            render_download_button(
                "Numbers (CSV)", f"{lesson.path}.csv", lambda: export_csv(state).encode()
            )
        if lesson.reference_script:
            render_download_button(
                "Python script", f"{lesson.path}.py", lambda: export_script(state).encode()
            )


def render_figure_buttons(state: PageState, definition: FigureDefinition) -> None:
    """Render the Project, PNG and SVG buttons under a secondary figure."""
    figure_id, button_options = definition.id, dict[str, Any](type="tertiary", size="small")
    with st.container(key=f"pictures-{figure_id}", horizontal=True, horizontal_alignment="right"):
        open_projector = partial(session.update_state, projector=True, figure=figure_id)
        st.button(
            "Project",
            key=f"project-{figure_id}",
            on_click=open_projector,
            icon=":material/fullscreen:",
            **button_options,
        )
        for suffix in IMAGE_TYPES:
            file_name = f"{state.parameters.lesson.path}_{figure_id}.{suffix}"
            render_download_button(
                suffix.upper(),
                file_name,
                _make_image_factory(state, definition, suffix),
                **button_options,
            )


def render_download_button(
    label: str, file_name: str, make_content: Callable[[], bytes], **button_options: Any
) -> None:
    """Render a button that calls `make_content` on another thread, with this run's cache."""
    mime, icon = MIME_TYPES[file_name.rpartition(".")[2]], ":material/download:"
    content = internals.retain_download(
        partial(_call_with_cache, get_context().cache, make_content), file_name, mime
    )
    st.download_button(
        label,
        content,
        file_name,
        mime,
        key=file_name,
        icon=icon,
        on_click="ignore",
        **button_options,
    )


def _call_with_cache(cache: LRUCache | None, make_content: Callable[[], bytes]) -> bytes:
    with override_context(cache=cache):
        return make_content()


def _make_image_factory(
    state: PageState, definition: FigureDefinition, file_type: FileType
) -> Callable[[], bytes]:
    parameters, figure_id, make_figure = state.parameters, definition.id, definition.make_figure
    parameter_names = definition.list_caption_parameters(parameters)

    def make_content() -> bytes:
        pinned = state.pin and state.pin.values
        key = make_cache_key(
            id(parameters.lesson), figure_id, file_type, parameters.values, pinned, state.bare
        )
        return get_or_create(
            key, lambda: {"file": _export_image(state, make_figure, parameter_names, file_type)}
        )["file"]

    return make_content


def _export_image(
    state: PageState, make_figure: FigureFactory, parameter_names: list[str], file_type: FileType
) -> bytes:
    figure, pinned = PageResults.from_state(state).get_figure(make_figure)
    notes = [
        filter_instructions(figure.summary),
        " · ".join(state.parameters.describe_values(parameter_names)),
    ]
    if pinned:
        notes.append(
            "Pinned → now. " + (" · ".join(state.describe_pin_differences()) or "No difference.")
        )
    palette = {name: st.get_option(f"theme.light.{name}Color") for name in THEME_COLOURS}
    return export_figure(
        figure, [] if state.bare else list(map(strip_markup, notes)), palette, file_type
    )
