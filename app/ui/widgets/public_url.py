"""Find the app's public URL, and render QR codes."""

import os
from urllib.parse import urlsplit

import streamlit as st
lazy import segno


def get_base_url(path: str) -> str:
    """Return `OVERFIT_LAB_URL`, or the browser's URL without `path` (wrong inside an iframe)."""
    if configured_url := os.environ.get("OVERFIT_LAB_URL", "").strip():
        return configured_url.rstrip("/")
    return (st.context.url or "").rstrip("/").removesuffix(f"/{path}")


def warn_if_local(url: str) -> None:
    if urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        st.caption(
            "This address works only on this computer. For a class, start the app with "
            "`--server.address 0.0.0.0`, and open it at this computer's network address."
        )


def render_qr_code(url: str) -> None:
    try:
        image = segno.make_qr(url, error="l").png_data_uri(scale=10, border=3)
    except segno.DataOverflowError:
        st.caption("This link is too long for a QR code. Send it as text.")
    else:
        st.image(image, width="stretch", alt="A QR code for the link")
