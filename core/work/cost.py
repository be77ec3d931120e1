"""Estimate the single-core CPU seconds of a computation from its dimensions.

The rates are constants, not measurements of the host, so a URL that is within the limit on one
machine is within it on all.
"""

from ..solvers.least_squares_path import MIN_BLOCK_SIZE

MAX_CPU_SECONDS = 10.0  # Limit on the estimated cost of one page view.

MULTIPLY_ADD_SECONDS = 1 / 20e9  # One multiply-add in a matrix product.
QR_MULTIPLY_ADD_SECONDS = 1 / 9e9  # One multiply-add in a QR factorisation.
# Computing one feature value and scoring one prediction.
FEATURE_VALUE_SECONDS = 11e-9


def estimate_fit_seconds(n_train: int, width: int, n_scored: int) -> float:
    """Estimate the cost of one trial at every width, scored on `n_scored` examples."""
    narrow_width, excess_width = min(n_train, width), max(width - n_train, 0)
    block_size = max(n_train, MIN_BLOCK_SIZE)
    local_size = n_train + min(block_size, excess_width)
    block_count = -(-excess_width // block_size)
    narrow_operations = (n_train + 2 * narrow_width) * narrow_width**2
    qr_operations = narrow_operations + block_count * 2.5 * local_size**3
    product_operations = (n_scored + 3 * n_train) * (narrow_width**2 + block_count * local_size**2)
    value_count = (n_scored + n_train) * width
    return (
        1e-3 * (1 + block_count)
        + QR_MULTIPLY_ADD_SECONDS * qr_operations
        + MULTIPLY_ADD_SECONDS * product_operations
        + FEATURE_VALUE_SECONDS * value_count
    )


def estimate_svd_seconds(n_train: int, width: int, with_vectors: bool = False) -> float:
    """Estimate the cost of one singular value decomposition."""
    short_side, long_side = sorted((n_train, width))
    values_only_seconds = (
        3e-5 + 2.5e-8 * short_side * long_side + 1.6e-10 * short_side**2 * (long_side + short_side)
    )
    return 3 * values_only_seconds if with_vectors else values_only_seconds


def estimate_compression_seconds(n_train: int, width: int) -> float:
    """Estimate the cost of computing features and compressing them by one QR factorisation."""
    return n_train * width * (FEATURE_VALUE_SECONDS + QR_MULTIPLY_ADD_SECONDS * min(n_train, width))


def estimate_sweep_seconds(
    sample_sizes: tuple[int, ...], model_sizes: tuple[int, ...], value_count: int, n_scored: int
) -> float:
    """Estimate one trial's cost: an SVD and `value_count` fits per sample size and model size."""
    fit_seconds = (
        estimate_svd_seconds(n, d, with_vectors=True)
        + 2 * value_count * (n_scored + n) * (MULTIPLY_ADD_SECONDS * d + FEATURE_VALUE_SECONDS / 5)
        for n in sample_sizes
        for d in model_sizes
    )
    feature_seconds = FEATURE_VALUE_SECONDS * (n_scored + max(sample_sizes)) * max(model_sizes)
    return 1e-3 + sum(fit_seconds) + feature_seconds


def estimate_network_seconds(n_train: int, widths: tuple[int, ...], step_count: int) -> float:
    """Estimate the cost of one trial of training, in single precision."""
    return step_count * (2e-4 + n_train * (5e-9 * sum(widths) + 2.5e-8 * len(widths)))


def estimate_pseudoinverse_seconds(n_train: int, width: int, n_scored: int) -> float:
    """Estimate the cost of the effective parameter count at one width."""
    qr_operations = 2 * (n_train + width) * min(n_train, width) ** 2
    return (
        2e-4
        + QR_MULTIPLY_ADD_SECONDS * qr_operations
        + MULTIPLY_ADD_SECONDS / 2 * n_train * width * n_scored
    )


def estimate_kernel_seconds(n_train: int, n_scored: int) -> float:
    return estimate_svd_seconds(n_train, n_train) + FEATURE_VALUE_SECONDS * n_train * n_scored / 2
