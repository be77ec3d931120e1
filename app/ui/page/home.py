"""Definitions of the Home and Join pages. Home's figure omits the errors that lesson 1 reveals."""

from dataclasses import dataclass, replace

from app.charts import Figure
from app.lessons.common.polynomial_analysis import Result
from app.lessons.polynomial_overfitting import figures
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.state import FigureDefinition, Lesson, SliderPreview, make_stop_sampler
from core.fields import Setting
from core.parameter_types import Range


@dataclass(frozen=True)
class _NoSettings:
    pass


def make_home_figure(result: Result) -> Figure:
    (panel, *_) = figures.make_fit_and_errors_figure(result).panels
    layers = [replace(layer, name="Point") for layer in panel.layers[1:]]
    return Figure(
        "Some temperatures, and a curve near them",
        "",
        [replace(panel, height=300, layers=layers, has_legend=False)],
    )


DEGREE_PARAMETER = Setting("degree", "How bendy the curve may be", 3, Range(1, 12), "")
HOME = replace(
    POLYNOMIAL,
    path="",
    view_parameters=(*POLYNOMIAL.view_parameters, DEGREE_PARAMETER),
    defaults={"show": "curve"},
    shares_settings=False,
    figures=(FigureDefinition("toy", make_home_figure),),
    slider_previews=(SliderPreview("degree", make_stop_sampler("degree"), has_play_button=True),),
)
JOIN = Lesson(
    "join",
    "Join a room",
    "Join a room",
    "Type the code on the lecturer's screen.",
    _NoSettings,
    main_controls=(),
    compute_result=lambda _: None,
)
