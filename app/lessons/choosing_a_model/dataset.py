"""The lesson's settings, and its data set with a sealed test set."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from core import PolynomialSettings, sample_table
from core.arrays import Array, IntArray
from core.data.polynomial_sample import HELD_OUT_SETS, sample_points
from core.experiments.array_api import compute_span
from core.experiments.cross_validation import make_scaled_powers, split_folds
from core.fields import ValidatedSettings, copy_field, define_field
from core.parameter_types import Choice, Range
from core.tables.preprocessing import Prepared

MAX_DEGREE = 10
TEST_CAR_COUNT = 92
MAX_POINT_COUNT = 300  # As a fold count, it selects leave-one-out for any data set.
TEST_DRAW_COUNT = 1000
TEST_SEED_STRIDE = 2_000_000  # Large enough that the seeds of two test draws never collide.


class FoldCountRange(Range):
    def format_value(self, value: int) -> str:
        return "leave one out" if value == MAX_POINT_COUNT else str(value)


@dataclass(frozen=True)
class ChoosingSettings(ValidatedSettings):
    data: str = define_field(
        "simulated",
        "Data",
        Choice({"simulated": "Temperatures", "cars": "Real cars"}),
        "Made-up temperatures around a known pattern, or real cars' fuel economy.",
    )
    folds: int = define_field(
        10,
        "Folds",
        FoldCountRange(2, MAX_POINT_COUNT, stops=(2, 3, 4, 5, 10, 20, MAX_POINT_COUNT)),
        "The points are cut into this many groups, and each is held out in turn.",
    )
    n_train: int = define_field(
        40,
        "Points",
        Range(20, 200, stops=(20, 25, 30, 40, 60, 100, 200)),
        "All the points that you have, for fitting and for choosing.",
    )
    noise: float = copy_field(PolynomialSettings, "noise")
    target: str = copy_field(PolynomialSettings, "target")
    seed: int = copy_field(PolynomialSettings, "seed", default=64)
    test_draw: int = define_field(
        0,
        "Test points' draw",
        Range(0, TEST_DRAW_COUNT - 1),
        "It goes up when a test set is resealed.",
    )


class Dataset(NamedTuple):
    x: Array
    y: Array
    test_x: Array
    test_y: Array

    def split_folds(self, fold_count: int, seed: int) -> list[IntArray]:
        return split_folds(len(self.x), min(fold_count, len(self.x)), seed)

    def make_features(self, x: Array) -> Array:
        """Return the powers of `x`, scaled to the span of `self.x`, in shape (degrees, len(x))."""
        return make_scaled_powers(x, MAX_DEGREE, compute_span(self.x))


@cache
def load_cars() -> Array:
    """Return horsepower and miles per gallon, in shape (cars, 2)."""
    return sample_table("auto")[["horsepower", "mpg"]].to_numpy(float)


def make_dataset(settings: ChoosingSettings, table: Prepared | None = None) -> Dataset:
    if table:  # A user's table has no sealed test set.
        rows = np.sort(np.random.default_rng(0).permutation(len(table.y))[:MAX_POINT_COUNT])
        return Dataset(table.x[rows, 0], table.y[rows], np.zeros(0), np.zeros(0))
    test_seed = settings.seed + TEST_SEED_STRIDE * settings.test_draw
    if settings.data == "cars":
        shuffled = np.random.default_rng(test_seed + 1000).permutation(load_cars())
        return Dataset(*shuffled[TEST_CAR_COUNT:].T, *shuffled[:TEST_CAR_COUNT].T)
    test_count, seed_offset = HELD_OUT_SETS["test"]
    label_coefficients = np.array([1, settings.noise])  # For the rows (clean labels, unit noise).
    x, labels = sample_points(settings.seed, settings.n_train, settings.target)
    test_x, test_labels = sample_points(test_seed + seed_offset, test_count, settings.target)
    return Dataset(x, label_coefficients @ labels, test_x, label_coefficients @ test_labels)
