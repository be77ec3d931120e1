"""Classroom activity: overlay decision boundaries, each fitted to one student's sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from app.charts import Figure, Style, plane
from app.formatting import format_count, format_percent
from app.state import Activity, ParameterValues, Submission
from app.state.activity import NO_ENTRIES
from core import ClassifySettings
from core.arrays import Array, BoolArray
from core.data.two_classes import GRID, compute_true_class
from core.experiments.classify import compute_test_error, fit_classifiers
from core.partition import Partition

from . import captions, figures
from .analysis import SIZE_PARAMETERS

MAX_PLOTTED_BORDER_COUNT, MIN_VOTER_COUNT = 20, 3
STUDENT_STYLE, VIEWER_STYLE = Style("gray", width=1, opacity=0.3), Style("orange", width=2.5)


@lru_cache(4)  # At Reveal, every participant requests the same regions.
def compute_student_regions(
    settings: ClassifySettings, model: str, size: int, seeds: tuple[int, ...]
) -> BoolArray:
    """Return the predicted class of each grid cell, in shape (len(seeds), len(GRID))."""
    regions = [
        fit_classifiers(replace(settings, seed=seed), model).get_regions(size) for seed in seeds
    ]
    return np.array(regions, bool).reshape(len(seeds), len(GRID))


@lru_cache(2 * MAX_PLOTTED_BORDER_COUNT)  # Every participant's figure has the same first borders.
def _compute_partition(settings: ClassifySettings, model: str, size: int) -> Partition:
    return fit_classifiers(settings, model).compute_partition(size)


def _compute_vote(regions: BoolArray) -> Array:
    """Return each cell's majority class among the rows of `regions`, or 0.5 where they tie."""
    return np.asarray((1 + np.sign(2 * regions.sum(axis=0) - len(regions))) / 2)


def _describe_vote(regions: BoolArray, vote: Array, settings: ClassifySettings) -> str:
    true_labels = compute_true_class(settings.pattern, GRID)
    mean_student_error = compute_test_error(np.mean(regions != true_labels), settings.wrong)
    vote_error = compute_test_error(np.abs(vote - true_labels).mean(), settings.wrong)
    summary = (
        "**A student's model differs from the class's vote on "
        f"{format_percent(np.abs(vote - regions).mean())} of the square, on average.** "
        f"Students' test errors average {format_percent(mean_student_error)}. That of the vote, "
        f"which is shaded, is {format_percent(vote_error)}."
    )
    if (vote == 0.5).any():
        summary += " Where the vote is tied, there is no shading, and a coin toss decides."
    return summary


def make_class_borders_figure(
    parameters: ParameterValues[ClassifySettings], entries: Sequence[Submission], revealed: bool
) -> Figure:
    model, settings = parameters["model"], parameters.settings
    size = parameters.get_effective_value(SIZE_PARAMETERS[model])

    def compute_partitions(selected: Sequence[Submission]) -> list[Partition]:
        seeds = (entry.values["seed"] for entry in selected)
        return [_compute_partition(replace(settings, seed=seed), model, size) for seed in seeds]

    panel_layers = [
        plane.make_region_borders(
            "A student's border",
            STUDENT_STYLE,
            *compute_partitions(entries[:MAX_PLOTTED_BORDER_COUNT]),
        )
    ]
    if not revealed:
        size_text = captions.format_model_size(model, size)
        summary = f"**{format_count(len(entries), 'border')} with {size_text} so far.**"
    elif not entries:
        summary = NO_ENTRIES
    else:
        viewer_partitions = compute_partitions([entry for entry in entries if entry.is_own])
        panel_layers += [
            figures.make_true_border_layer(parameters["pattern"]),
            plane.make_region_borders(
                "Yours" if viewer_partitions else "", VIEWER_STYLE, *viewer_partitions
            ),
        ]
        summary = "It takes three borders to hold a vote."
    if revealed and len(entries) >= MIN_VOTER_COUNT:
        seeds = tuple(entry.values["seed"] for entry in entries)
        regions = compute_student_regions(settings, model, size, seeds)
        vote = _compute_vote(regions)
        panel_layers[:0] = [
            plane.make_region_fill(style, Partition.from_grid(vote == label))
            for label, style in enumerate(plane.CLASS_STYLES)
        ]
        summary = _describe_vote(regions, vote, settings)
    if len(entries) > MAX_PLOTTED_BORDER_COUNT:
        summary += f" The first {MAX_PLOTTED_BORDER_COUNT} borders are drawn."
    return Figure("Everyone's borders", summary, [figures.make_square_panel(panel_layers)])


CLASS_BORDERS = Activity(
    "A border, from a sample of their own",
    "Send in my border",
    make_class_borders_figure,
    {"edits": (), "truth": False},
    seed_parameter="seed",
)
