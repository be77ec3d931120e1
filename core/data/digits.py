"""Sample handwritten digits with label noise. SOURCES.md credits the data."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Array, IntArray
from ..settings import NetworkSettings

PIXEL_COUNT, MAX_PIXEL_VALUE = 64, 16
VALIDATION_ROWS, TEST_ROWS = slice(750, 1000), slice(1000, None)
# A row is mislabelled if `settings.wrong` exceeds its threshold. Multiples of the golden ratio have
# low discrepancy, so any prefix of the rows has the requested rate, and a higher rate keeps the
# mislabelled rows of a lower one.
MISLABEL_THRESHOLDS = np.arange(TEST_ROWS.start) * (5**0.5 - 1) / 2 % 1


@cache
def load_digits() -> IntArray:
    """Return one row per image: 64 pixel values, followed by the digit."""
    return np.loadtxt(Path(__file__).with_name("digits.csv"), np.int8, delimiter=",", skiprows=1)


@cache
def compute_mean_images() -> Array:
    """Return the mean image of each digit, in shape (10, 64)."""
    pixels, true_labels = load_digits()[:, :PIXEL_COUNT], load_digits()[:, PIXEL_COUNT]
    return np.array([pixels[true_labels == digit].mean(axis=0) for digit in range(10)])


@dataclass(frozen=True)
class DigitSample:
    """One trial's shuffled digits. The first `n_train` rows are the training set."""

    pixels: IntArray  # Shape (n_rows, 64).
    true_labels: IntArray
    labels: IntArray
    n_train: int

    def make_inputs(self) -> Array:
        """Return shape (65, n_rows): pixels centred on the training mean, and 1 for the bias."""
        intensities = self.pixels / MAX_PIXEL_VALUE
        centred = intensities - intensities[: self.n_train].mean(axis=0)
        return np.vstack([centred.T, np.ones(len(intensities))], dtype=np.float32)


def sample_digits(settings: NetworkSettings) -> DigitSample:
    rng = np.random.default_rng(settings.seed)
    rows = rng.permutation(load_digits())
    true_labels, label_offsets = rows[:, PIXEL_COUNT], rng.integers(1, 10, TEST_ROWS.start)
    labels = true_labels.copy()
    labels[: TEST_ROWS.start] = (
        true_labels[: TEST_ROWS.start] + label_offsets * (settings.wrong > MISLABEL_THRESHOLDS)
    ) % 10
    return DigitSample(rows[:, :PIXEL_COUNT], true_labels, labels, settings.n_train)
