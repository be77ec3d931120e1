"""Three data leakage experiments. Each compares a leaky validation method with a correct one."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import FLOAT32, Array, ArrayDict, BoolArray, IntArray
from ..data.samples import sample_table
from ..fields import require_settings_type
from ..settings import LeakageSettings
from ..solvers.held_out import compute_held_out_residuals, fit_excluding_rows
from ..solvers.neighbours import compute_squared_distances
from .cross_validation import make_scaled_powers, split_folds
from .polynomial import compute_root_mean_square
from .trials import run_trials

AMOUNTS = {
    "peek": (20, 50, 100, 200, 500, 1000, 2000, 5000),  # Number of genes.
    "repeats": tuple(range(1, 11)),  # Visits per patient.
    "future": tuple(range(1, 13)),  # Polynomial degree.
}
ERROR_NAMES = ("reported", "honest", "real")
FOLD_COUNT, SELECTED_GENE_COUNT, NEW_PATIENT_COUNT = 5, 20, 100
GENE_PATIENT_COUNT, VISIT_PATIENT_COUNT, VISIT_NOISE = 50, 40, 0.05
LAST_TRAINING_YEAR, HELD_OUT_YEAR_COUNT = 1990, 8


def make_illness_labels(patient_count: int) -> BoolArray:
    return np.arange(patient_count) % 2 == 1


def assign_folds(row_count: int, seed: int) -> IntArray:
    folds = np.empty(row_count, np.int8)
    for fold, held_out in enumerate(split_folds(row_count, FOLD_COUNT, seed)):
        folds[held_out] = fold
    return np.asarray(folds)


def compute_gene_scores(seed: int, amounts: tuple[int, ...]) -> ArrayDict:
    """Return patient scores, in shape (n_amounts, n_patients). A positive score predicts "ill"."""
    rng = np.random.default_rng(seed)
    ill = make_illness_labels(GENE_PATIENT_COUNT)
    folds = assign_folds(GENE_PATIENT_COUNT, seed)
    # New patients' genes are independent of the training data, so sample only the selected genes.
    new_genes = rng.standard_normal((NEW_PATIENT_COUNT, SELECTED_GENE_COUNT))
    genes: Any = rng.standard_normal((max(amounts), GENE_PATIENT_COUNT), np.float32).T
    # The last row selects every patient.
    train_masks = folds != np.arange(FOLD_COUNT + 1)[:, None]
    class_weights = [
        (train_masks & class_mask) / (train_masks & class_mask).sum(axis=1, keepdims=True)
        for class_mask in (ill, ~ill)
    ]
    means = [weights.astype(np.float32) @ genes for weights in class_weights]
    mean_differences, midpoints = means[0] - means[1], (means[0] + means[1]) / 2
    patients, patient_folds = np.arange(GENE_PATIENT_COUNT)[:, None], folds[:, None]

    def compute_scores(values: Array, fit_index: IntArray | int, selected: IntArray) -> Array:
        """Return each patient's distance from the class means' midpoint, positive for ill."""
        direction = mean_differences[fit_index, selected]
        projection = np.vecdot(values - midpoints[fit_index, selected], direction)
        return np.asarray(projection / np.linalg.norm(direction, axis=-1))

    scores = []
    for amount in amounts:
        ranking = np.argpartition(-np.abs(mean_differences[:, :amount]), SELECTED_GENE_COUNT - 1)
        top_genes = np.sort(ranking[:, :SELECTED_GENE_COUNT])
        leaky, honest = (
            compute_scores(genes[patients, selected], patient_folds, selected)
            for selected in (top_genes[-1], top_genes[folds])
        )
        scores.append((leaky, honest, compute_scores(new_genes, FOLD_COUNT, top_genes[-1])))
    return dict(zip(ERROR_NAMES, map(np.array, zip(*scores, strict=True)), strict=True))


def _run_peek_trial(settings: LeakageSettings) -> ArrayDict:
    scores = compute_gene_scores(settings.seed, AMOUNTS["peek"])
    return {
        name: ((values > 0) != make_illness_labels(values.shape[1])).mean(axis=1)
        for name, values in scores.items()
    }


class Visits(NamedTuple):
    measurements: Array  # Shape (n_visits, 2).
    patients: IntArray
    folds: dict[str, IntArray]  # Fold of each visit, keyed by "reported" and "honest".
    pairwise_distances: Array  # Squared distances between visits.
    new_patient_distances: Array  # Squared distances from each new patient's single visit.

    def find_nearest(self) -> dict[str, IntArray]:
        """For each method, return the index of each visit's nearest neighbour in another fold."""
        distances = self.pairwise_distances
        return {
            method: np.where(folds[:, None] == folds, np.inf, distances).argmin(axis=1)
            for method, folds in self.folds.items()
        }


