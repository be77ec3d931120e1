"""Classroom activity: rank students' fits by validation error, and at Reveal by test error."""

from collections.abc import Sequence
from dataclasses import replace

import altair as alt
import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.formatting import IMPRECISE_LABEL, format_count, format_number, format_ordinal
from app.state import Activity, ParameterValues, Submission
from app.state.activity import NO_ENTRIES
from core import PolynomialSettings
from core.arrays import IntArray
from core.data.polynomial_sample import sample_held_out_points
from core.experiments.extrema import MIN_BUMP_RATIO, CurvePoint
from core.experiments.polynomial import compute_root_mean_square

from . import analysis
from .figures import draw_bars

MAX_LISTED_ENTRY_COUNT = 10
LEADER_STYLE = Style("violet", width=4)
VIEWER_STYLE = Style("orange", width=4)
ENTRY_STYLE = Style("gray", width=1.3, opacity=0.45)
UNRELIABLE_SCORE = 1e100  # Ranks a numerically unreliable fit last.


def compute_scores(parameters: ParameterValues[PolynomialSettings]) -> dict[str, float]:
    """Return a submission's validation and test RMSE, or `UNRELIABLE_SCORE` for both."""
    fits = analysis.compute_result(parameters).fits
    x, (clean_labels, noise) = sample_held_out_points(parameters.settings, "test")
    residuals = fits.curves(x) - clean_labels - parameters["noise"] * noise
    test_rmse = compute_root_mean_square(residuals)[fits.degree]
    scores = {"validation_rmse": fits.validation_rmse, "test_rmse": float(test_rmse)}
    return scores if fits.reliable else dict.fromkeys(scores, UNRELIABLE_SCORE)


def compute_ranks(entries: Sequence[Submission], score_key: str) -> IntArray:
    """Return each entry's 1-based rank by ascending `score_key`. Equal scores share a rank."""
    errors = np.array([entry.values[score_key] for entry in entries])
    return np.asarray(1 + np.searchsorted(np.sort(errors), errors))


def _format_score(entry: Submission, score_key: str) -> str:
    score = entry.values[score_key]
    return format_number(score if score < UNRELIABLE_SCORE else np.nan)


def _draw_ranking_row(chart: alt.Chart, style: Style) -> alt.Chart:
    text: alt.Chart = chart.mark_text(
        align="left", text=alt.expr("datum.text"), x=8, fontSize=alt.expr("1.4 * text_size")
    )
    return text.encode(layers.Y)


def _make_ranking_figure(entries: Sequence[Submission]) -> Figure:
    ranked = sorted(
        zip(compute_ranks(entries, "validation_rmse").tolist(), entries, strict=True),
        key=lambda pair: pair[0],
    )
    texts = [
        f"{format_ordinal(rank)}\u2003{_format_score(entry, 'validation_rmse')}\u2003{entry.name}"
        for rank, entry in ranked[:MAX_LISTED_ENTRY_COUNT]
    ]
    rows = Layer(
        _draw_ranking_row,
        {"y": MAX_LISTED_ENTRY_COUNT - layers.to_float_array(range(len(texts))), "text": texts},
        styles.MODEL,
    )
    x_axis = Axis("", limits=(0, 1), title_only=True)
    y_axis = Axis(
        "Lowest validation errors", limits=(0.5, MAX_LISTED_ENTRY_COUNT + 0.5), title_only=True
    )
    summary = (
        f"**{len(entries):,} {'entry' if len(entries) == 1 else 'entries'} so far.** The test "
        "set is still sealed."
    )
    return Figure("The leaderboard", summary, [Panel(x_axis, y_axis, 340, [rows])])


