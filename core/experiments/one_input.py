"""Double descent with one input: fit sin(3x) to a few points with Fourier features."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, ArrayDict
from ..data.lazy_dataset import FeatureFunction, LazyDataset
from ..data.random_features import make_fourier_features
from ..settings import OneInputSettings
from ..solvers.spectral import compute_svd
from ..work.cost import estimate_fit_seconds
from .descent import DescentCurves, score_all_widths
from .trials import run_linear_trials

MAX_WIDTH, TEST_POINT_COUNT = 400, 500
# With lower frequencies, one-input fits are too ill-conditioned for float64.
FREQUENCY_SCALE = 10.0


def evaluate_true_function(x: Array) -> Array:
    return np.asarray(np.sin(3 * x))


@dataclass(frozen=True)
class OneInputSample:
    frequencies: Array  # Shape (MAX_WIDTH, 1).
    phases: Array
    train: tuple[Array, Array]  # x, and labels (2, n_points): clean labels and unit noise.
    test: tuple[Array, Array]
    random_weights: Array  # Projected onto the null space to build another interpolating fit.

    def make_feature_function(self, x: Array) -> FeatureFunction:
        return make_fourier_features(np.vstack([x, np.ones(len(x))]), self.frequencies, self.phases)

    def compute_features(self, x: Array, width: int) -> Array:
        """Return the first `width` features at `x`, in shape (width, n_points)."""
        return self.make_feature_function(x)(slice(width), slice(None))

    def fit_weights(self, width: int, labels: Array) -> Array:
        """Return the minimum-norm least-squares weights for each row of `labels`."""
        svd = compute_svd(self.compute_features(self.train[0], width), np.atleast_2d(labels))
        return svd.compute_weights(svd.compute_ridge_gains(np.zeros(1))[0])[:, 0]

    def compute_null_space_weights(self, width: int) -> Array:
        """Return weights that predict 0 at every training point, nonzero above the threshold."""
        random_weights = self.random_weights[:width] / np.sqrt(width)
        predictions = random_weights @ self.compute_features(self.train[0], width)
        return np.asarray(random_weights - self.fit_weights(width, predictions)[0])


def sample_one_input(settings: OneInputSettings) -> OneInputSample:
    """Sample one point from the middle 60% of each of `n_train` equal intervals of [-1, 1]."""
    rng, n_train = np.random.default_rng(settings.seed), settings.n_train
    frequencies = FREQUENCY_SCALE * rng.standard_normal((MAX_WIDTH, 1))
    phases = rng.uniform(0, 2 * np.pi, (MAX_WIDTH, 1))
    random_weights, x_test = rng.standard_normal(MAX_WIDTH), rng.uniform(-1, 1, TEST_POINT_COUNT)
    test = np.stack([evaluate_true_function(x_test), rng.standard_normal(TEST_POINT_COUNT)])
    x = 2 * (np.arange(n_train) + rng.uniform(0.2, 0.8, n_train)) / n_train - 1
    train = np.stack([evaluate_true_function(x), rng.standard_normal(n_train)])
    return OneInputSample(frequencies, phases, (x, train), (x_test, test), random_weights)


def run_one_input_trial(settings: OneInputSettings) -> ArrayDict:
    sample = sample_one_input(settings)
    train, test = (
        LazyDataset(sample.make_feature_function(x), labels)
        for x, labels in (sample.train, sample.test)
    )
    return score_all_widths(train, test, MAX_WIDTH, 0.0)


def compute_one_input_curves(settings: OneInputSettings) -> DescentCurves:
    seconds = estimate_fit_seconds(settings.n_train, MAX_WIDTH, TEST_POINT_COUNT)
    scores = run_linear_trials(run_one_input_trial, settings, seconds=seconds)
    return DescentCurves(scores, settings.noise, settings.n_train, 0.0)
