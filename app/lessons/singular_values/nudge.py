"""The `nudge` figure and its question: the response of three fits to a change in one label."""

from functools import cache

import numpy as np

from app.charts import Axis, Figure, Panel, Style, layers, styles
from app.formatting import format_number
from app.state import Question
from core.arrays import Array
from core.experiments.extrema import CurvePoint
from core.experiments.one_input import MAX_WIDTH, sample_one_input
from core.settings import OneInputSettings

from .analysis import Result

# With this seed the three unperturbed fits are similar, so only their responses differ.
SETTINGS = OneInputSettings(seed=355)
NUDGED_INDEX = 7  # The middle training point.
SERIES_BY_WIDTH = {
    8: ("Fewer weights than points", Style("green", styles.DASHED)),
    SETTINGS.n_train: ("Exactly as many", styles.MODEL),
    MAX_WIDTH: ("Far more", Style("red", styles.DOTTED)),
}
X_GRID = np.linspace(-1, 1, 161)


@cache
def _compute_fits() -> tuple[Array, Array, list[Array]]:
    """Return the training inputs, their labels, and one array for each width in SERIES_BY_WIDTH.

    Each array has shape (2, len(X_GRID)): the prediction, and its change per unit of nudge.
    """
    dataset = sample_one_input(SETTINGS)
    x, y = dataset.train[0], np.array([1, SETTINGS.noise]) @ dataset.train[1]
    labels = np.stack([y, np.eye(len(y))[NUDGED_INDEX]])
    fits = [
        dataset.fit_weights(width, labels) @ dataset.compute_features(X_GRID, width)
        for width in SERIES_BY_WIDTH
    ]
    return x, y, fits


def make_nudge_figure(result: Result) -> Figure:
    offset = result.parameters["nudge"]
    x, y, fits = _compute_fits()
    panel_layers = [
        layers.make_line(name, style, X_GRID, prediction + offset * response)
        for (name, style), (prediction, response) in zip(
            SERIES_BY_WIDTH.values(), fits, strict=True
        )
    ]
    marker = "Nudged" if offset else "Moves", CurvePoint(x[NUDGED_INDEX], y[NUDGED_INDEX] + offset)
    panel_layers += [
        layers.make_dots(
            "", styles.TRAIN_POINTS, np.delete(x, NUDGED_INDEX), np.delete(y, NUDGED_INDEX)
        ),
        layers.make_markers(styles.TEST, [marker], below=[marker[0]]),
    ]
    panel = Panel(
        Axis("Input, x", limits=(-1, 1)), Axis("Label, y", limits=(-3, 3)), 290, panel_layers
    )
    summary = (
        (
            _explain_answer()
            if offset
            else f"Each model is a sum of waves, fitted to the same {len(x)} points."
        )
        + "\n\nThink of each way to adjust a model's weights as a lever on its predictions. A "
        "lever's strength is called a singular value."
    )
    return Figure(
        "The fit at three widths, with one label nudged", summary, [panel], pinnable=False
    )


def _compute_max_responses() -> list[float]:
    return [float(np.abs(response).max()) for _, response in _compute_fits()[2]]


def _explain_answer() -> str:
    narrow, threshold, wide = (format_number(response, 2) for response in _compute_max_responses())
    return (
        f"**The model with exactly as many weights as points swings most:** up to {threshold} "
        f"times as far as the label. It can follow the nudge only by pulling very hard on a weak "
        f"lever. The small model moves {narrow} times as far as the label, and the huge one {wide}."
    )


def make_question(_: Result) -> Question:
    options = tuple(name for name, _ in SERIES_BY_WIDTH.values())
    return Question(
        f"Three models are fitted to the same {SETTINGS.n_train} points, and then one label is "
        "nudged a little. How many weights has the model whose curve moves most?",
        options,
        options[np.argmax(_compute_max_responses())],
        _explain_answer(),
    )
