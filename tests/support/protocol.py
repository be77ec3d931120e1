"""A browserless client for Streamlit's private websocket protocol, on the loopback interface."""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import NamedTuple
from urllib.parse import parse_qs, unquote
from urllib.request import ProxyHandler, Request, build_opener

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

TIMEOUT_SECONDS, MAX_FRAME_BATCH_COUNT = 120, 24


class Latency(NamedTuple):
    """Seconds until the first figure and the complete page, excluding the preview frames."""

    figure: float  # The figure may be provisional.
    page: float


class ProtocolClient:
    """One session, which sends actions in the same way as app/frontend/actions.js."""

    def __init__(self, server, socket, url):
        self.server, self.socket = server, socket
        self.request = BackMsg()
        self.client_state = self.request.rerun_script
        self.client_state.page_name, _, self.client_state.query_string = url.partition("?")
        self.sliders, self.buttons, self.downloads, self.session_id, self.progress_texts = (
            {},
            {},
            {},
            "",
            [],
        )
        self.component_id, self.frame_batches, self.page_summary, self.action_count = (
            "",
            {},
            None,
            0,
        )
        self._backend_responses, self._waiter = {}, None
        self.secret, self.signal, self.signal_received, self.texts = None, "", asyncio.Event(), []
        self.redirect_url = None

    async def receive_messages(self):
        async for data in self.socket:
            self._handle_message(ForwardMsg.FromString(data))
            if self._waiter and (self._waiter[0]() or self.failed):
                self._waiter[1].set()

    def _handle_message(self, message):
        element, now = message.delta.new_element, time.perf_counter()
        element_type = element.WhichOneof("type")
        if element_type == "exception" or "went wrong" in element.alert.body:
            self.failed = True
        elif element_type == "bidi_component":
            self._handle_component(element.bidi_component, now)
        elif element_type == "vega_lite_chart" and (self.acknowledged or not self.component_id):
            self.figure_time = self.figure_time or now
        elif element_type in ("markdown", "metric", "alert"):
            self.texts.append(getattr(element, element_type).body)
        elif "#" in message.page_config_changed.favicon:
            self.signal = unquote(message.page_config_changed.favicon.partition("#")[2])
            self.signal_received.set()
        elif element_type == "progress":
            self.progress_texts.append(element.progress.text)
        elif element_type in ("slider", "button", "download_button"):
            widgets = {"slider": self.sliders, "button": self.buttons}.get(
                element_type, self.downloads
            )
            widgets[getattr(element, element_type).label] = getattr(element, element_type)
        elif element_type == "file_uploader":
            self.uploader_id = element.file_uploader.id
        elif message.HasField("script_finished") and self.figure_time and not self.component_id:
            self.finish_time = now  # A stock Streamlit page sends no "done" message.
        elif message.HasField("new_session"):
            self.session_id = message.new_session.initialize.session_id
        elif message.HasField("page_info_changed"):
            self.client_state.query_string = message.page_info_changed.query_string
        elif message.HasField("backend_operation_response"):
            self._backend_responses[message.backend_operation_response.request_id] = (
                message.backend_operation_response
            )

    def _handle_component(self, component, now):
        name = component.id.rpartition("-")[2]
        if name == "browser":
            self.component_id = component.id
        elif name == "room":
            payload = json.loads(component.json)
            self.secret, self.redirect_url = (
                self.secret or payload["secret"],
                payload.get("address"),
            )
        elif name == "receipt":
            self.acknowledged = json.loads(component.json)["receipt"] == self.action_id
        elif name == "done" and json.loads(component.json)["id"] is None and self.action_id:
            self.action_lost = True
        elif name == "done" and self.acknowledged:
            self.page_summary, self.finish_time = json.loads(component.json), now
        elif component.bytes:
            self.first_frame_times.setdefault(name, now)
            if component.id.endswith(f"send-{name}"):  # Otherwise the batch is partial.
                self.frame_batches[name] = now

    async def _wait_until(self, condition):
        if not condition():
            self._waiter = condition, asyncio.Event()
            await asyncio.wait_for(self._waiter[1].wait(), TIMEOUT_SECONDS)
        assert not self.failed, "the page shows an error"

    async def send_action(self, widget=None, start_time=None, expect_figure=True, **action_fields):
        """Rerun the page, with the state of `widget` if given, and return the `Latency`.

        `start_time` is a `perf_counter` value, and defaults to now. `expect_figure` asserts that
        the page has a chart. `action_fields` are added to the action, as listed in actions.js.
        """
        start_time, self.action_count = start_time or time.perf_counter(), self.action_count + 1
        self.action_id = self.action_count if self.component_id else None
        self.acknowledged = self.failed = self.figure_time = self.finish_time = self.action_lost = (
            None
        )
        self.first_frame_times, self.texts, self.redirect_url = {}, [], None
        self.sliders, self.buttons = {}, {}
        del self.client_state.widget_states.widgets[:]
        if self.component_id:
            action = action_fields | {
                "id": self.action_id,
                "packs": list(self.frame_batches)[-MAX_FRAME_BATCH_COUNT:],
            }
            action["secret"] = self.secret
            self.frame_batches = {
                batch_id: self.frame_batches[batch_id] for batch_id in action["packs"]
            }
            self.client_state.widget_states.widgets.add(
                id=self.component_id, json_value=json.dumps({"action": action})
            )
        if widget:
            self.client_state.widget_states.widgets.add(**widget)
        await self.socket.send(self.request.SerializeToString())
        await self._wait_until(lambda: self.finish_time or self.action_lost)
        if self.action_lost:
            print(f"The server dropped action {self.action_id}; retrying.", file=sys.stderr)
            return await self.send_action(widget, start_time, expect_figure, **action_fields)
        assert self.figure_time or not expect_figure, (
            f"/{self.client_state.page_name} rendered no chart"
        )
        return Latency(
            self.figure_time and self.figure_time - start_time, self.finish_time - start_time
        )

    async def load_page(self, start_time=None, expect_figure=True):
        return await self.send_action(None, start_time, expect_figure)

    async def navigate_to(self, url, start_time=None):
        """Load `url`, and follow a room's redirects."""
        self.client_state.page_name, _, self.client_state.query_string = url.partition("?")
        latency = await self.send_action(
            None, start_time := start_time or time.perf_counter(), expect_figure=False
        )
        return (
            await self.navigate_to(self.redirect_url, start_time) if self.redirect_url else latency
        )

    async def follow_room_signal(self, start_time=None):
        """Wait for a room's signal, and handle it as app/frontend/room.js does."""
        await asyncio.wait_for(self.signal_received.wait(), TIMEOUT_SECONDS)
        self.signal_received.clear()
        signalled_round, current_round = (
            parse_qs(query).get("turn") for query in (self.signal, self.client_state.query_string)
        )
        if signalled_round and signalled_round != current_round:
            return await self.navigate_to(self.signal, start_time)
        return await self.send_action(None, start_time, expect_figure=False, hint=True)

    async def press_button(self, label, expect_figure=True):
        return await self.send_action(
            {"id": self.buttons[label].id, "trigger_value": True}, None, expect_figure
        )

    def _get_slider_key(self, label):
        return self.sliders[label].id.split("-", 2)[2]

    async def move_slider(self, label, value):
        value_field = "string_array_value" if isinstance(value, str) else "double_array_value"
        return await self.send_action(
            {"id": self.sliders[label].id, value_field: {"data": [value]}},
            near=self._get_slider_key(label),
        )

    async def prefetch_slider_frames(self, label):
        """Return the seconds until slider `label` has frames, or None if it has no preview."""
        key, start_time = self._get_slider_key(label), time.perf_counter()
        if not (batch_id := self.page_summary["sliders"][key].get("pack")):
            return None
        if batch_id not in self.frame_batches:
            await self.send_action(near=key, hint=True)
            await self._wait_until(lambda: batch_id in self.first_frame_times)
            return max(self.first_frame_times[batch_id] - start_time, 0)
        return 0

    async def upload_file(self, data):
        """Upload `data`, and return whether a figure is rendered. XSRF protection must be off."""
        url = f"{self.server.url}/_stcore/upload_file/{self.session_id}/one"
        part_header = (
            b'--edge\r\nContent-Disposition: form-data; name="file"; filename="table"\r\n\r\n'
        )
        headers = {"Content-Type": "multipart/form-data; boundary=edge"}
        await _send_http_request(
            Request(url, part_header + data + b"\r\n--edge--\r\n", headers, method="PUT")
        )
        uploader_state = {"uploaded_file_info": [{"name": "table", "file_id": "one"}]}
        widget = {"id": self.uploader_id, "file_uploader_state_value": uploader_state}
        latency = await self.send_action(widget, expect_figure=False)
        return bool(latency.figure)

    async def request_download(self, label):
        """Click download button `label`, and return the file's URL path."""
        message = BackMsg()
        request = message.backend_operation_request
        request.request_id, request.session_id = label, self.session_id
        request.deferred_file.file_id = self.downloads[label].deferred_file_id
        await self.socket.send(message.SerializeToString())
        await self._wait_until(lambda: label in self._backend_responses)
        response = self._backend_responses.pop(label)
        assert response.deferred_file.url, response.error_msg
        return response.deferred_file.url

    async def fetch_url(self, url):
        return await _send_http_request(self.server.url + url)


def run_in_thread(coroutine):
    """Run `coroutine` on a new thread, because Playwright runs an event loop on this one."""
    with ThreadPoolExecutor() as executor:
        return executor.submit(asyncio.run, coroutine).result()


async def _send_http_request(request):
    def read_response():
        with build_opener(ProxyHandler({})).open(request) as response:
            return response.read()

    return await asyncio.to_thread(read_response)


@asynccontextmanager
async def connect_client(server, url, secret=None):
    """Yield a connected `ProtocolClient`. `secret` is the cookie that identifies it in a room."""
    websocket_url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    options = {
        "proxy": None,
        "max_size": None,
        "ping_interval": None,
        "open_timeout": TIMEOUT_SECONDS,
    }
    options["additional_headers"] = {"Cookie": f"overfit_lab_secret={secret}"} if secret else {}
    async with connect(websocket_url, subprotocols=["streamlit"], **options) as socket:
        client = ProtocolClient(server, socket, url)
        receiver = asyncio.create_task(client.receive_messages())
        try:
            yield client
        finally:
            receiver.cancel()
