"""Render a figure and its metrics."""

import json
from typing import Literal

import pandas as pd
import pyarrow as pa
import streamlit as st

from app.charts.datasets import Table, make_datasets, to_arrow_columns
from app.charts.figure import Figure
from app.charts.spec import build_spec, get_structure
from app.formatting import FormattedNumber
from app.state import PageState
from app.state.figure_definition import Metrics

from ..runtime.internals import Container, enqueue_chart
from ..runtime.render_cache import get_or_create, make_cache_key

TEXT_SIZE, PROJECTOR_TEXT_SIZE = 13, 18


def render_figure(
    figure: Figure,
    figure_id: str,
    state: PageState,
    container: Container | None = None,
    version: object = None,
) -> Container:
    """Render `figure`, and return a container in which another figure can replace it.

    Parameters
    ----------
    figure : Figure
        The figure to render.
    figure_id : str
        The figure's ID, which must be unique on the page.
    state : PageState
        The state that the figure was computed from. It is part of the cache key.
    container : Container, optional
        The return value of an earlier call, whose figure is replaced.
    version : object
        Anything but `state` that the figure depends on. Its repr is part of the cache key.
    """
    target = container or st.container(key=f"figure-{figure_id}")
    if not isinstance(figure.chart, list):
        return target.altair_chart(figure.chart, width="stretch", alt=figure.title)
    if not figure.panels[0].is_square:
        return _render_panels(target, figure, (figure_id, version), state)
    # style.css and charts.js lay out this container.
    row = target.container(key=f"square-{figure_id}", gap="xsmall")
    for index, part in enumerate(figure.subfigures):
        _render_panels(row, part, (figure_id, version, index), state)
    return row


def _render_panels(
    container: Container, figure: Figure, cache_id: object, state: PageState
) -> Container:
    parameters, text_size = state.parameters, PROJECTOR_TEXT_SIZE if state.projector else TEXT_SIZE
    chart = get_or_create(
        make_cache_key(hash(get_structure(figure)), text_size, bool(figure.click_parameter)),
        lambda: {"spec": json.dumps(build_spec(figure, text_size)).encode()},
    )
    # The key is written into each table, because Streamlit skips a table that it has already shown,
    # even if a drag has since changed it in the browser.
    pin = state.pin and state.pin.values
    key = make_cache_key(
        id(parameters.lesson), cache_id, parameters.values, pin, figure.click_parameter
    )
    datasets = get_or_create(
        key, lambda: {n: _serialise_arrow(t, key) for n, t in make_datasets(figure).items()}
    )
    return enqueue_chart(container, chart["spec"], datasets, figure.title)


def _serialise_arrow(table: Table, key: str) -> bytes:
    """Return `table` as an Arrow stream. Streamlit's conversion through pandas is 10× slower."""
    batch = pa.record_batch(to_arrow_columns(table), metadata={"settings": key})
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as writer:
        writer.write_batch(batch)
    return bytes(sink.getvalue())


def render_metrics(metrics: Metrics, height: int | Literal["content"] = "content") -> None:
    """Render `metrics` as `st.metric`s, or a DataFrame as a table of `height` pixels."""
    if isinstance(metrics, pd.DataFrame):
        cells = metrics.astype(str)
        st.table(cells, hide_index=True, border="horizontal", height=height, alt="The numbers")
        return
    for label, value in metrics.items():
        formatted = FormattedNumber.from_text(value)
        detail = f" :small[{formatted.detail}]" if formatted.detail else ""
        st.metric(label, formatted.main + detail)
