"""At the end of a run, send the browser the page's sliders and their frame batches."""

import time
from bisect import bisect
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

import streamlit as st

from app.charts.figure import Figure
from app.charts.spec import get_structure
from app.state import FigureDefinition, PageState, ParameterValues, SliderPreview
from app.state.cpu_limit import compute_remaining_seconds
from core.parameter_types import ParameterType
from core.work.context import CpuBudget, override_context

from ..runtime import run_queue, session
from ..runtime.internals import stop_if_superseded
from ..runtime.render_cache import get_render_cache, make_cache_key
from . import browser
from .frames import FrameBatch, encode_point_effects

RenderedFigures = Sequence[tuple[FigureDefinition, Figure]]  # The main figure is first.
# The argument is `is_requested`: whether a visitor is waiting for the batch.
BatchFactory = Callable[[bool], bytes | None]
# The maximum wait for an idle slot. A waiting run holds its memory.
IDLE_TIMEOUT_SECONDS = 3.0
# The frame counts at which a requested batch is sent before it is complete.
PARTIAL_BATCH_SIZES = (2, 5, 10)
# The number of refitted frames that one request computes. Each is sent immediately.
URGENT_REFIT_FRAME_COUNT = 5

_batches_in_progress: WeakValueDictionary[str, FrameBatch] = WeakValueDictionary()


@dataclass(frozen=True)
class Slider:
    """A rendered slider, which sets parameter `name`, or item `index` of that list parameter."""

    name: str
    index: int | None
    label: str
    parameter_type: ParameterType
    value: float
    stops: list[float] | None  # None if the positions are evenly spaced.

    def apply_value(self, parameters: ParameterValues, value: float) -> ParameterValues:
        if self.index is None:
            return parameters.replace(**{self.name: value})
        items = parameters[self.name]
        return parameters.replace(
            **{self.name: (*items[: self.index], value, *items[self.index + 1 :])}
        )

    def measure_distance(self, start: float, value: float) -> float:
        if stops := sorted(self.stops or ()):
            return abs(bisect(stops, value) - bisect(stops, start))
        return abs(value - start)


def end_run(rendered_figures: RenderedFigures = ()) -> None:
    """Tell the browser that the page is complete, and then send the batches that it lacks."""
    run = session.get_current_run()
    figures = [(definition, figure) for definition, figure in rendered_figures if figure.panels]
    parameters, pinned = run.state.parameters, run.state.pinned_parameters
    lesson = parameters.lesson
    sliders, points, factories = {}, None, dict[str, BatchFactory]()
    is_editable = figures and run.state.has_control_with_role("points")
    tables = figures[0][1].editable_tables if is_editable else []
    if tables or (figures and any(layer.under_pointer for layer in figures[0][1].panels[0].layers)):
        definition, main_figure = figures[0]
        points_batch_id = make_cache_key(id(lesson), parameters.values, pinned and pinned.values)
        points = {
            "figure": definition.id,
            "tables": tables,
            "pack": points_batch_id,
            "tag": main_figure.drag_label,
            "free": main_figure.panels[0].is_square,
        }
        factories[points_batch_id] = lambda _: encode_point_effects(main_figure, points_batch_id)
    previews = {
        preview.name: preview for preview in lesson.slider_previews if preview.is_active(parameters)
    }
    for key, slider in run.sliders.items():
        slider_info = {"name": slider.name, "value": slider.value, "stops": slider.stops}
        sliders[key] = slider_info
        if not figures:
            continue
        figure_id = lesson.parameters[slider.name].figure_id
        definition, figure = next((item for item in figures if item[0].id == figure_id), figures[0])
        slider_info |= {"figure": definition.id, "lines": figure.find_tracking_lines(slider.name)}
        if preview := previews.get(slider.name):
            names = definition.list_dependencies(lesson)
            # A batch doesn't depend on its own slider's value, so the key uses 0 for it.
            other_values = (
                slider.apply_value(parameters, 0).select(names),
                pinned and pinned.select(names),
            )
            slider_info["pack"] = batch_id = make_cache_key(
                id(lesson), key, definition.id, other_values, hash(get_structure(figure))
            )
            slider_info["refits"] = preview.needs_refit
            slider_info["on_demand"] = bool(
                preview.needs_refit and not _is_shared(run.state, slider.name)
            )
            batch = FrameBatch(run.state, definition, figure, preview, batch_id)
            factories[batch_id] = partial(_compute_frame_batch, batch, batch_id, slider, preview)
    with st.container(key="unseen-frames"):
        done_message = {
            "id": run.action.get("id"),
            "sliders": sliders,
            "points": points,
            "at": time.time(),
        }
        browser.send_message("done", done_message)
        targets = {**sliders, "points": points or {}}
        focused_batch_id = targets.get(run.action.get("near", ""), {}).get("pack")
        deferred_ids = {item["pack"] for item in sliders.values() if item.get("on_demand")}
        deferred_ids -= {focused_batch_id} if "hint" in run.action else set()
        missing_batches = {
            batch_id: factories[batch_id]
            for batch_id in factories
            if batch_id not in {*deferred_ids, *run.action.get("packs", ())}
        }
        if not run.has_dialog:  # A dialog's widgets would block until the frames were computed.
            _send_frame_batches(missing_batches, focused_batch_id)


