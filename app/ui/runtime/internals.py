"""Every server-side use of Streamlit's private API. The end-to-end tests cover this module."""

from asyncio import AbstractEventLoop
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from streamlit.delta_generator import DeltaGenerator
from streamlit.elements.lib.layout_utils import LayoutConfig
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.VegaLiteChart_pb2 import VegaLiteChart
from streamlit.runtime import Runtime
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.web.server.starlette import starlette_app

from core.tables.errors import MAX_FILE_BYTES
from core.work.tuning import release_memory

from .assets import read_asset

type Container = DeltaGenerator

# The icon is bundled, because the browser would fetch Streamlit's icons from the internet.
ICON = read_asset("icon.svg")
MAX_DOWNLOAD_THREADS = 256  # The limit on concurrent downloads. Most of these threads are blocked.
# The time that a browser has to start fetching a generated file.
DOWNLOAD_TTL_SECONDS = 120


def keep_uploads_in_memory() -> None:
    """Stop Starlette from spooling uploads over 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES


def _get_script_context() -> ScriptRunContext:
    context = get_script_run_ctx()
    assert context
    return context


def stop_if_superseded(_progress: object = None) -> None:
    """Stop this run if the session has a newer action or has disconnected."""
    st.session_state.get("run")  # Any access raises Streamlit's pending stop exception.


def get_session_id() -> str:
    return _get_script_context().session_id


@cache
def _get_event_loop() -> Any:
    loop = Runtime.instance()._get_async_objs().eventloop
    if isinstance(loop, AbstractEventLoop):
        # Downloads run on this executor. In a small pool, a CSV would queue behind images.
        loop.set_default_executor(ThreadPoolExecutor(MAX_DOWNLOAD_THREADS))
    return loop


def enqueue_chart(
    container: Container, spec: bytes, datasets: dict[str, bytes], alt: str
) -> Container:
    """Send a serialised chart. `st.vega_lite_chart` rewrites `spec`, at a sixth of a run's time."""
    chart = VegaLiteChart(spec=spec.decode(), theme="streamlit", alt=alt)
    for name, arrow in datasets.items():
        chart.datasets.add(name=name, has_name=True).data.data = arrow
    return container._enqueue(
        "vega_lite_chart", chart, layout_config=LayoutConfig("stretch", "content")
    )


def is_connected(session_id: str) -> bool:
    return Runtime.exists() and Runtime.instance().is_active_session(session_id)


def signal_browser(session_id: str, text: str) -> None:
    """Send `text` to the browser of `session_id` between runs, from any thread.

    It is the fragment of the favicon's URL, the only thing that Streamlit updates between runs.
    """
    runtime, message = Runtime.instance(), ForwardMsg()
    message.page_config_changed.favicon = f"data:image/svg+xml,{quote(ICON)}#{quote(text)}"
    if session_info := runtime._session_mgr.get_active_session_info(session_id):
        loop = runtime._get_async_objs().eventloop
        loop.call_soon_threadsafe(session_info.session._enqueue_forward_msg, message)


def add_middleware(middleware: Any) -> None:
    """Add ASGI `middleware` before the server starts. The public `st.App` opens no browser."""
    create_default_middleware = starlette_app.create_streamlit_middleware
    starlette_app.create_streamlit_middleware = lambda: [
        *create_default_middleware(),
        Middleware(middleware),
    ]


def set_error_handler(handler: Callable[[Exception], bool]) -> None:
    """Set `handler` for this run and later callbacks. The only public way is `st.App`."""
    _get_script_context().on_script_error = handler
    if sessions := getattr(Runtime.instance(), "_session_mgr", None):  # Tests have no server.
        sessions.get_session_info(get_session_id()).session._on_script_error = handler


def retain_download(
    make_content: Callable[[], bytes], file_name: str, mime: str
) -> Callable[[], bytes]:
    """Wrap `make_content` so that its file is kept for `DOWNLOAD_TTL_SECONDS`.

    Streamlit would otherwise delete the file after two page runs by any sessions.
    """
    owner_id, loop = get_session_id(), _get_event_loop()
    file_manager = Runtime.instance().media_file_mgr

    def make_and_retain() -> bytes:
        content, holder_id = make_content(), f"{owner_id} {uuid4()}"
        # A file is kept while any session refers to it, so `holder_id` is a synthetic session.
        with file_manager._lock:
            file_id = file_manager._storage.load_and_get_id(
                content, mime, MediaFileKind.DOWNLOADABLE, file_name
            )
            file_manager._files_by_session_and_coord[holder_id] = {"download": file_id}
        loop.call_soon_threadsafe(
            loop.call_later, DOWNLOAD_TTL_SECONDS, delete_downloads, holder_id
        )
        return content

    return make_and_retain


def delete_downloads(session_prefix: str) -> None:
    """Delete the files of only those sessions whose IDs start with `session_prefix`."""
    file_manager = Runtime.instance().media_file_mgr
    for holder_id in list(file_manager._files_by_session_and_coord):
        if holder_id.startswith(session_prefix):
            file_manager.clear_session_refs(holder_id)
    for _ in range(2):  # The first call only marks the files.
        file_manager.remove_orphaned_files()


def delete_upload(file_id: str) -> None:
    """Delete an upload's bytes, which would otherwise stay for the whole session."""
    _get_script_context().uploaded_file_mgr.remove_file(get_session_id(), file_id)  # type: ignore[attr-defined]


def register_session_cleanup(cleanup: Callable[[], None]) -> None:
    """Close this session and call `cleanup` once it is disconnected at two consecutive polls.

    Streamlit keeps an abandoned session until another one ends, which could be days later. Its
    public session cache is unsuitable, because it is released at the first dropped connection.
    """
    runtime, session_id, loop = Runtime.instance(), get_session_id(), _get_event_loop()
    # Leave time for a dropped connection to be restored.
    poll_seconds = st.get_option("server.disconnectedSessionTTL") / 3

    def check_session(was_absent: bool) -> None:
        is_absent = not runtime.is_active_session(session_id)
        if is_absent and was_absent:
            runtime.close_session(session_id)
            cleanup()
            loop.call_later(1, release_memory, True)
        else:
            loop.call_later(poll_seconds, check_session, is_absent)

    loop.call_soon_threadsafe(check_session, False)
