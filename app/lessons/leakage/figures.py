"""The figure for each leakage case, with or without the data from real use."""

from dataclasses import replace

import altair as alt
import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, layers, plane, styles
from core.experiments import leakage
from core.experiments.leakage import HELD_OUT_YEAR_COUNT, make_illness_labels

from . import captions
from .analysis import Result

CLASS_NAMES = "Healthy", "Ill"
SAME_PATIENT_STYLE = Style("green", shape="hollow")
OTHER_PATIENT_STYLE = Style("orange", shape="hollow")
HELD_OUT_YEAR_STYLE = Style("green", shape="hollow")
GOLDEN_RATIO_CONJUGATE = 0.618  # Its multiples modulo 1 give an even vertical jitter.


def _make_genes_panel(result: Result, show_real_use: bool) -> Panel:
    scores = leakage.compute_gene_scores(result.parameters["seed"], (result.amount,))
    new_patient_count = leakage.GENE_PATIENT_COUNT if show_real_use else 0
    score_rows = [scores[result.method][0], scores["real"][0][:new_patient_count]]
    heights = [
        row - 0.3 + 0.6 * (GOLDEN_RATIO_CONJUGATE * np.arange(len(row_scores)) % 1)
        for row, row_scores in zip((1, 0), score_rows, strict=True)
    ]
    positions = np.column_stack([np.concatenate(score_rows), np.concatenate(heights)])
    titles = {
        "y": layers.to_float_array([1.42, 0.42]),
        "label": ["Your patients, each while held out", "New patients" if show_real_use else ""],
    }
    panel_layers = [
        layers.make_vline("Called healthy  |  Called ill", 0),
        Layer(_draw_row_title, titles),
        *(
            replace(layer, pinnable=True)
            for layer in plane.make_class_points(
                CLASS_NAMES, positions, make_illness_labels(len(positions))
            )
        ),
    ]
    x_limit = max(5, np.ceil(np.abs(positions[:, 0]).max()))
    x_axis = Axis("How ill the chosen genes look", limits=(-x_limit, x_limit))
    return Panel(x_axis, Axis("", limits=(-0.45, 1.55), title_only=True), 300, panel_layers)


def _draw_row_title(chart: alt.Chart, _: Style) -> list[alt.Chart]:
    return list(layers.draw_label(chart.encode(layers.Y), x=0, dx=0, align="left", fontWeight=600))


def _draw_nearest_neighbour(chart: alt.Chart, style: Style) -> list[alt.Chart]:
    encoded = chart.encode(layers.X, layers.Y)
    ring = encoded.mark_point(size=260, strokeWidth=1.8, opacity=style.opacity)
    return [
        encoded.mark_rule(strokeWidth=1.8, opacity=style.opacity).encode(x2="x2", y2="y2"),
        ring,
    ]


def _make_visits_panel(result: Result, _show_real_use: bool) -> Panel:
    """Mark the visits of fold 0, and connect each to its nearest training visit."""
    (visit_data,) = leakage.simulate_visits(result.parameters["seed"], (result.amount,))
    nearest = visit_data.find_nearest()[result.method]
    is_held_out = visit_data.folds[result.method] == 0
    is_same_patient = visit_data.patients[nearest] == visit_data.patients
    segments = np.hstack([visit_data.measurements, visit_data.measurements[nearest]])
    panel_layers = []
    for name, style, mask in (
        ("Finds its twin", SAME_PATIENT_STYLE, is_same_patient),
        ("Finds a stranger", OTHER_PATIENT_STYLE, ~is_same_patient),
    ):
        table = dict(zip(("x", "y", "x2", "y2"), segments[mask & is_held_out].T, strict=True))
        panel_layers.append(Layer(_draw_nearest_neighbour, table, style, name, pinnable=True))
    panel_layers += plane.make_class_points(
        CLASS_NAMES,
        visit_data.measurements,
        make_illness_labels(leakage.VISIT_PATIENT_COUNT)[visit_data.patients],
    )
    # The axis limits use only the first visits, so that they do not depend on the visit count.
    first_visits = visit_data.measurements[: leakage.VISIT_PATIENT_COUNT]
    x_axis, y_axis = (
        Axis(f"{ordinal} measurement", limits=(values.min() - 0.3, values.max() + 0.3))
        for ordinal, values in zip(("First", "Second"), first_visits.T, strict=True)
    )
    return Panel(x_axis, y_axis, 330, panel_layers)


def _make_co2_panel(result: Result, show_real_use: bool) -> Panel:
    years, co2, known_count, _, year_grid, curves = leakage.compute_forecasts()
    fitted_count = known_count - (HELD_OUT_YEAR_COUNT if result.parameters["properly"] else 0)
    future_rows = slice(known_count, None if show_real_use else known_count)
    forecast, trial_forecast = np.where(
        show_real_use | (year_grid <= years[known_count - 1]), curves[:, result.amount - 1], np.nan
    )
    show_trial_forecast = result.parameters["properly"] and show_real_use
    panel_layers = [
        layers.make_vline("Now", years[known_count - 1] + 0.5),
        layers.make_line("Forecast", styles.MODEL, year_grid, forecast),
        layers.make_background_curves(
            "Trial forecast" if show_trial_forecast else "",
            Style("green", styles.DASHED, 2),
            year_grid,
            np.where(
                show_trial_forecast & (year_grid <= years[known_count - 1]), trial_forecast, np.nan
            ),
        ),
        layers.make_dots("Known", styles.TRAIN_POINTS, years[:fitted_count], co2[:fitted_count]),
        layers.make_dots(
            "Held out" if fitted_count < known_count else "",
            HELD_OUT_YEAR_STYLE,
            years[fitted_count:known_count],
            co2[fitted_count:known_count],
        ),
        layers.make_dots(
            "The future" if show_real_use else "",
            styles.TEST_POINTS,
            years[future_rows],
            co2[future_rows],
        ),
    ]
    x_axis = Axis("Year", limits=(years[0] - 1, years[-1] + 1))
    return Panel(x_axis, Axis("CO₂ (parts per million)", limits=(305, 395)), 310, panel_layers)


PANELS_BY_CASE = {
    "peek": (_make_genes_panel, "Each patient's score on the chosen genes"),
    "repeats": (_make_visits_panel, "Held-out visits, and the nearest training visit to each"),
    "future": (_make_co2_panel, "The CO₂ record, and a curve's forecast"),
}


def make_question_figure(result: Result) -> Figure:
    make_panel, title = PANELS_BY_CASE[result.case]
    return Figure(title, "", [make_panel(result, False)])


def make_case_figure(result: Result) -> Figure:
    make_panel, title = PANELS_BY_CASE[result.case]
    return Figure(title, captions.summarise_errors(result), [make_panel(result, True)])
