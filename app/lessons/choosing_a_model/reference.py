"""Reference implementation of the lesson's CSV: cross-validation, and the model search."""

from collections.abc import Iterator
from itertools import accumulate, product
from types import SimpleNamespace
from typing import Any

import numpy as np

from app.lessons.common.reference.least_squares import compute_mse, fit_least_squares
from app.lessons.common.reference.polynomials import (
    evaluate_true_function,
    fit_with_intercept,
    make_polynomial_features,
    sample_points,
)

Row = dict[str, Any]


def split_folds(point_count: int, fold_count: int, seed: int) -> list[np.ndarray]:
    shuffled_rows = np.random.default_rng(seed).permutation(point_count)
    return np.array_split(shuffled_rows, min(fold_count, point_count))


def cross_validate(x: np.ndarray, y: np.ndarray, folds: list[np.ndarray]) -> Row:
    """For each fold, fit the other rows and compute the MSE on the held-out rows."""
    fold_errors, fold_reliability = [], []
    for held_out in folds:
        w, reliable = fit_with_intercept(np.delete(x, held_out, axis=0), np.delete(y, held_out), 0)
        fold_errors.append(compute_mse(x[held_out], w, y[held_out]))
        fold_reliability.append(reliable)
    standard_deviation = np.std(fold_errors, ddof=1) if len(folds) > 1 else np.nan
    return {
        "mse": np.average(fold_errors, weights=[len(held_out) for held_out in folds]),
        "standard_error": standard_deviation / np.sqrt(len(folds)),
        "reliable": all(fold_reliability),
    }


def make_dataset(settings: SimpleNamespace) -> list[np.ndarray]:
    """Return [x, y, x_test, y_test]. The features have shape (points, 11): degrees 0 to 10."""
    test_seed = settings.seed + 2_000_000 * settings.test_draw
    if hasattr(settings, "rows"):  # A table has no sealed test set.
        (u, y), (u_test, y_test) = np.array(settings.rows).T, np.zeros((2, 0))
    elif settings.data == "cars":
        cars = np.random.default_rng(test_seed + 1000).permutation(settings.cars)
        (u, y), (u_test, y_test) = cars[92:].T, cars[:92].T
    else:
        u, y = sample_points(settings, settings.seed, settings.n_train)
        u_test, y_test = sample_points(settings, test_seed + 2000, 2000)
    x, x_test = (
        make_polynomial_features(2 * (inputs - u.min()) / np.ptp(u) - 1, 10, "powers")
        for inputs in (u, u_test)
    )
    return [x, y, x_test, y_test]


def make_search_samples(
    settings: SimpleNamespace, rng: np.random.Generator, point_count: int
) -> list[np.ndarray]:
    """Return features (100, point_count, 11) and labels (100, point_count), with no test point."""
    if settings.data == "cars":
        x, y, *_ = make_dataset(settings)
        rows = np.array([rng.permutation(len(y))[:point_count] for _ in range(100)])
        return [x[rows], y[rows]]
    u = 2 * rng.random((100, point_count)) - 1
    return [
        make_polynomial_features(u, 10, "powers"),
        evaluate_true_function(settings, u) + settings.noise * rng.standard_normal(u.shape),
    ]


def iter_search_errors(settings: SimpleNamespace) -> Iterator[np.ndarray]:
    """Yield an array (models, 2) per search: validation and test MSE of the best model so far."""
    rng = np.random.default_rng([settings.seed, 1])
    held_out_count = settings.n_train // 4
    train_count = settings.n_train - held_out_count
    held_out_sets = np.arange(2 * held_out_count).reshape(2, -1) + train_count
    samples = make_search_samples(settings, rng, train_count + held_out_sets.size)
    for x, y in zip(*samples, strict=True):
        # Centring removes the intercept, so that it is not penalised.
        x, y, errors = x[:, 1:] - x[:train_count, 1:].mean(axis=0), y - y[:train_count].mean(), []
        for degree, ridge in product(range(1, 11), np.logspace(-10, -0.5, 20)):
            w = fit_least_squares(x[:train_count, :degree], y[:train_count], ridge)
            errors.append([compute_mse(x[rows], w, y[rows]) for rows in held_out_sets])
        shuffled_errors = rng.permutation(errors)
        # Each held-out set is the validation set once, and the test set once.
        for error_pairs in (shuffled_errors, shuffled_errors[:, ::-1]):
            yield np.array(list(accumulate(map(tuple, error_pairs), min)))


def score_repeated_splits(settings: SimpleNamespace) -> Iterator[Row]:
    x, y, *_ = make_dataset(settings)
    for method, fold_count, scored_fold_count in (
        ("single split", 2, 1),
        ("cross-validation", settings.folds, None),
    ):
        for run, degree in np.ndindex(10, 11):
            folds = split_folds(len(y), fold_count, settings.seed + run)
            row = cross_validate(x[:, : degree + 1], y, folds[:scored_fold_count])
            del row["standard_error"]
            yield {"method": method, "run": run + 1, "degree": degree} | row


def score_degrees(settings: SimpleNamespace) -> Iterator[Row]:
    x, y, x_test, y_test = make_dataset(settings)
    folds = split_folds(len(y), settings.folds, settings.seed)
    for degree in range(11):
        row = cross_validate(x[:, : degree + 1], y, folds)
        if settings.step == "test" and settings.committed >= 0:
            w = fit_with_intercept(x[:, : degree + 1], y, 0)[0]
            row |= {"train_mse": compute_mse(x, w, y), "test_mse": compute_mse(x_test, w, y_test)}
        yield {"degree": degree} | row


def compute_rows(settings: SimpleNamespace) -> Iterator[Row]:
    if settings.step == "tries":
        return score_repeated_splits(settings)
    if settings.step != "many":
        return score_degrees(settings)
    errors = np.array(list(iter_search_errors(settings)))
    geometric_means = np.exp(np.log(errors + 1e-300).mean(axis=0))
    return (
        {"models": model_count, "validation_mse": validation_mse, "test_mse": test_mse}
        for model_count, (validation_mse, test_mse) in enumerate(geometric_means, 1)
    )