def _describe_outcome(
    entries: Sequence[Submission], validation_ranks: IntArray, test_ranks: IntArray
) -> str:
    leader_index = int(validation_ranks.argmin())
    leader, tie_count = entries[leader_index], int((validation_ranks == 1).sum()) - 1
    leader_text = leader.name
    if tie_count:
        leader_text += f" and {format_count(tie_count, 'other')}"
    validation_rmse, test_rmse = leader.values["validation_rmse"], leader.values["test_rmse"]
    errors_text = (
        f"validation error was {_format_score(leader, 'validation_rmse')}, and test error is "
        f"{_format_score(leader, 'test_rmse')}."
    )
    rank_change_text = (
        f"fell to {format_ordinal(test_ranks[leader_index])} of {len(entries)}"
        if test_ranks[leader_index] > 1
        else "stayed first"
    )
    if validation_rmse >= UNRELIABLE_SCORE:
        return f"Every entry is {IMPRECISE_LABEL}."
    if tie_count + 1 == len(entries):
        return f"**There was no contest.** For {leader_text}, {errors_text}"
    if test_rmse > MIN_BUMP_RATIO * validation_rmse:
        conclusion = f"The score that won was partly luck: {errors_text}"
    elif validation_rmse > MIN_BUMP_RATIO * test_rmse:
        conclusion = f"These validation points happened to be harder than most: {errors_text}"
    else:
        conclusion = f"This time the winning score was about fair: {errors_text}"
    viewer_sentences = [
        f" You went from {format_ordinal(validation_rank)} to {format_ordinal(test_rank)}."
        for entry, validation_rank, test_rank in zip(
            entries, validation_ranks, test_ranks, strict=True
        )
        if entry.is_own
    ]
    return f"**{leader_text} led, and {rank_change_text}.** {conclusion}{''.join(viewer_sentences)}"


def make_leaderboard_figure(
    parameters: ParameterValues[PolynomialSettings], entries: Sequence[Submission], revealed: bool
) -> Figure:
    if not revealed:
        return _make_ranking_figure(entries)
    if not entries:
        return replace(_make_ranking_figure(entries), summary=NO_ENTRIES)
    validation_ranks = compute_ranks(entries, "validation_rmse")
    test_ranks = compute_ranks(entries, "test_rmse")
    leader_index = validation_ranks.argmin()
    rank_lines = -np.column_stack([validation_ranks, test_ranks])  # Negated: rank 1 is at the top.
    viewer_lines = rank_lines[[entry.is_own for entry in entries]]
    panel_layers = [
        layers.make_background_curves("Each entry", ENTRY_STYLE, (0, 1), rank_lines),
        layers.make_background_curves("The leader", LEADER_STYLE, (0, 1), rank_lines[leader_index]),
        layers.make_background_curves(
            "Yours" if len(viewer_lines) else "", VIEWER_STYLE, (0, 1), viewer_lines
        ),
        layers.make_markers(
            LEADER_STYLE,
            [
                ("1st", CurvePoint(0, -1)),
                (
                    format_ordinal(test_ranks[leader_index]),
                    CurvePoint(1, -test_ranks[leader_index]),
                ),
            ],
        ),
    ]
    margin = 0.14 * len(entries)
    x_axis = Axis("", limits=(-0.2, 1.2), category_names=("Validation", "Test"))
    y_axis = Axis(
        "Rank, with the best at the top",
        limits=(-len(entries) - margin / 3, margin - 1),
        title_only=True,
    )
    degrees, counts = np.unique([entry.values["degree"] for entry in entries], return_counts=True)
    histogram = Layer(
        draw_bars,
        {"x": layers.to_float_array(degrees), "y": layers.to_float_array(counts)},
        styles.MODEL,
    )
    degree_axis = Axis(
        "Degree chosen", limits=(-0.6, max(degrees.max(), 10) + 0.6), is_integer=True
    )
    panels = [
        Panel(x_axis, y_axis, 240, panel_layers),
        Panel(degree_axis, Axis("Students", is_integer=True), 110, [histogram]),
    ]
    return Figure(
        "Each entry's rank on validation points and on test points",
        _describe_outcome(entries, validation_ranks, test_ranks),
        panels,
    )


LEADERBOARD = Activity(
    "A degree and a penalty, for a leaderboard",
    "Enter this curve",
    make_leaderboard_figure,
    {"show": "new", "truth": False, "others": False},
    submitted_names=("degree", "ridge"),
    compute_scores=compute_scores,
)
