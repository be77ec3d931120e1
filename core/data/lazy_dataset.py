"""A data set whose features are computed on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Array

# Maps a slice of features and a slice of examples to an array (n_features, n_samples).
FeatureFunction = Callable[[slice, slice], Array]


class Float32Features(NamedTuple):
    """The same features in float32, which is twice as fast."""

    feature_function: FeatureFunction
    # Magnitude of the intermediate values that are rounded to compute a feature.
    magnitude: float


@dataclass(frozen=True)
class LazyDataset:
    """Examples whose features are computed on demand, so that a wide model needs little memory.

    `labels` has shape (n_label_sets, n_samples). Simulated data has two label sets: clean labels
    and unit-variance noise. Fits are linear in the labels, so these two determine the fit at any
    noise level.
    """

    feature_function: FeatureFunction
    labels: Array
    float32_features: Float32Features | None = None

    def compute_features(self, start: int, stop: int, examples: slice = slice(None)) -> Array:
        """Return features `start` to `stop`, in shape (stop - start, n_samples)."""
        return self.feature_function(slice(start, stop), examples)


def make_dataset(features: Array, labels: Array) -> LazyDataset:
    """Wrap precomputed `features` (n_features, n_samples) and `labels` as a `LazyDataset`."""
    return LazyDataset(lambda feature_slice, examples: features[feature_slice, examples], labels)
