"""Fit one width from one SVD. Each fitting method assigns a gain to each singular value.

The `compute_*_gains` methods return gains (n_fits, rank) and reliability flags (n_fits,).
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, BoolArray
from .equations import MAX_CONDITION_NUMBER, make_independent_equations
from .factorisations import MIN_RELATIVE_DAMPING


@dataclass(frozen=True)
class SpectralDecomposition:
    singular_values: Array  # Shape (rank,), in descending order.
    directions: Array  # Shape (rank, width).
    projected_labels: Array  # Shape (n_label_sets, rank): the labels in the singular basis.
    n_samples: int

    def compute_weights(self, gains: Array) -> Array:
        """Map `gains` (n_fits, rank) to weights (n_label_sets, n_fits, width)."""
        return np.asarray((self.projected_labels[:, None] * gains) @ self.directions)

    def compute_ridge_gains(self, strengths: Array) -> tuple[Array, BoolArray]:
        """Return gains and reliability for each of `strengths`. 0 gives the minimum-norm fit."""
        largest = self.singular_values.max(initial=0) or 1
        penalty = np.maximum(
            self.n_samples * strengths[:, None], (MIN_RELATIVE_DAMPING * largest) ** 2
        )
        damped = self.singular_values**2 + penalty
        squared_condition = damped.max(axis=1, initial=0) / damped.min(axis=1, initial=np.inf)
        return self.singular_values / damped, squared_condition < MAX_CONDITION_NUMBER**2

    def compute_truncated_gains(self, cutoffs: Array, ridge: float) -> tuple[Array, BoolArray]:
        """Return gains and reliability, dropping singular values below cutoff × the largest."""
        gains, reliable = self.compute_ridge_gains(np.array([ridge]))
        retained = self.singular_values >= cutoffs[:, None] * self.singular_values.max(initial=0)
        return gains * retained, reliable | (cutoffs > 1 / MAX_CONDITION_NUMBER)

    def compute_gradient_descent_gains(self, steps: Array) -> tuple[Array, BoolArray]:
        """Return gains and reliability after each number of `steps`, from zero weights.

        The step size is 1/L, where L is the largest curvature of the loss. Each step then removes
        the fraction (s / largest)² of the remaining error along singular value s, and cannot
        overshoot.
        """
        largest = self.singular_values.max(initial=0) or 1
        rate = np.minimum((self.singular_values / largest) ** 2, 1 - 2.0**-53)
        converged_fraction = -np.expm1(steps[:, None] * np.log1p(-rate))
        return converged_fraction / np.maximum(self.singular_values, 1e-100), np.ones(
            len(steps), bool
        )


def compute_svd(features: Array, labels: Array, centred: bool = False) -> SpectralDecomposition:
    """Decompose `features` (width, n_samples), and project `labels` (n_label_sets, n_samples)."""
    n_samples = features.shape[1]
    features, labels = make_independent_equations(features, labels, centred)
    directions, singular_values, example_vectors = np.linalg.svd(features, full_matrices=False)
    return SpectralDecomposition(
        singular_values, directions.T, labels @ example_vectors.T, n_samples
    )
