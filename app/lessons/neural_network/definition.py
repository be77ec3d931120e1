"""Definition of the neural-network lesson."""

from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ReferenceScript,
    SliderPreview,
    make_stop_sampler,
)
from core import NetworkSettings
from core.data.digits import load_digits
from core.experiments.network import (
    CHECKPOINT_STEPS,
    WIDTH_GROUPS,
    WIDTHS,
    estimate_training_seconds,
)
from core.fields import Setting
from core.parameter_types import Choice, DiscreteRange
from core.solvers.network import compute_gradients, run_forward_pass

from . import analysis, captions, figures, reference
from .digit_figures import encode_base17, make_training_digits_figure

VIEW_LABELS = {"memorise": "See it memorise", "train": "As it trains", "widen": "As it widens"}


def _make_script_settings(_: object) -> dict[str, object]:
    digits = encode_base17(load_digits())
    return {
        "groups": WIDTH_GROUPS,
        "recorded": CHECKPOINT_STEPS,
        "credit": captions.CREDIT,
        "digits": digits,
    }


NEURAL_NETWORK = Lesson(
    "neural_network",
    "Neural network",
    "Does any of this happen in a real neural network?",
    "Watch a network read digits, memorise wrong labels, and recover.",
    NetworkSettings,
    main_controls=("steps", "width", "wrong"),
    view_parameters=(
        Parameter(
            "view", "View", "memorise", Choice(VIEW_LABELS), "One idea at a time.", is_tab=True
        ),
        Setting(
            "steps",
            "Steps",
            CHECKPOINT_STEPS[-1],
            DiscreteRange(1, CHECKPOINT_STEPS[-1], stops=CHECKPOINT_STEPS),
            "How long it trains. Each step looks at every training digit, and nudges every weight.",
        ),
        Parameter(
            "width",
            "Chosen width",
            WIDTHS[-1],
            DiscreteRange(1, WIDTHS[-1], stops=WIDTHS),
            "How many hidden units the network has. Each learns one feature of the picture.",
            is_active=lambda parameters: parameters["view"] != "widen",
        ),
    ),
    slider_previews=(
        SliderPreview("steps", lambda _: CHECKPOINT_STEPS, has_play_button=True),
        SliderPreview("width", lambda _: WIDTHS),
        *(
            SliderPreview(name, make_stop_sampler(name), estimate_limits={"trials": 1})
            for name in ("wrong", "n_train", "weight_decay")
        ),
    ),
    equations_markdown=captions.MATHS,
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "learning",
            figures.make_learning_figure,
            lambda result: captions.make_story(result).metrics,
        ),
        FigureDefinition(
            "width_and_steps",
            figures.make_heat_map_figure,
            is_available=lambda result: result.parameters["view"] == "widen",
        ),
    ),
    make_captions=captions.make_captions,
    make_question=lambda result: captions.make_story(result).question,
    make_question_figure=make_training_digits_figure,
    make_table=lambda result: result.run.summarise(),
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(run_forward_pass, compute_gradients),
        make_extra_settings=_make_script_settings,
    ),
    estimate_seconds=lambda parameters: estimate_training_seconds(parameters.settings),
)
