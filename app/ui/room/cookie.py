"""Read or create the random secret that identifies a browser and is stored in its cookie."""

import re
import secrets

import streamlit as st

from app.classroom.identity import hash_text

COOKIE_NAME = "overfit_lab_secret"


def get_browser_secret(create: bool = False) -> str:
    """Return the browser's secret. If it has none, return a new one if `create`, or else "".

    The action's value has priority, because another tab may have set the cookie since page load.
    """
    session = st.session_state
    candidates = (
        session["run"].action.get("secret"),
        session.get("secret"),
        st.context.cookies.get(COOKIE_NAME),
    )
    secret = next(
        (candidate for candidate in candidates if re.fullmatch("[0-9a-f]{32}", str(candidate))), ""
    )
    if create and not secret:
        secret = secrets.token_hex(16)
    session["secret"] = secret
    return str(secret)


def get_visitor_id(create: bool = False) -> str:
    """Return the hash of the browser's secret, or "" if it has none and `create` is false."""
    return (secret := get_browser_secret(create)) and hash_text(secret)