def _is_shared(state: PageState, parameter_name: str) -> bool:
    """Return whether many visitors need this batch: it is for the defaults or a class's link."""
    parameters = state.parameters
    baseline = (
        state.starting_point.parameters
        if state.is_tailored
        else parameters.lesson.make_parameters()
    )
    other_names = [
        name
        for name in parameters.result_parameter_names
        if name != parameter_name and name in baseline.values
    ]
    is_private = state.pin or state.homework or parameters.lesson.private_cache
    return not is_private and parameters.select(other_names) == baseline.select(other_names)


def _wait_for_idle_slot() -> bool:
    """Acquire an idle slot and return True, or return False after `IDLE_TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + IDLE_TIMEOUT_SECONDS
    while not run_queue.try_acquire_idle_slot():
        stop_if_superseded()
        if time.monotonic() > deadline:
            return False
    return True


def _send_frame_batches(factories: dict[str, BatchFactory], focused_batch_id: str | None) -> None:
    """Send the cached batches, then `focused_batch_id`, then the rest while the server is idle."""
    run = session.get_current_run()
    batch_ids = sorted(
        factories,
        key=lambda batch_id: (not get_render_cache().get(batch_id), batch_id != focused_batch_id),
    )
    for batch_id in batch_ids:
        is_requested = batch_id == focused_batch_id and "hint" in run.action
        if not (get_render_cache().get(batch_id) or is_requested or _wait_for_idle_slot()):
            return  # The browser requests a slider's batch when the pointer approaches it.
        with override_context(
            on_progress=stop_if_superseded,
            cpu_budget=CpuBudget(
                compute_remaining_seconds(run.state.parameters, run.state.pinned_parameters)
            ),
            is_background=not is_requested,
            heavy_deadline=None,
        ):
            if not (cache_entry := get_render_cache().get(batch_id)) and (
                encoded := factories[batch_id](is_requested)
            ):
                get_render_cache().put(batch_id, cache_entry := {"pack": encoded})
        if cache_entry:
            browser.send_message(batch_id, cache_entry["pack"])


def _compute_frame_batch(
    batch: FrameBatch, batch_id: str, slider: Slider, preview: SliderPreview, is_requested: bool
) -> bytes | None:
    """Compute frames outwards from the pointer, and return the encoded batch, or None if it stops.

    If `is_requested`, the first frames are sent immediately. Refits have background priority. After
    `URGENT_REFIT_FRAME_COUNT` of them, only one session continues, and only in idle slots.
    """
    run = session.get_current_run()
    state, start = run.state, run.action.get("at", slider.value)
    values = sorted(
        preview.list_values(state.parameters), key=partial(slider.measure_distance, start)
    )
    remaining_seconds = compute_remaining_seconds(state.parameters, state.pinned_parameters)
    for frame_count, value in enumerate(values, 1):
        # Another session may have completed the same batch.
        if cache_entry := get_render_cache().get(batch_id):
            return bytes(cache_entry["pack"])
        is_urgent = is_requested and frame_count <= (
            URGENT_REFIT_FRAME_COUNT if preview.needs_refit else PARTIAL_BATCH_SIZES[-1]
        )
        if preview.needs_refit and not is_urgent:
            is_owner = (
                _is_shared(state, slider.name)
                and _batches_in_progress.setdefault(batch_id, batch) is batch
            )
            if not (is_owner and _wait_for_idle_slot()):
                return None
        stop_if_superseded()
        label = f"{slider.label}: {slider.parameter_type.format_value(value)}"
        # Each refit has its own CPU budget, or the slider's far end would get no frames.
        with (
            override_context(is_background=True, cpu_budget=CpuBudget(remaining_seconds))
            if preview.needs_refit
            else nullcontext()
        ):
            batch.add_frame(value, label, slider.apply_value(state.parameters, value))
        if is_urgent and (preview.needs_refit or frame_count in PARTIAL_BATCH_SIZES):
            browser.send_message(f"{frame_count}-{batch_id}", batch.encode(is_complete=False))
        run_queue.acquire_slot(
            run_queue.REQUESTED_FRAMES_DELAY_SECONDS
            if is_requested and frame_count == PARTIAL_BATCH_SIZES[0]
            else None
        )
    return batch.encode(is_complete=True)
