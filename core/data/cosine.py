"""A cosine three times faster than `numpy.cos`, which would dominate the cost of a fit."""

import numpy as np

from ..arrays import Array

# Polynomial in r² that approximates cos(2πr) within 3e-15 for r in [-1/2, 1/2].
COSINE_COEFFICIENTS: Array = np.asarray(
    np.polynomial.Chebyshev.interpolate(lambda s: np.cos(2 * np.pi * np.sqrt(s)), 10, [0, 0.25])
    .convert(kind=np.polynomial.Polynomial)
    .coef,
    dtype=float,
)


def compute_cosine_in_place(turns: Array, amplitude: float) -> Array:
    """Overwrite `turns` with `amplitude`·cos(2π·`turns`), and return it."""
    coefficients = amplitude * COSINE_COEFFICIENTS
    # Each chunk fits in the CPU cache.
    for chunk in np.array_split(turns, 1 + turns.size // 250_000):
        square = np.rint(chunk)
        square -= chunk
        square *= square
        np.multiply(square, coefficients[-1], out=chunk)
        for coefficient in coefficients[-2:0:-1]:
            chunk += coefficient
            chunk *= square
        chunk += coefficients[0]
    return turns