def simulate_visits(seed: int, amounts: tuple[int, ...]) -> list[Visits]:
    """Return a sample for each visit count in `amounts`. Larger samples extend smaller ones."""
    rng, patient_count = np.random.default_rng(seed), VISIT_PATIENT_COUNT + NEW_PATIENT_COUNT
    true_values = rng.standard_normal((patient_count, 2)) + np.outer(
        make_illness_labels(patient_count), [1, 0]
    )
    measured = true_values + VISIT_NOISE * rng.standard_normal((max(amounts), patient_count, 2))
    measurements = measured[:, :VISIT_PATIENT_COUNT].reshape(-1, 2)
    pairwise_distances, new_patient_distances = (
        compute_squared_distances(queries, measurements)
        for queries in (measurements, measured[0, VISIT_PATIENT_COUNT:])
    )
    # The search of this matrix dominates the run time.
    pairwise_distances = pairwise_distances.astype(FLOAT32)
    patient_folds, datasets = assign_folds(VISIT_PATIENT_COUNT, seed), []
    for amount in amounts:
        patients = np.tile(np.arange(VISIT_PATIENT_COUNT), amount)
        folds = {"reported": assign_folds(len(patients), seed), "honest": patient_folds[patients]}
        included = slice(len(patients))
        datasets.append(
            Visits(
                measurements[included],
                patients,
                folds,
                pairwise_distances[included, included],
                new_patient_distances[:, included],
            )
        )
    return datasets


def _run_repeats_trial(settings: LeakageSettings) -> ArrayDict:
    errors = []
    for visits in simulate_visits(settings.seed, AMOUNTS["repeats"]):
        ill = make_illness_labels(VISIT_PATIENT_COUNT)[visits.patients]
        held_out_errors = [
            np.mean(ill[nearest] != ill) for nearest in visits.find_nearest().values()
        ]
        predicted = ill[visits.new_patient_distances.argmin(axis=1)]
        errors.append(
            [*held_out_errors, np.mean(predicted != make_illness_labels(NEW_PATIENT_COUNT))]
        )
    return dict(zip(ERROR_NAMES, np.transpose(errors), strict=True))


class Forecasts(NamedTuple):
    years: Array
    co2: Array
    training_year_count: int  # Number of leading years available for training.
    errors: ArrayDict  # RMSE for each degree, starting at 1.
    grid_years: Array
    # Shape (2, n_degrees, n_grid_years). The second fit excludes the last `HELD_OUT_YEAR_COUNT`
    # training years.
    curves: Array


@cache
def compute_forecasts() -> Forecasts:
    years, co2 = sample_table("co2").to_numpy(float).T
    train_count = int((years <= LAST_TRAINING_YEAR).sum())
    grid_years = np.arange(years[0], years[-1] + 0.1, 0.25)
    terms, grid_terms = (
        make_scaled_powers(x, AMOUNTS["future"][-1], (years[0], LAST_TRAINING_YEAR))
        for x in (years, grid_years)
    )
    rows = np.arange(len(years))
    leave_one_out_residuals, _ = compute_held_out_residuals(
        terms[:, :train_count], co2[:train_count], list(rows[:train_count, None]), 0.0
    )
    full_weights, early_weights = (
        fit_excluding_rows(terms, co2, rows[end:], 0.0)[0]
        for end in (train_count, train_count - HELD_OUT_YEAR_COUNT)
    )
    residuals = (
        leave_one_out_residuals,
        (early_weights @ terms - co2)[:, train_count - HELD_OUT_YEAR_COUNT : train_count],
        (full_weights @ terms - co2)[:, train_count:],
    )
    errors = {
        name: compute_root_mean_square(values)[1:]
        for name, values in zip(ERROR_NAMES, residuals, strict=True)
    }
    return Forecasts(
        years,
        co2,
        train_count,
        errors,
        grid_years,
        np.stack([full_weights[1:], early_weights[1:]]) @ grid_terms,
    )


def leakage(settings: LeakageSettings) -> pd.DataFrame:
    """Compare a leaky error estimate with a correct estimate and the error on new data.

    Parameters
    ----------
    settings : LeakageSettings
        The case, and its trials.

    Returns
    -------
    pandas.DataFrame
        One row per `amount` (genes, visits per patient, or degree), with columns `reported`
        (leaky), `honest` (correct) and `real` (on new data). For "peek" and "repeats" they are
        misclassification rates, averaged over the trials. For "future" they are RMSEs in ppm of
        CO₂.
    """
    require_settings_type(settings, LeakageSettings)
    if settings.case == "future":
        errors = compute_forecasts().errors
    else:
        run_trial = _run_peek_trial if settings.case == "peek" else _run_repeats_trial
        trial_errors = run_trials(run_trial, settings, seconds=3e-3 * settings.trials)
        errors = {name: values.mean(axis=0) for name, values in trial_errors.items()}
    return pd.DataFrame({"amount": AMOUNTS[settings.case], **errors})
