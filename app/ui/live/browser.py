"""Mount the scripts in `app/frontend` as one module, and exchange messages with them."""

from typing import Any

import streamlit as st

from ..runtime import session
from ..runtime.assets import read_asset

# The scripts share one top-level scope. Their common helpers are in markup.js.
SCRIPT_NAMES = (
    "markup",
    "actions",
    "gestures",
    "charts",
    "sliders",
    "live",
    "points",
    "room",
    "page",
)
BUNDLE_SOURCE = "\n".join(read_asset(f"{name}.js") for name in SCRIPT_NAMES)
RECEIVER_SOURCE = """export default ({data}) => {
  (window.overfitLab ??= {inbox: []}).inbox.push(data);
}"""
COMPONENT_KEY = "browser"


def mount_component() -> None:
    """Load the scripts, and acknowledge the action that caused this run."""
    with st.container(key="unseen-scripts"):
        scripts = st.components.v2.component("overfit_lab", js=BUNDLE_SOURCE, isolate_styles=False)
        scripts(key=COMPONENT_KEY, on_action_change=_handle_action)
        _rerun_on_reconnecting()
        send_message("receipt", {"receipt": session.get_current_run().action.get("id")})


def _handle_action() -> None:
    """Store the browser's action, and apply a chart's. Widgets have their own callbacks."""
    # Streamlit also calls this, with no action, when navigation interrupts a run.
    st.session_state["action"] = action = st.session_state[COMPONENT_KEY].get("action") or {}
    if "change" in action:
        session.set_parameters(**action["change"])
    if "edit" in action:
        session.edit_points(**action["edit"])


def send_message(key: str, data: dict[str, Any] | bytes) -> None:
    st.components.v2.component("overfit_lab_receiver", js=RECEIVER_SOURCE)(
        key=f"send-{key}", data=data
    )


@st.fragment(run_every=7 * 24 * 3600)
def _rerun_on_reconnecting() -> None:
    """Register a timer, without which Streamlit doesn't rerun a page after reconnecting."""
