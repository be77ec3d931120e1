"""Build the hover table that explains a prediction. The browser shows the row at the pointer."""

from functools import cache
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from app.formatting import format_count
from core.arrays import FLOAT32, Array, IntArray
from core.data.two_classes import GRID
from core.solvers import trees
from core.solvers.neighbours import query_neighbours

from .analysis import Result
from .captions import CLASS_NAMES

MAX_QUESTION_COUNT = 4
AXIS_QUESTIONS = ("Right of", "Above")


def _format_votes(
    votes: IntArray, voter_count: int, singular_template: str, plural_template: str
) -> list[str]:
    """Return a sentence for each element of `votes`, which counts the votes for class 1."""
    texts = []
    for vote_count in range(voter_count + 1):
        class_name = CLASS_NAMES[2 * vote_count > voter_count]
        majority_count = max(vote_count, voter_count - vote_count)
        texts.append(
            singular_template.format(class_name)
            if voter_count == 1
            else plural_template.format(majority_count, voter_count, class_name)
        )
    return [texts[vote_count] for vote_count in votes.tolist()]


def _list_positions(result: Result) -> dict[str, ArrayLike]:
    """Return the columns x, y and point for the centres of GRID and then the training points."""
    point_numbers, points, _ = result.fits.sample
    x, y = np.vstack([GRID, points]).T
    return {"x": x, "y": y, "point": np.pad(point_numbers, (len(GRID), 0))}


def _explain_neighbours(result: Result) -> dict[str, ArrayLike]:
    _, points, labels = result.fits.sample
    votes, radii = query_neighbours(np.vstack([GRID, points]), points, labels, result.size)
    tags = _format_votes(
        votes, result.size, "The nearest point is a {}.", "{} of the {} nearest points are {}s."
    )
    return _list_positions(result) | {"radius": radii, "tag": tags}


def _format_threshold(threshold: float, coordinates: Array) -> str:
    """Format `threshold` with the fewest decimals (at least 2) that split `coordinates` alike."""
    low = coordinates[coordinates <= threshold].max()
    high = coordinates[coordinates > threshold].min()
    margin = (high - low) / 100  # Covers the rounding of the coordinates to float32.
    decimals = next(n for n in count(2) if low + margin < round(threshold, n) < high - margin)
    return f"{threshold:z.{decimals}f}".replace("-", "−")


def _explain_tree(result: Result) -> dict[str, ArrayLike]:
    """Return a row for each leaf, and then a copy of its leaf's row for each training point."""
    point_numbers, points, labels = result.fits.sample
    tree = trees.fit_tree(points, labels, max_depth=result.size)
    leaves, inputs = trees.list_leaves(tree), points.astype(FLOAT32)
    reaches_node = tree.decision_path(inputs).toarray().astype(bool)

    @cache
    def format_question(node: int) -> str:
        axis, threshold = int(tree.tree_.feature[node]), float(tree.tree_.threshold[node])
        coordinates = inputs[reaches_node[:, node], axis].astype(float)
        return f"{AXIS_QUESTIONS[axis]} {_format_threshold(threshold, coordinates)}?"

    def explain_leaf(leaf: trees.Leaf) -> str:
        answers = [
            f"{format_question(node)} {'Yes' if exceeds else 'No'}."
            for node, exceeds in leaf.path[:MAX_QUESTION_COUNT]
        ]
        omitted_count = len(leaf.path) - len(answers)
        connective = (
            f"After {format_count(omitted_count, 'more question')}," if omitted_count else "So"
        )
        return " ".join([*answers, f"{connective} it says {CLASS_NAMES[leaf.prediction]}."])

    point_rows = np.searchsorted([leaf.node for leaf in leaves], tree.apply(inputs))
    rows = np.concatenate([np.arange(len(leaves)), point_rows])
    boxes = np.array([leaf.box for leaf in leaves])[rows]
    point_x, point_y = np.pad(points, ((len(leaves), 0), (0, 0))).T
    tags = [explain_leaf(leaf) for leaf in leaves]
    return dict(zip(("x", "x2", "y", "y2"), boxes.T, strict=True)) | {
        "point": np.pad(point_numbers, (len(leaves), 0)),
        "point_x": point_x,
        "point_y": point_y,
        "tag": [tags[row] for row in rows],
    }


def _explain_forest(result: Result) -> dict[str, ArrayLike]:
    votes = result.fits.fits["votes"][result.size_index]
    tags = _format_votes(votes, result.size, "The one tree says {}.", "{} of the {} trees say {}.")
    return _list_positions(result) | {"radius": np.full(len(votes), 0.03), "tag": tags}


def explain_predictions(result: Result) -> dict[str, ArrayLike]:
    """Return the table for `Layer.under_pointer`: rings or boxes to draw, each with a `tag`."""
    explainers = {
        "neighbours": _explain_neighbours,
        "tree": _explain_tree,
        "forest": _explain_forest,
    }
    return explainers[result.model](result)
