"""Regularisation, early stopping, and a comparison of both with more data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.polynomial_sample import make_polynomial_features
from ..fields import validate_argument
from ..parameter_types import Range
from ..settings import ModelSettings, PolynomialSettings
from .model_family import ModelFamily, make_model_family
from .sweep import Grid, Sweep, compute_sweep, fit_grid

RIDGE_STRENGTHS = (0.0, *(float(f"{m}e{e}") for e in range(-10, 2) for m in (1, 3)))
STEP_COUNTS = (
    *sorted({float(round(m * 10**e)) for e in range(10) for m in (1, 1.5, 2, 3, 5, 7)}),
    1e10,
)


def _insert_sorted(values: tuple[float, ...], extra_value: float) -> tuple[float, ...]:
    return tuple(sorted({*values, float(extra_value)}))


def make_ridge_grid(model: ModelFamily) -> Grid:
    strengths = _insert_sorted(RIDGE_STRENGTHS, model.settings.ridge)
    return Grid((model.settings.n_train,), tuple(model.get_charted_sizes()), "ridge", strengths)


def regularisation(settings: ModelSettings, width: int | None = None) -> Sweep:
    """Compute errors by model size and ridge strength.

    Parameters
    ----------
    settings : DescentSettings or PolynomialSettings
        The experiment. Its `ridge` is added to the grid of strengths.
    width : int, optional
        Random features only: a width from 1 to `max_width` to add to the grid of sizes. Defaults to
        the interpolation threshold.

    Returns
    -------
    Sweep
        Training, validation and test errors: MSE for random features, RMSE for polynomials.
    """
    model = make_model_family(settings, width)
    return compute_sweep(model, make_ridge_grid(model))


def make_steps_grid(model: ModelFamily, steps: float = 1) -> Grid:
    return Grid(
        (model.settings.n_train,), (model.size,), "steps", _insert_sorted(STEP_COUNTS, steps)
    )


def early_stopping(settings: ModelSettings, width: int | None = None, steps: int = 1) -> Sweep:
    """Compute errors after 1 to 1e10 steps of gradient descent, without a ridge.

    Parameters
    ----------
    settings : DescentSettings or PolynomialSettings
        The experiment. Its `ridge` is ignored.
    width : int, optional
        Random features only: the model's width, from 1 to `max_width`. Defaults to the
        interpolation threshold.
    steps : int, default 1
        A step count, from 1 to 1e15, to add to the grid.

    Returns
    -------
    Sweep
        Training, validation and test errors: MSE for random features, RMSE for polynomials.
    """
    steps = validate_argument("steps", steps, Range(1, 10**15))
    model = make_model_family(settings, width)
    return compute_sweep(model, make_steps_grid(model, steps))


def make_unregularised_grid(model: ModelFamily, *extra_counts: int) -> Grid:
    """Return the grid of the unregularised fit, which is also the limit of gradient descent."""
    return Grid((model.settings.n_train, *extra_counts), (model.size,), "ridge", (0.0,))


def predict_after_steps(settings: PolynomialSettings, steps: float, x: Array) -> Array:
    """Evaluate at `x` the polynomial that gradient descent reaches after `steps` steps."""
    model, n_train = make_model_family(settings), settings.n_train
    weights, intercept, _ = fit_grid(
        model, model.make_training_sampler(n_train)(n_train), Grid((), (), "steps", (steps,))
    )
    terms = make_polynomial_features(x, settings.degree, settings.basis)[1:]
    return np.asarray(np.array([1, settings.noise]) @ (weights[:, 0] @ terms + intercept))


def make_comparison_grids(model: ModelFamily) -> list[Grid]:
    strengths = Grid((model.settings.n_train,), (model.size,), "ridge", RIDGE_STRENGTHS)
    return [
        make_unregularised_grid(model, model.max_sample_size),
        strengths,
        make_steps_grid(model),
    ]


@dataclass(frozen=True)
class FixComparison:
    table: pd.DataFrame  # Rows: no fix, more data, the best ridge strength, the best step count.
    baseline_error: float


def compute_comparison(model: ModelFamily) -> FixComparison:
    data_sweep, *tuned_sweeps = (
        compute_sweep(model, grid) for grid in make_comparison_grids(model)
    )
    sort_columns = ["reliable", "validation_error"]
    best_rows = [
        sweep.summary().sort_values(sort_columns, ascending=[False, True])[:1]
        for sweep in tuned_sweeps
    ]
    table = pd.concat([data_sweep.summary(), *best_rows], ignore_index=True)
    table.insert(0, "fix", ["none", "more data", "regularisation", "stopping early"])
    return FixComparison(table.fillna({"ridge": 0.0, "steps": 0.0}), data_sweep.guess)


def compare_fixes(settings: ModelSettings, width: int | None = None) -> pd.DataFrame:
    """Compare no fix, more data, regularisation and early stopping.

    The ridge strength and the step count are selected by validation error.

    Parameters
    ----------
    settings : DescentSettings or PolynomialSettings
        The experiment. Its `ridge` is ignored.
    width : int, optional
        Random features only: the model's width, from 1 to `max_width`. Defaults to the
        interpolation threshold.

    Returns
    -------
    pandas.DataFrame
        One row per `fix`, with columns `examples`, `size`, `ridge`, `steps`, `train_error`,
        `validation_error`, `test_error` and `reliable`. Errors are medians over the trials: MSE for
        random features, RMSE for polynomials.
    """
    return compute_comparison(make_model_family(settings, width)).table
