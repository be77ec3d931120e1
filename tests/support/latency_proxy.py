"""A TCP proxy for a test server that can delay, pause or silently drop traffic."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue


class LatencyProxy:
    """Forward connections from `url` to `server_port`, delaying responses by `delay_seconds`."""

    def __init__(self, server_port, delay_seconds=0):
        self._server_port, self._delay_seconds, self._sockets = server_port, delay_seconds, []
        self._dropped_directions, self._ack_dropped = set(), threading.Event()
        self._delivery_lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept_connections, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._close_sockets([self._listener, *self._sockets])

    def drop_traffic(self, responses_only=False):
        """Discard traffic without closing any socket, as a suspended laptop does."""
        self._dropped_directions = {"responses"} if responses_only else {"responses", "requests"}

    @contextmanager
    def pause_traffic(self):
        """Buffer all traffic, so that actions overlap regardless of how slowly the test runs."""
        with self._delivery_lock:
            yield

    def wait_for_dropped_ack(self):
        assert self._ack_dropped.wait(60)

    def restore_traffic(self):
        """Close the existing connections, and forward new ones."""
        old_sockets, self._sockets = self._sockets, []
        self._close_sockets(old_sockets)
        self._dropped_directions = set()

    def _accept_connections(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                self._sockets.append(client)
                if not self._dropped_directions:
                    self._sockets.append(
                        upstream := socket.create_connection(("127.0.0.1", self._server_port))
                    )
                    for arguments in (
                        (client, upstream, "requests"),
                        (upstream, client, "responses"),
                    ):
                        threading.Thread(
                            target=self._forward_stream, args=arguments, daemon=True
                        ).start()

    def _forward_stream(self, source, sink, direction):
        chunks, delay_seconds = (
            SimpleQueue(),
            self._delay_seconds if direction == "responses" else 0,
        )
        threading.Thread(target=self._deliver_chunks, args=(chunks, sink), daemon=True).start()
        with suppress(OSError):
            while data := source.recv(65536):
                if direction not in self._dropped_directions:
                    chunks.put((time.monotonic() + delay_seconds, data))
                elif b"receipt" in data:
                    self._ack_dropped.set()
        chunks.put((0, b""))

    def _deliver_chunks(self, chunks, sink):
        with suppress(OSError):
            while (item := chunks.get())[1]:
                time.sleep(max(item[0] - time.monotonic(), 0))
                with self._delivery_lock:
                    sink.sendall(item[1])
        if not self._dropped_directions:
            self._close_sockets([sink])

    @staticmethod
    def _close_sockets(sockets):
        for connection in sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            connection.close()
