"""A common interface to random features and polynomials, so that each fix is implemented once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from ..arrays import Array
from ..data.lazy_dataset import LazyDataset, make_dataset
from ..data.polynomial_sample import (
    HELD_OUT_SETS,
    make_polynomial_features,
    sample_held_out_points,
    sample_training_points,
)
from ..data.random_features import Trial
from ..fields import require_settings_type
from ..settings import DescentSettings, ModelSettings, PolynomialSettings, get_highest_degree
from ..work.cost import FEATURE_VALUE_SECONDS
from .extrema import compare_errors
from .singular import make_width_grid
from .spread import MSE_ZERO_THRESHOLD
from .trials import validate_width

Examples = tuple[Array, Array]  # Features (size, n_samples) and labels (2, n_samples).


@dataclass(frozen=True)
class ModelFamily[S: ModelSettings = Any](ABC):
    """A model type with its settings and size. `str` gives "width 100" or "degree 15"."""

    settings: S
    size: int  # Number of features.

    size_noun: ClassVar[str]
    example_noun: ClassVar[str]  # Display name of one example.
    error_unit: ClassVar[str]
    error_exponent: ClassVar[float]  # MSE ** `error_exponent` is the error in `error_unit`.
    has_constant: ClassVar[bool]  # The intercept is unpenalised, and is not counted in `size`.
    validation_count: ClassVar[int]
    # Minimum sample size of the "more data" fix.
    min_large_sample_size: ClassVar[int]

    def __str__(self) -> str:
        return f"{self.size_noun} {self.size:,}"

    @property
    def weight_count(self) -> int:
        return self.size + self.has_constant

    @property
    def max_sample_size(self) -> int:
        """A sample size well above the interpolation threshold."""
        return int(max(4 * self.size, 2 * self.settings.n_train, self.min_large_sample_size))

    def copy_without_ridge(self) -> Self:
        return replace(self, settings=replace(self.settings, ridge=0.0))

    def compare_errors(self, first: float, second: float) -> int:
        return compare_errors(first, second, MSE_ZERO_THRESHOLD**self.error_exponent)

    @abstractmethod
    def make_training_sampler(self, max_count: int) -> Callable[[int], Examples]:
        """Return a function that maps a sample size up to `max_count` to its training set."""

    @abstractmethod
    def make_held_out_dataset(self, role: str) -> LazyDataset:
        """Return the examples of `role`, which is "validation" or "test"."""

    @abstractmethod
    def count_held_out_examples(self) -> int: ...

    @abstractmethod
    def get_charted_sizes(self) -> list[int]: ...

    def get_max_size(self) -> float:
        return float("inf")

    def get_extra_sample_sizes(self) -> list[int]:
        """Return sample sizes to add to the default grid."""
        return []

    def estimate_sampling_seconds(self, n_train: int) -> float:
        """Estimate one trial's sampling cost, excluding the features that the model uses."""
        return 0.0


class RandomFeatureFamily(ModelFamily[DescentSettings]):
    size_noun, example_noun, error_unit, error_exponent = "width", "example", "MSE", 1
    has_constant, validation_count, min_large_sample_size = False, 500, 20

    def make_training_sampler(self, max_count: int) -> Callable[[int], Examples]:
        dataset = Trial(self.settings).sample_dataset("train", max_count)
        features, labels = dataset.compute_features(0, self.size), dataset.labels
        return lambda count: (features[:, :count], labels[:, :count])

    def make_held_out_dataset(self, role: str) -> LazyDataset:
        return Trial(self.settings).sample_dataset(
            role, self.settings.n_test if role == "test" else self.validation_count
        )

    def count_held_out_examples(self) -> int:
        return int(self.settings.n_test + self.validation_count)

    def get_charted_sizes(self) -> list[int]:
        return sorted(
            {*make_width_grid(self.settings.n_train, self.settings.max_width).tolist(), self.size}
        )

    def get_max_size(self) -> float:
        return float(self.settings.max_width)

    def estimate_sampling_seconds(self, n_train: int) -> float:
        """Count all `max_width` Gaussian features, since the labels depend on all of them."""
        if self.settings.features != "gaussian":
            return 0.0
        n_samples = n_train + self.count_held_out_examples()
        return 2 * FEATURE_VALUE_SECONDS * self.settings.max_width * n_samples


class PolynomialFamily(ModelFamily[PolynomialSettings]):
    size_noun, example_noun, error_unit, error_exponent = "degree", "point", "RMSE", 0.5
    has_constant = True
    validation_count = HELD_OUT_SETS["validation"][0]
    min_large_sample_size = 300

    def make_training_sampler(self, max_count: int) -> Callable[[int], Examples]:
        return lambda count: self._make_examples(*sample_training_points(self.settings, count))

    def make_held_out_dataset(self, role: str) -> LazyDataset:
        return make_dataset(*self._make_examples(*sample_held_out_points(self.settings, role)))

    def count_held_out_examples(self) -> int:
        return sum(count for count, _ in HELD_OUT_SETS.values())

    def get_charted_sizes(self) -> list[int]:
        return list(range(get_highest_degree(self.settings) + 1))

    def get_extra_sample_sizes(self) -> list[int]:
        """Include every small size: the error of a single sample is noisy, and can peak at any."""
        return [*range(2, 2 * self.weight_count + 1), 100]

    def _make_examples(self, x: Array, labels: Array) -> Examples:
        return make_polynomial_features(x, self.size, self.settings.basis)[1:], labels


def make_model_family(settings: ModelSettings, width: int | None = None) -> ModelFamily:
    require_settings_type(settings, DescentSettings, PolynomialSettings)
    if isinstance(settings, DescentSettings):
        return RandomFeatureFamily(settings, validate_width(settings, width))
    if width is not None:
        raise ValueError("width is for DescentSettings: a polynomial's size is its degree.")
    return PolynomialFamily(settings, settings.degree)
