"""Reference implementation of the lesson's CSV: three kinds of data leakage.

Each `score_*` function returns three errors: with leakage, without it, and on new data.
"""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

from app.lessons.common.reference.least_squares import fit_least_squares, iter_trial_seeds


def iter_fold_masks(row_count: int, seed: int) -> Iterator[np.ndarray]:
    """Yield a boolean mask of the held-out rows for each of five folds."""
    for held_out in np.array_split(np.random.default_rng(seed).permutation(row_count), 5):
        yield np.isin(np.arange(row_count), held_out)


def select_genes(x: np.ndarray, is_ill: np.ndarray) -> np.ndarray:
    """Return the indices of the 20 columns of `x` whose class means differ most."""
    return np.sort(np.argsort(-np.abs(x[is_ill].mean(axis=0) - x[~is_ill].mean(axis=0)))[:20])


def predict_ill(x: np.ndarray, is_ill: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    """Classify each row of `x_new` by the nearer class mean of `x`."""
    distance_to_ill, distance_to_healthy = (
        np.sum((x_new - x[class_mask].mean(axis=0)) ** 2, axis=1)
        for class_mask in (is_ill, ~is_ill)
    )
    return distance_to_ill < distance_to_healthy


def score_gene_selection(seed: int, gene_count: int) -> list[float]:
    """Return the error rates with leakage, without leakage, and on new patients."""
    rng, is_ill = np.random.default_rng(seed), np.arange(50) % 2 == 1
    x_new = rng.standard_normal((100, 20))
    x = rng.standard_normal((gene_count, 50), np.float32).T
    leaked_genes = select_genes(x, is_ill)  # Leakage: this includes the held-out patients.
    error_counts = np.zeros(2)
    for held_out in iter_fold_masks(50, seed):
        x_train, is_ill_train = x[~held_out], is_ill[~held_out]
        for method_index, genes in enumerate([leaked_genes, select_genes(x_train, is_ill_train)]):
            predictions = predict_ill(x_train[:, genes], is_ill_train, x[held_out][:, genes])
            error_counts[method_index] += np.sum(predictions != is_ill[held_out])
    real_error = np.mean(predict_ill(x[:, leaked_genes], is_ill, x_new) != np.tile(is_ill, 2))
    return [*error_counts / 50, real_error]


def score_repeated_visits(seed: int, visit_count: int) -> list[float]:
    """Return the error rates with folds of visits, with folds of patients, and on new patients."""

    def count_errors(train_mask: np.ndarray, x_new: np.ndarray, true_labels: np.ndarray) -> float:
        nearest = np.sum((x_new[:, None] - x[train_mask]) ** 2, axis=2).argmin(axis=1)
        return np.sum(is_ill[train_mask][nearest] != true_labels)

    rng, patient_labels = np.random.default_rng(seed), np.arange(140) % 2
    patients = rng.standard_normal((140, 2)) + np.outer(patient_labels, [1, 0])
    measurements = patients + 0.05 * rng.standard_normal((visit_count, 140, 2))
    x, is_ill = measurements[:, :40].reshape(-1, 2), np.tile(patient_labels[:40], visit_count)
    splits = (
        iter_fold_masks(len(x), seed),
        (np.tile(held_out, visit_count) for held_out in iter_fold_masks(40, seed)),
    )
    errors = [
        sum(count_errors(~held_out, x[held_out], is_ill[held_out]) for held_out in folds) / len(x)
        for folds in splits
    ]
    return [*errors, count_errors(is_ill >= 0, measurements[0, 40:], patient_labels[40:]) / 100]


def score_forecast(settings: SimpleNamespace, degree: int) -> list[float]:
    """Return the RMSEs of leave-one-out, of holding out the last years, and on future years."""

    def compute_residuals(train_mask: np.ndarray, test_mask: np.ndarray) -> np.ndarray:
        return x[test_mask] @ fit_least_squares(x[train_mask], co2[train_mask], 0) - co2[test_mask]

    year, co2 = np.transpose(settings.co2)
    x, is_known = np.vander((year - 1974.5) / 15.5, degree + 1), year <= 1990
    leave_one_out = [
        compute_residuals(is_known & (year != held_out_year), year == held_out_year)
        for held_out_year in year[is_known]
    ]
    residuals_by_method = (
        leave_one_out,
        compute_residuals(year <= 1982, is_known & (year > 1982)),
        compute_residuals(is_known, ~is_known),
    )
    return [np.sqrt(np.mean(np.square(residuals))) for residuals in residuals_by_method]


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, float]]:
    if settings.case == "future":
        errors = np.array([score_forecast(settings, degree) for degree in settings.amounts])
    else:
        score_case = score_gene_selection if settings.case == "peek" else score_repeated_visits
        errors_by_trial = [
            [score_case(seed, amount) for amount in settings.amounts]
            for seed in iter_trial_seeds(settings)
        ]
        errors = np.mean(errors_by_trial, axis=0)
    for amount, (reported, honest, real) in zip(settings.amounts, errors, strict=True):
        yield {"amount": amount, "reported": reported, "honest": honest, "real": real}
