"""Define the lesson on choosing a model: its parameters, figures and test set sealing."""

from collections.abc import Callable
from dataclasses import replace

from app.lessons.common.parameters import NOISE_PREVIEW
from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    adapt_parameter,
    make_stop_sampler,
    restrict_parameters,
)
from core import PolynomialSettings
from core.data.samples import CREDITS
from core.fields import Setting, get_declared_settings
from core.parameter_types import Choice, ParameterType, Range

from . import analysis, captions, figures, reference
from .analysis import SEALED
from .dataset import (
    MAX_DEGREE,
    MAX_POINT_COUNT,
    TEST_CAR_COUNT,
    TEST_DRAW_COUNT,
    ChoosingSettings,
    load_cars,
)
from .search import MODEL_COUNT

STEPS = {
    "folds": "Folds",
    "tries": "Ten tries",
    "test": "Sealed test",
    "many": f"{MODEL_COUNT} models",
}


def _make_step_predicate(*steps: str) -> Callable[[ParameterValues[ChoosingSettings]], bool]:
    return lambda parameters: parameters["step"] in steps


def _is_degree_selectable(parameters: ParameterValues[ChoosingSettings]) -> bool:
    return bool(
        parameters["step"] == "folds"
        or (parameters["step"], parameters["committed"]) == ("test", SEALED)
    )


def make_fold_parameter(
    count_rows: Callable[[ParameterValues[ChoosingSettings]], int],
) -> Parameter:
    """Return the `fold` parameter, limited to the fold count and to `count_rows(parameters)`."""

    def narrow_to_fold_count(
        parameters: ParameterValues[ChoosingSettings],
    ) -> tuple[ParameterType, int]:
        fold_count = min(parameters["folds"], count_rows(parameters))
        return Range(1, fold_count), min(parameters["fold"], fold_count)

    fold_field = Setting("fold", "Fold held out", 1, Range(1, MAX_POINT_COUNT), "The one on show.")
    return adapt_parameter(
        fold_field,
        narrow_type=narrow_to_fold_count,
        display_only=True,
        is_active=_make_step_predicate("folds"),
    )


def _count_rows(parameters: ParameterValues[ChoosingSettings]) -> int:
    return (
        len(load_cars()) - TEST_CAR_COUNT if parameters["data"] == "cars" else parameters["n_train"]
    )


_FIELDS = get_declared_settings(ChoosingSettings)
# In other states, a frame needs about 100 fits, or changing the data would reseal the test set.
_is_cheap_to_preview = _is_degree_selectable
DATASET_KEYS = ("data", "n_train", "noise", "target", "seed")


def _reseal_test_set(previous: ParameterValues, updated: ParameterValues) -> ParameterValues:
    """Clear the committed degree if the data set changed, and draw a new test set on resealing.

    `test_draw` advances whenever a test set is resealed, so opened test points are not reused.
    """
    test_draw = max(previous["test_draw"], updated["test_draw"])
    is_same_dataset = previous.select(DATASET_KEYS) == updated.select(DATASET_KEYS)
    stays_open = updated["committed"] != SEALED and is_same_dataset
    if stays_open or previous["committed"] == updated["committed"] == SEALED:
        return updated.replace(test_draw=test_draw)
    return updated.replace(committed=SEALED, test_draw=(test_draw + 1) % TEST_DRAW_COUNT)


def _skip_opened_test_sets(
    parameters: ParameterValues, opened_by_dataset: dict[tuple[str, int], set[int]]
) -> ParameterValues:
    """Advance `test_draw` if it names a sealed test set that this session has already opened.

    The browser's Back button restores a URL from before the commit, so the session records the
    opened draws in `opened_by_dataset`, keyed by (data, seed).
    """
    opened_draws = opened_by_dataset.setdefault((parameters["data"], parameters["seed"]), set())
    if parameters["committed"] != SEALED:
        opened_draws.add(parameters["test_draw"])
    elif parameters["test_draw"] in opened_draws:
        return parameters.replace(test_draw=(max(opened_draws) + 1) % TEST_DRAW_COUNT)
    return parameters


def _make_script_settings(parameters: ParameterValues[ChoosingSettings]) -> dict[str, object]:
    if parameters["data"] != "cars":
        return {}
    return {"cars": load_cars().tolist(), "credit": CREDITS["auto"]}


CHOOSING = Lesson(
    "choosing_a_model",
    "Choosing a model",
    "How do you pick a degree?",
    "Hold points out, commit to a choice, and open the test set.",
    ChoosingSettings,
    main_controls=("fold", "degree", "models", "folds", "n_train"),
    view_parameters=(
        Parameter(
            "step", "Step", "folds", Choice(STEPS), "One idea at a time.", "step", is_tab=True
        ),
        adapt_parameter(_FIELDS["data"], is_tab=True),
        adapt_parameter(_FIELDS["folds"], is_active=_make_step_predicate("folds", "tries", "test")),
        *restrict_parameters(
            lambda parameters: parameters["data"] == "simulated",
            _FIELDS["noise"],
            _FIELDS["target"],
        ),
        *restrict_parameters(
            lambda parameters: parameters["data"] == "simulated" or parameters["step"] == "many",
            _FIELDS["n_train"],
        ),
        *restrict_parameters(lambda _: False, _FIELDS["test_draw"]),
        adapt_parameter(
            get_declared_settings(PolynomialSettings)["degree"],
            default=6,
            kind=Range(0, MAX_DEGREE),
            is_active=_is_degree_selectable,
        ),
        make_fold_parameter(_count_rows),
        Parameter(
            "models",
            "Models tried",
            MODEL_COUNT,
            Range(
                1,
                MODEL_COUNT,
                stops=(1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, MODEL_COUNT),
            ),
            "The one with the lowest validation error is kept.",
            is_active=_make_step_predicate("many"),
        ),
        Parameter(
            "committed",
            "Committed degree",
            SEALED,
            Range(SEALED, MAX_DEGREE),
            "",
            display_only=True,
            scope="sample",
            is_active=_make_step_predicate("test"),
        ),
    ),
    variant_parameter="data",
    correct_after_action=_reseal_test_set,
    correct_before_view=_skip_opened_test_sets,
    is_pin_comparable=lambda current, pinned: current["data"] == pinned["data"],
    slider_previews=(
        SliderPreview("fold", make_stop_sampler("fold", 20), has_play_button=True),
        SliderPreview("degree", make_stop_sampler("degree")),
        SliderPreview("models", make_stop_sampler("models"), has_play_button=True),
        SliderPreview("folds", make_stop_sampler("folds"), is_active=_is_cheap_to_preview),
        SliderPreview("n_train", make_stop_sampler("n_train"), is_active=_is_cheap_to_preview),
        replace(NOISE_PREVIEW, is_active=_is_cheap_to_preview),
    ),
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "choosing", figures.make_step_figure, lambda result: captions.make_story(result).metrics
        ),
    ),
    make_captions=captions.make_captions,
    make_question=lambda result: captions.make_story(result).question,
    make_question_figure=figures.make_points_figure,
    make_table=analysis.Result.make_table,
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(reference.split_folds, reference.cross_validate),
        make_extra_settings=_make_script_settings,
    ),
    equations_markdown=captions.MATHS,
)
