"""Define the classification lesson: its parameters, figures and activity."""

from typing import Any

from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    make_display_switch,
    make_stop_sampler,
)
from core import ClassifySettings
from core.data.two_classes import sample_two_classes
from core.experiments.classify import MAX_TREE_COUNT, MAX_TREE_DEPTH
from core.parameter_types import Choice, DiscreteRange, ParameterType, Range
from core.plane_edits import PlaneEditList

from . import analysis, captions, figures, reference
from .class_borders import CLASS_BORDERS
from .editing import TOOLS, apply_pointer_action

MODELS = {"neighbours": "Neighbours", "tree": "A tree", "forest": "A forest"}
NEIGHBOUR_COUNTS = (1, 3, 5, 7, 9, 11, 15, 19, 25, 35, 51, 75, 101, 151, 199, 299, 499)
TREE_COUNTS = (1, 3, 5, 7, 9, 15, 25, 51, 75, MAX_TREE_COUNT)


def _narrow_neighbour_count(
    parameters: ParameterValues[ClassifySettings],
) -> tuple[ParameterType, int]:
    """Return the range and the value of `k`, limited to odd numbers up to the point count."""
    point_count = len(sample_two_classes(parameters.settings, parameters["edits"]).labels)
    max_k = point_count - 1 + point_count % 2
    stops = (*(k for k in NEIGHBOUR_COUNTS if k < max_k), max_k)
    return Range(1, max_k, 2, stops=stops, reverse=True), min(parameters["k"], max_k)


def _make_size_parameter(
    model: str, label: str, default: int, parameter_type: Range, help: str, **options: Any
) -> Parameter:
    options["is_active"] = lambda parameters: parameters["model"] == model
    return Parameter(
        analysis.SIZE_PARAMETERS[model], label, default, parameter_type, help, **options
    )


CLASSIFICATION = Lesson(
    "classification",
    "Classification",
    "Where should the border go?",
    "Plant a stray point, and watch an island grow around it.",
    ClassifySettings,
    main_controls=("k", "depth", "trees", "wrong", "truth"),
    view_parameters=(
        Parameter(
            "model",
            "Model",
            "neighbours",
            Choice(MODELS),
            "Three ways to draw a border.",
            is_tab=True,
        ),
        Parameter(
            "tool",
            "A tap will",
            "circle",
            Choice(TOOLS),
            "",
            display_only=True,
            is_pointer_mode=True,
        ),
        _make_size_parameter(
            "neighbours",
            "Neighbours",
            1,
            Range(1, 599, 2),
            "How many of the nearest points vote. Fewer make a more flexible model.",
            narrow_type=_narrow_neighbour_count,
        ),
        _make_size_parameter(
            "tree", "Depth", 8, Range(1, MAX_TREE_DEPTH), "How many questions it may ask in a row."
        ),
        _make_size_parameter(
            "forest",
            "Trees",
            MAX_TREE_COUNT,
            DiscreteRange(1, MAX_TREE_COUNT, stops=TREE_COUNTS),
            "How many trees vote.",
        ),
        make_display_switch("truth", "Show the true border", "Real data never shows you this."),
        Parameter(
            "edits",
            "Edited points",
            (),
            PlaneEditList(),
            "Points that were added, flipped, moved or removed.",
            role="points",
            scope="sample",
            apply_edit=apply_pointer_action,
        ),
    ),
    slider_previews=(
        *(
            SliderPreview(name, make_stop_sampler(name), has_play_button=True)
            for name in analysis.SIZE_PARAMETERS.values()
        ),
        SliderPreview("wrong", make_stop_sampler("wrong"), estimate_limits={}),
        SliderPreview("n_train", make_stop_sampler("n_train", 25), estimate_limits={}),
    ),
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "regions_and_errors", figures.make_regions_and_errors_figure, captions.make_metrics
        ),
    ),
    make_captions=captions.make_captions,
    make_question=captions.make_question,
    make_question_figure=figures.make_points_figure,
    make_table=lambda result: result.fits.summarise(),
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(reference.iter_predictions,),
        make_extra_settings=lambda parameters: {"edits": list(map(tuple, parameters["edits"]))},
    ),
    activities={"borders": CLASS_BORDERS},
    equations_markdown=captions.MATHS,
)
