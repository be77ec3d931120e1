"""Compute errors for every combination of sample size and model size, on nested samples."""

import numpy as np

from ..arrays import Array, ArrayDict
from ..data.lazy_dataset import LazyDataset, make_dataset
from ..settings import ModelSettings
from ..solvers.factorisations import compute_qr_r
from ..solvers.least_squares_path import fit_least_squares_path
from ..solvers.scoring import (
    compute_baseline_gram,
    compute_residual_grams,
    get_reliability,
    split_examples,
)
from ..work.cost import estimate_compression_seconds, estimate_fit_seconds
from .model_family import ModelFamily, make_model_family
from .sweep import Grid, Sweep, make_sweep
from .trials import get_trial_seeds, run_linear_trials

MAX_FINE_GRID_SIZE = 250  # Larger models use half as many grid steps, to stay within the CPU limit.


def make_data_grid(model: ModelFamily) -> Grid:
    """Use equal steps on both axes up to 1.5 × the model's size, so that the diagonal is exact."""
    settings, intercept_count = model.settings, int(model.has_constant)
    tenths = np.arange(1, 16) if model.size <= MAX_FINE_GRID_SIZE else np.arange(2, 16, 2)
    steps = np.rint(max(model.weight_count, 5) * tenths / 10).clip(1 + intercept_count)
    steps = np.union1d(steps, [model.weight_count]).astype(int)
    large_counts = np.rint(np.geomspace(steps[-1], model.max_sample_size, 5)).astype(int)
    counts = np.union1d(steps, [*large_counts, settings.n_train, *model.get_extra_sample_sizes()])
    sizes = steps[steps <= model.get_max_size()] - intercept_count
    return Grid(tuple(counts.tolist()), tuple(map(int, sizes)), "ridge", (settings.ridge,))


def run_more_data_trial(
    settings: ModelSettings, family: type[ModelFamily], grid: Grid
) -> ArrayDict:
    sizes, model = list(grid.sizes), family(settings, max(grid.sizes))
    get_training_set = model.make_training_sampler(max(grid.counts))
    held_out = model.make_held_out_dataset("test")
    test_ones, test_features, test_labels = _compress_dataset(held_out, model.size)
    train, test, reliable = [], [], []
    for count in grid.counts:
        features, labels = get_training_set(count)
        segments = fit_least_squares_path(features, labels, settings.ridge, model.has_constant)
        # An unpenalised intercept is equivalent to centring on the training means.
        feature_mean, label_mean = (
            a.mean(axis=1, keepdims=True) * model.has_constant for a in (features, labels)
        )
        test_dataset = make_dataset(
            test_features - feature_mean * test_ones, test_labels - label_mean * test_ones
        )
        train.append(
            compute_residual_grams(
                segments, make_dataset(features - feature_mean, labels - label_mean)
            )[sizes]
        )
        test.append(compute_residual_grams(segments, test_dataset)[sizes])
        reliable.append(get_reliability(segments)[sizes])
    results = {"train": train, "test": test, "reliable": reliable}
    baseline = {
        "guess": compute_baseline_gram(get_training_set(settings.n_train)[1], held_out.labels)
    }
    return baseline | {name: np.array(values)[:, :, None] for name, values in results.items()}


def _compress_dataset(dataset: LazyDataset, size: int) -> tuple[Array, Array, Array]:
    """Rotate a row of ones, the features and the labels onto fewer examples with equal errors."""
    labels, example_count = dataset.labels, dataset.labels.shape[1]
    compressed = np.empty((1 + size + len(labels), 0))
    # Each batch refactorises `compressed`, so `min_size` keeps that a small fraction of the work.
    for batch in split_examples(example_count, len(compressed), min_size=2 * len(compressed)):
        features = dataset.compute_features(0, size, batch)
        rows = np.vstack([np.ones(features.shape[1]), features, labels[:, batch]])
        compressed = compute_qr_r(np.hstack([compressed, rows]).T).T
    compressed *= np.sqrt(compressed.shape[1] / example_count)
    return compressed[:1], compressed[1 : -len(labels)], compressed[-len(labels) :]


def estimate_more_data_seconds(model: ModelFamily) -> float:
    grid = make_data_grid(model)
    max_size = max(grid.sizes)
    trial_seconds = sum(estimate_fit_seconds(count, max_size, 0) for count in grid.counts)
    trial_seconds += model.estimate_sampling_seconds(
        max(grid.counts)
    ) + estimate_compression_seconds(model.count_held_out_examples(), max_size)
    return len(get_trial_seeds(model.settings)) * trial_seconds


def sweep_sample_sizes(model: ModelFamily) -> Sweep:
    grid, seconds = make_data_grid(model), estimate_more_data_seconds(model)
    results = run_linear_trials(
        run_more_data_trial, model.settings, type(model), grid, seconds=seconds
    )
    return make_sweep(model, grid, results)


def more_data(settings: ModelSettings, width: int | None = None) -> Sweep:
    """Compute training and test error by sample size and model size.

    Parameters
    ----------
    settings : DescentSettings or PolynomialSettings
        The experiment. For a polynomial, the grid is built around `degree`.
    width : int, optional
        Random features only: the width, from 1 to `max_width`, that the grid is built around.
        Defaults to the interpolation threshold.

    Returns
    -------
    Sweep
        Training and test errors: MSE for random features, RMSE for polynomials.
    """
    return sweep_sample_sizes(make_model_family(settings, width))
