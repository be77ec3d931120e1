"""Compute a model family's errors over a grid of sample size, model size and regularisation."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Array, ArrayDict, BoolArray, make_repr
from ..data.lazy_dataset import make_dataset
from ..settings import ModelSettings
from ..solvers.scoring import (
    compute_baseline_gram,
    compute_gram_matrices,
    evaluate_at_noise,
    split_examples,
)
from ..solvers.spectral import SpectralDecomposition, compute_svd
from ..work.cost import estimate_sweep_seconds
from .model_family import Examples, ModelFamily
from .spread import MSE_ZERO_THRESHOLD, Spread, is_median_reliable
from .trials import get_trial_seeds, run_linear_trials

Method = Literal["ridge", "steps", "cutoff"]
ROLES = ("train", "validation", "test")


@dataclass(frozen=True)
class Grid:
    """The axes of a sweep. `values` are ridge strengths, step counts or cutoffs, by `method`."""

    counts: tuple[int, ...]  # Numbers of training examples.
    sizes: tuple[int, ...]  # Widths or degrees.
    method: Method
    values: tuple[float, ...]

    __repr__ = make_repr("counts", "sizes", "method", "values")


@dataclass(frozen=True)
class Sweep:
    """Errors over a grid: MSE for random features and RMSE for polynomials, as in their lessons.

    Attributes
    ----------
    grid : Grid
        The sample sizes, model sizes and regularisation values.
    errors : dict of str to ndarray of shape (n_trials, n_counts, n_sizes, n_values)
        Errors by role: "train", "test" and, if it was scored, "validation".
    reliable : ndarray of bool, shape (n_trials, n_counts, n_sizes, n_values)
        Whether each fit is well conditioned.
    guess : float
        Median test error of predicting the mean training label.
    zero : float
        Errors below this differ only by rounding error.
    """

    grid: Grid
    errors: dict[str, Array]
    reliable: BoolArray
    guess: float
    zero: float

    __repr__ = make_repr("grid", "guess", "reliable")

    def curve(
        self,
        role: str,
        count: int | None = None,
        size: int | None = None,
        value: float | None = None,
    ) -> Spread:
        """Return the errors of `role` along one axis of the grid.

        `count`, `size` and `value` each fix an axis at one of its entries. Leave at most one axis
        with several entries unfixed.
        """
        axes = [(self.grid.counts, count), (self.grid.sizes, size), (self.grid.values, value)]
        free_axes = [axis for axis, fixed in axes if fixed is None]
        index = (
            ...,
            *(slice(None) if fixed is None else axis.index(fixed) for axis, fixed in axes),
        )
        shape = (len(self.reliable), -1)
        x = np.array(max(free_axes, key=len))
        return Spread(
            x,
            self.errors[role][index].reshape(shape),
            self.reliable[index].reshape(shape),
            self.zero,
        )

    def medians(self, role: str) -> Array:
        """Return medians of shape (n_counts, n_sizes, n_values), with NaN where unreliable."""
        return np.where(
            is_median_reliable(self.reliable), np.median(self.errors[role], axis=0), np.nan
        )

    def summary(self) -> pd.DataFrame:
        """Return a row for each point of the grid, with medians over the trials."""
        grid = self.grid
        axes: list[Any] = [grid.counts, grid.sizes, grid.values]
        index = pd.MultiIndex.from_product(axes, names=["examples", "size", grid.method])
        columns = {f"{role}_error": np.median(e, axis=0).ravel() for role, e in self.errors.items()}
        return pd.DataFrame(
            {**columns, "reliable": is_median_reliable(self.reliable).ravel()}, index
        ).reset_index()


def compute_gains(svd: SpectralDecomposition, grid: Grid, ridge: float) -> tuple[Array, BoolArray]:
    values = np.array(grid.values)
    if grid.method == "cutoff":
        return svd.compute_truncated_gains(values, ridge)
    return (
        svd.compute_gradient_descent_gains(values)
        if grid.method == "steps"
        else svd.compute_ridge_gains(values)
    )


def fit_grid(model: ModelFamily, train: Examples, grid: Grid) -> tuple[Array, Array, BoolArray]:
    """Return weights (2, n_values, size), intercepts (2, n_values) and reliability (n_values,)."""
    features, labels = train
    svd = compute_svd(features, labels, model.has_constant)
    gains, reliable = compute_gains(svd, grid, model.settings.ridge)
    weights = svd.compute_weights(gains)
    intercept = labels.mean(axis=1, keepdims=True) - weights @ features.mean(axis=1)
    return weights, intercept * model.has_constant, reliable


def run_sweep_trial(settings: ModelSettings, family: type[ModelFamily], grid: Grid) -> ArrayDict:
    """Score one trial on `grid`. One SVD per sample size and model size serves all its values."""
    model = family(settings, max(grid.sizes))
    get_training_set = model.make_training_sampler(max(grid.counts))
    held_out = {role: model.make_held_out_dataset(role) for role in ROLES[1:]}
    shape = (len(grid.counts), len(grid.sizes), len(grid.values))
    results: ArrayDict = {role: np.zeros((*shape, 2, 2)) for role in ROLES}
    results["reliable"] = np.empty(shape, bool)
    results["guess"] = compute_baseline_gram(
        get_training_set(settings.n_train)[1], held_out["test"].labels
    )
    for i, count in enumerate(grid.counts):
        x, y = get_training_set(count)
        fits = [fit_grid(model, (x[:size], y), grid) for size in grid.sizes]
        results["reliable"][i] = [reliable for _, _, reliable in fits]
        for role, dataset in {"train": make_dataset(x, y), **held_out}.items():
            example_count = dataset.labels.shape[1]
            for batch in split_examples(example_count, model.size + 2 * len(grid.values)):
                features = dataset.compute_features(0, model.size, batch)
                for j, (weights, intercept, _) in enumerate(fits):
                    residuals = weights @ features[: grid.sizes[j]]
                    residuals -= dataset.labels[:, None, batch]
                    if model.has_constant:
                        residuals += intercept[..., None]
                    results[role][i, j] += compute_gram_matrices(residuals) / example_count
    return results


def estimate_grid_seconds(model: ModelFamily, grid: Grid) -> float:
    trial_seconds = estimate_sweep_seconds(
        grid.counts, grid.sizes, len(grid.values), model.count_held_out_examples()
    )
    return len(get_trial_seeds(model.settings)) * (
        trial_seconds + model.estimate_sampling_seconds(max(grid.counts))
    )


def compute_sweep(model: ModelFamily, grid: Grid) -> Sweep:
    # Only the "cutoff" method uses `settings.ridge`, so exclude it from the others' cache keys.
    settings = (model if grid.method == "cutoff" else model.copy_without_ridge()).settings
    seconds = estimate_grid_seconds(model, grid)
    return make_sweep(
        model,
        grid,
        run_linear_trials(run_sweep_trial, settings, type(model), grid, seconds=seconds),
    )


def make_sweep(model: ModelFamily, grid: Grid, results: ArrayDict) -> Sweep:
    def compute_error(name: str) -> Array:
        return np.asarray(
            evaluate_at_noise(results[name], model.settings.noise) ** model.error_exponent
        )

    errors = {role: compute_error(role) for role in ROLES if role in results}
    baseline_error = float(np.median(compute_error("guess")))
    return Sweep(
        grid, errors, results["reliable"], baseline_error, MSE_ZERO_THRESHOLD**model.error_exponent
    )
