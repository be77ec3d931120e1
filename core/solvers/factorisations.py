"""QR factorisations that release the GIL.

`scipy.linalg.qr` holds the GIL from SciPy 1.18 on, and `numpy.linalg.qr` holds it for up to 500
columns. SciPy's direct LAPACK wrappers release it at every size.
"""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ..arrays import Array

# Damping at the level of rounding error, relative to the norm of the features. It keeps singular
# problems finite, and changes a fit with condition number 1e10 by less than 1e-8.
MIN_RELATIVE_DAMPING = 1e-15
LAPACK_BLOCK_SIZE = 64  # LAPACK is fastest with a workspace for blocks of this many columns.


def compute_qr(matrix: Array) -> tuple[Array, Array]:
    """Return the reduced QR factors of `matrix` (m, n): Q (m, k) and R (k, n), k = min(m, n)."""
    packed, scales = _compute_householder_qr(matrix)
    reflector_count = len(scales)
    r = np.triu(packed[:reflector_count])
    if not reflector_count:
        return packed[:, :0], r
    return lapack.dorgqr(
        packed[:, :reflector_count], scales, LAPACK_BLOCK_SIZE * reflector_count, overwrite_a=True
    )[0], r


def compute_qr_r(matrix: Array) -> Array:
    """Return only R, of shape (min(m, n), n), from the QR factorisation of `matrix` (m, n)."""
    packed, scales = _compute_householder_qr(matrix)
    return np.triu(packed[: len(scales)])


def _compute_householder_qr(matrix: Array) -> tuple[Array, Array]:
    """Return LAPACK's packed QR (R on and above the diagonal, reflectors below) and scales."""
    if not matrix.size:  # LAPACK rejects an empty matrix.
        return matrix, np.zeros(0)
    packed, scales, _, _ = lapack.dgeqrf(matrix, LAPACK_BLOCK_SIZE * matrix.shape[1])
    return packed, scales


def solve_transposed(upper_triangular: Array, right_hand_side: Array) -> Array:
    """Solve Rᵀx = b for R = `upper_triangular` (n, n) and b = `right_hand_side` (n, k)."""
    solution: Array = solve_triangular(
        upper_triangular, right_hand_side, trans="T", check_finite=False
    )
    return solution


def compute_ridge_pseudoinverse(features: Array, ridge: float) -> Array:
    """Return the transposed ridge pseudoinverse of `features`. Both are (n_samples, width).

    Row i holds the weights fitted to a label of 1 at example i and 0 elsewhere.
    """
    n_samples, width = features.shape
    tall_matrix = features if width <= n_samples else features.T
    penalty = max(
        np.sqrt(n_samples * ridge), MIN_RELATIVE_DAMPING * np.linalg.norm(features), 1e-100
    )
    q, r = compute_qr(np.vstack([tall_matrix, penalty * np.eye(tall_matrix.shape[1])]))
    inverse: Array = lapack.dtrtri(r)[0] @ q[: len(tall_matrix)].T
    return inverse.T if width <= n_samples else inverse
