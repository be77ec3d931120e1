"""Serve Streamlit's static JavaScript and CSS with gzip, which cuts a first visit to a third."""

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
# File names contain a content hash, so browsers may cache the files indefinitely.
HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, immutable, max-age=31536000",
}


@cache
def _index_static_files() -> dict[str, Path]:
    static_directory = Path(st.__file__).parent / "static" / "static"
    files = (path for path in static_directory.glob("*/*") if path.suffix in MEDIA_TYPES)
    return {path.relative_to(static_directory).as_posix(): path for path in files}


@cache
def _compress_file(path: Path) -> bytes:
    return gzip.compress(path.read_bytes())


@dataclass
class StaticGzipMiddleware:
    """ASGI middleware that compresses each static file once, on its first request."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("method") == "GET" and _index_static_files().get(
            scope["path"].split("/static/")[-1]
        )
        if path and "gzip" in Headers(scope=scope).get("Accept-Encoding", ""):
            response = Response(_compress_file(path), 200, HEADERS, MEDIA_TYPES[path.suffix])
            await response(scope, receive, send)
        else:
            await self.app(scope, receive, send)
