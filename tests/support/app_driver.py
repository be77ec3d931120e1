"""Render and operate the app's pages with Streamlit's AppTest, without a browser."""

import html
import io
import re
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import AppTest

from app.ui.page.chrome import UNEXPECTED_ERROR_MESSAGE
from app.ui.widgets.figure_view import render_figure

from .lesson_view import FigureTables, split_url, strip_markup

APP_PATH = Path(__file__).parents[2] / "streamlit_app.py"
BINARY_LABEL_SUFFIXES = ("PNG", "SVG", "(PNG)", "(SVG)", "(Excel)")
WIDGET_TYPES = (
    "slider",
    "select_slider",
    "selectbox",
    "toggle",
    "number_input",
    "multiselect",
    "text_area",
    "text_input",
    "button_group",
)
TEXT_ELEMENT_TYPES = ("markdown", "caption", "info", "success", "warning", "error")
SCRIPT_CACHE = ScriptCache()


def get_menu_queries(page):
    """Return the query of each link in the menu of the `AppDriver` `page`, by path."""
    (markup,) = (item.proto.body for item in page.app.get("html") if "<nav" in item.proto.body)
    matches = re.findall(r"href='(\w+)\??(.*?)'", html.unescape(markup))
    return {path: dict(parse_qsl(query)) for path, query in matches}


class AppDriver(FigureTables):
    """One session of the app. Each action reruns the page, and asserts that it raised no error.

    `url` is a page's path with an optional query string, and `query` adds to that.
    """

    def __init__(self, url="", **query):
        path, query = split_url(url, query)
        self.app = AppTest.from_file(str(APP_PATH), default_timeout=120)
        if path:
            self.app.switch_page(f"pages/{path}.py")
        self.app.query_params.update(query)
        self.run()

    def run(self):
        # Open the lazily rendered "More settings" popover and table preview.
        self.app.session_state["more"] = self.app.session_state["preview"] = True
        self.downloads, self.downloads_by_filename, download_button = {}, {}, st.download_button

        def record_download(label, build, *args, **kwargs):
            self.downloads[label] = (
                build if label.endswith(BINARY_LABEL_SUFFIXES) else lambda: build().decode()
            )
            self.downloads_by_filename[args[0]] = build
            return download_button(label, build, *args, **kwargs)

        self.figures, self.partial_figures = [], []

        def record_figure(figure, figure_id, state, *args, **kwargs):
            is_final = state is st.session_state["run"].state
            (self.figures if is_final else self.partial_figures).append(figure)
            return render_figure(figure, figure_id, state, *args, **kwargs)

        with (
            patch.object(st, "download_button", record_download),
            patch("app.ui.page.page.render_figure", record_figure),
            # The home page imports `render_figure` on each run.
            patch("app.ui.widgets.figure_view.render_figure", record_figure),
            # Each AppTest would scan all installed packages for components (0.3 s). The app's only
            # component is registered by its own code.
            patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list),
            # Each run would compile the page's script again.
            patch("streamlit.testing.v1.app_test.ScriptCache", lambda: SCRIPT_CACHE),
        ):
            self.app.run()
        assert not self.app.exception and UNEXPECTED_ERROR_MESSAGE not in self.notices
        return self

    def find_widget(self, label):
        widgets = (widget for name in WIDGET_TYPES for widget in self.app.get(name))
        return next((widget for widget in widgets if widget.label == label), None)

    def has_labelled_control(self, label):
        return self.find_widget(label) is not None

    def set_widget(self, label, value):
        self.find_widget(label).set_value(value)
        return self.run()

    def click(self, label):
        next(button for button in self.app.button if button.label.startswith(label)).click()
        return self.run()

    def upload(self, data, name="table.csv"):
        self.app.file_uploader[0].upload(name, data)
        return self.run()

    @property
    def state(self):
        return self.app.session_state["run"].state

    @property
    def parameters(self):
        return self.state.parameters

    @property
    def headings(self):
        return " ".join(header.value for header in self.app.header)

    @property
    def button_labels(self):
        return [button.label for button in self.app.button if not button.disabled]

    @property
    def query(self):
        return {
            name: value if isinstance(value, str) else value[0]
            for name, value in self.app.query_params.items()
        }

    @property
    def metrics(self):
        return {
            strip_markup(metric.label): strip_markup(metric.value) for metric in self.app.metric
        }

    @property
    def notices(self):
        return " ".join(alert.value for alert in [*self.app.warning, *self.app.error])

    @property
    def text(self):
        """All prose on the page, without markup."""
        elements = (element for name in TEXT_ELEMENT_TYPES for element in self.app.get(name))
        return strip_markup(" ".join(element.value for element in elements))

    @property
    def csv(self):
        return pd.read_csv(io.StringIO(self.downloads["Numbers (CSV)"]()))

    @property
    def result(self):
        return self.parameters.lesson.compute_result(self.parameters)
