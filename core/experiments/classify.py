"""Fit k-nearest neighbours, a decision tree and a random forest at every model size."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, BoolArray, IntArray
from ..data.two_classes import GRID, ClassificationSample, compute_true_class, sample_two_classes
from ..fields import require_settings_type, validate_argument
from ..partition import Partition
from ..plane_edits import PlaneEdit, PlaneEditList
from ..settings import ClassifySettings
from ..solvers import trees
from ..solvers.neighbours import count_neighbour_votes
from ..work.scheduler import gather_results

type EditTuple = tuple[float | None, ...]  # The leading fields of a `PlaneEdit`.

MODELS = ("neighbours", "tree", "forest")
MAX_TREE_DEPTH, MAX_TREE_COUNT = 20, 101
# Distances sorted per batch, chosen to fit in the CPU cache.
DISTANCE_BATCH_SIZE = 50_000


def get_model_sizes(model: str, point_count: int) -> IntArray:
    """Return the depths, or the neighbour or tree counts, which are odd to prevent ties."""
    if model == "tree":
        return np.arange(1, MAX_TREE_DEPTH + 1)
    return np.arange(1, (point_count if model == "neighbours" else MAX_TREE_COUNT) + 1, 2)


def count_votes(model: str, sample: ClassificationSample, queries: Array) -> IntArray:
    """Return the votes for class 1, in shape (n_queries, n_sizes). A tree casts one vote."""
    if model == "neighbours":
        batches = np.array_split(
            queries, 1 + len(queries) * len(sample.labels) // DISTANCE_BATCH_SIZE
        )
        return np.vstack([count_neighbour_votes(batch, *sample[1:])[:, ::2] for batch in batches])
    if model == "forest":
        return trees.count_forest_votes(queries, *sample[1:], MAX_TREE_COUNT)[:, ::2]
    fitted_trees = (
        trees.fit_tree(*sample[1:], max_depth=depth) for depth in range(1, MAX_TREE_DEPTH + 1)
    )
    predictions = [trees.predict_classes(tree, queries) for tree in fitted_trees]
    return np.column_stack(predictions).astype(np.int16)


def _fit_all_sizes(
    settings: ClassifySettings, edits: tuple[PlaneEdit, ...], model: str
) -> ArrayDict:
    sample = sample_two_classes(settings, edits)
    votes = count_votes(model, sample, np.vstack([GRID, sample.coordinates])).T
    voter_count = 1 if model == "tree" else get_model_sizes(model, len(sample.labels))[:, None]
    classes = votes > voter_count // 2
    grid_classes, point_classes = np.split(classes, [len(GRID)], axis=1)
    is_wrong = sample.labels != compute_true_class(settings.pattern, sample.coordinates)
    matches_label = point_classes == sample.labels
    return {
        "regions": np.packbits(grid_classes, axis=1),
        "point_classes": np.packbits(point_classes, axis=1),
        "missed": (grid_classes != compute_true_class(settings.pattern, GRID)).mean(axis=1),
        "train": 1 - matches_label.mean(axis=1),
        "repeated": (matches_label & is_wrong).sum(axis=1),
        # Cache the votes only for a forest, where they are slow to recompute.
        # The columns are the cells of GRID, followed by the training points.
        "votes": (votes if model == "forest" else votes[:, :0]).astype(np.uint8),
    }


def compute_test_error[T: (float, Array)](misclassified_area: T, wrong_label_rate: float) -> T:
    """Convert the misclassified fraction of the square to the error on equally noisy labels."""
    return wrong_label_rate + (1 - 2 * wrong_label_rate) * misclassified_area


@dataclass(frozen=True)
class Classifiers:
    """The fits of one model type at every size."""

    settings: ClassifySettings
    model: str
    sample: ClassificationSample
    fits: ArrayDict

    @cached_property
    def sizes(self) -> IntArray:
        return get_model_sizes(self.model, len(self.sample.labels))

    @property
    def train_error(self) -> Array:
        return np.asarray(self.fits["train"])

    @property
    def test_error(self) -> Array:
        return np.asarray(compute_test_error(self.fits["missed"], self.settings.wrong))

    @property
    def wrong_label_count(self) -> int:
        true_classes = compute_true_class(self.settings.pattern, self.sample.coordinates)
        return int((self.sample.labels != true_classes).sum())

    def find_size_index(self, size: int) -> int:
        """Return the index of `size` in `sizes`, clamped to the last index."""
        return min(int(np.searchsorted(self.sizes, size)), len(self.sizes) - 1)

    def get_regions(self, size: int) -> BoolArray:
        """Return the predicted class of each cell of `GRID`."""
        packed = self.fits["regions"][self.find_size_index(size)]
        return np.unpackbits(packed).astype(bool)

    def compute_partition(self, size: int) -> Partition:
        """Return the regions to draw, which agree with the prediction at every training point.

        A tree's regions are its exact leaves. Other models are sampled on GRID and at the points.
        """
        _, points, labels = self.sample
        if self.model == "tree":
            leaves = trees.list_leaves(trees.fit_tree(points, labels, max_depth=size))
            boxes = np.array([leaf.box for leaf in leaves])
            classes = np.array([leaf.prediction for leaf in leaves])
            return Partition.from_grid(np.zeros(1, bool)).overlay_boxes(boxes, classes)
        packed = self.fits["point_classes"][self.find_size_index(size)]
        point_classes = np.unpackbits(packed, count=len(points)).astype(bool)
        return Partition.from_grid(self.get_regions(size)).refine_at_points(points, point_classes)

    def summarise(self) -> pd.DataFrame:
        errors = {"train_error": self.train_error, "test_error": self.test_error}
        return pd.DataFrame({"model": self.model, "size": self.sizes, **errors})


def fit_classifiers(
    settings: ClassifySettings, model: str, edits: Iterable[EditTuple] = ()
) -> Classifiers:
    require_settings_type(settings, ClassifySettings)
    edits = validate_argument("edits", edits, PlaneEditList())
    seconds = {"neighbours": 5e-5 * settings.n_train, "tree": 0.02, "forest": 0.08}[model]
    results = gather_results(_fit_all_sizes, [(settings, edits, model)], seconds)
    fits = {name: values[0] for name, values in results.items()}
    return Classifiers(settings, model, sample_two_classes(settings, edits), fits)


def classify(settings: ClassifySettings, edits: Iterable[EditTuple] = ()) -> pd.DataFrame:
    """Compute the errors of three classifiers at every model size.

    Parameters
    ----------
    settings : ClassifySettings
        The training sample.
    edits : iterable of tuple, default ()
        Changes to the sample, as `(point, x, y, label)`, where None keeps a value. Points are
        numbered from 1. `(point,)` removes a point, and a number from 10001 adds one.

    Returns
    -------
    pandas.DataFrame
        One row per `model` ("neighbours", "tree" or "forest") and `size` (k, depth or number of
        trees), with `train_error` and `test_error` as fractions.
    """
    tables = [fit_classifiers(settings, model, edits).summarise() for model in MODELS]
    return pd.concat(tables, ignore_index=True)
