"""Least squares and CSV output for the reference scripts.

The scripts import nothing from `core`, so the two implementations can be tested against each other.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np


def fit_least_squares(x: np.ndarray, y: np.ndarray, ridge: float) -> np.ndarray:
    """Minimise mean((x @ w - y)²) + ridge·‖w‖². Among exact fits, return the minimum-norm w."""
    if ridge:  # The penalty adds one equation per weight, with a target of zero.
        penalty = np.sqrt(len(x) * ridge) * np.eye(x.shape[1])
        x, y = np.vstack([x, penalty]), np.concatenate([y, np.zeros((len(penalty), *y.shape[1:]))])
    return np.linalg.lstsq(x, y, rcond=1e-15)[0]


def compute_mse(x: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
    """Return the mean squared error of the model that uses the first len(w) features."""
    return np.mean((x[:, : len(w)] @ w - y) ** 2)


def is_reliable(x: np.ndarray, ridge: float) -> bool:
    """Return whether the condition number, with `ridge`, is low enough for a float64 fit."""
    eigenvalues = np.linalg.svd(x, compute_uv=False) ** 2 + len(x) * ridge
    return eigenvalues.max(initial=0) < 5e13**2 * eigenvalues.min(initial=np.inf)


def iter_with_progress(items: Sequence[Any], label: str) -> Iterator[Any]:
    """Yield `items`, and print a progress line for each to standard error."""
    for item_number, item in enumerate(items, 1):
        print(f"{label} {item_number} of {len(items)}", file=sys.stderr)
        yield item


def print_csv(rows: Iterable[dict[str, object]]) -> None:
    """Print a header with the keys of the first row, and then the values of every row."""
    for index, row in enumerate(rows):
        if index == 0:
            print(*row, sep=",")
        print(*row.values(), sep=",")


def iter_trial_seeds(settings: SimpleNamespace) -> Iterator[int]:
    """Yield `settings.trials` consecutive seeds, starting at `settings.seed`."""
    return iter_with_progress(range(settings.seed, settings.seed + settings.trials), "Repetition")
