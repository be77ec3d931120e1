"""A lesson's text, metrics, figures and CSV, computed from a query string without Streamlit."""

import io
import re
from functools import cached_property
from itertools import chain
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

from app.charts.datasets import make_datasets
from app.formatting import filter_instructions
from app.lessons.common.exports import export_csv
from app.lessons.common.results import PageResults
from app.state.query_string import parse_query

from .lesson_variants import list_variants


def strip_markup(text):
    """Remove colours, bold markers and glossary tags from Markdown `text`."""
    text = re.sub(r"</?dfn[^>]*>|\*\*", "", text)
    return re.sub(r":(?:blue|orange|green|violet|small)\[(.*?)\]", r"\1", text)


def parse_url_query(url):
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def split_url(url, query):
    """Return the path of `url`, and its query merged with `query`, with all values as strings."""
    overrides = {name: str(value) for name, value in query.items()}
    return urlsplit(url).path, parse_url_query(url) | overrides


class FigureTables:
    """Access to the data of `self.figures`, for `LessonView` and `AppDriver`."""

    def get_sent_table(self, name, figure=0):
        """Return the dataset `name` that the figure at index `figure` sends to the browser."""
        return pd.DataFrame(make_datasets(self.figures[figure])[name])

    def get_layer_table(self, name, figure=0):
        """Return the data of the layer `name` of the figure at index `figure`."""
        layers = [layer for panel in self.figures[figure].panels for layer in panel.layers]
        return pd.DataFrame(next(layer.table for layer in layers if layer.name == name))


class LessonView(FigureTables):
    """The content of a lesson's page that depends on its result. Attributes are computed lazily.

    `url` is a page's path with an optional query string, and `query` adds to that. The page
    script's fixed prose, its widgets and the pinned result's summary need `AppDriver`.
    """

    def __init__(self, url, **query):
        path, self.query = split_url(url, query)
        self.state = parse_query(self.query, *list_variants(path))
        self.parameters = self.state.parameters

    def __repr__(self):
        return f"LessonView({self.parameters.lesson.path!r}, **{self.query!r})"

    def replace_query(self, **overrides):
        """Return a new view whose query has `overrides` applied."""
        return LessonView(self.parameters.lesson.path, **self.query | overrides)

    @cached_property
    def _results(self):
        return PageResults.from_state(self.state)

    @property
    def result(self):
        return self._results.current

    @cached_property
    def figures(self):
        """The available figures, with the main one first."""
        return list(self._iter_figures())

    @cached_property
    def metrics(self):
        definitions = self._results.figure_definitions.values()
        groups = [item.make_metrics(self.result) for item in definitions if item.make_metrics]
        return {
            strip_markup(label): strip_markup(value)
            for group in groups
            if not isinstance(group, pd.DataFrame)  # The page shows that as a table.
            for label, value in group.items()
        }

    @property
    def paragraphs(self):
        """The paragraphs under "What happened"."""
        texts = map(self._to_plain_text, self._results.captions.paragraphs)
        return [paragraph for text in texts if text for paragraph in text.split("\n\n")]

    @cached_property
    def text(self):
        """All captions and figure summaries, without markup."""
        return " ".join(self.iter_texts())

    @cached_property
    def question(self):
        return self.parameters.lesson.make_question(self.result)

    @cached_property
    def csv(self):
        return pd.read_csv(io.StringIO(export_csv(self.state)))

    def iter_texts(self):
        """Yield the captions, then the summaries. A figure is computed only if it is reached."""
        captions = self._results.captions
        texts = chain(
            captions.paragraphs,
            captions.asides,
            captions.notes,
            *captions.sections.values(),
            (figure.summary for figure in self._iter_figures()),
        )
        return filter(None, map(self._to_plain_text, texts))

    def has_text(self, phrase):
        return any(phrase in text for text in self.iter_texts())

    def has_labelled_control(self, label):
        definitions = self.parameters.lesson.parameters.values()
        return any(
            item.label == label and self.state.has_control(item.name) for item in definitions
        )

    def _iter_figures(self):
        for definition in self._results.figure_definitions.values():
            yield self._results.get_figure(definition.make_figure)[0]

    def _to_plain_text(self, markdown):
        return strip_markup(filter_instructions(markdown, self.state.has_control))
