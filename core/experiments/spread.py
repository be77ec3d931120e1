"""Summary statistics of a curve over repeated trials."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, BoolArray, IntArray, make_repr
from ..fields import validate_argument
from ..parameter_types import Range

MSE_ZERO_THRESHOLD = 1e-16  # An MSE below this is rounding error.
# An error below this fraction of the baseline (predicting the mean) counts as zero.
NEGLIGIBLE_ERROR_RATIO = 1e-9
FRACTION_RANGE = Range(0.0, 1.0, 0.01)


@dataclass(frozen=True)
class Spread:
    """A curve measured in several trials.

    Attributes
    ----------
    x : ndarray of shape (n_points,)
        Positions along the curve, such as widths.
    trials : ndarray of shape (n_trials, n_points)
        Each trial's values.
    trial_reliable : ndarray of bool, shape (n_trials, n_points)
        Whether each value is numerically reliable.
    zero : float
        Values below this differ only by rounding error.
    median, mean : ndarray of shape (n_points,)
        Statistics over the trials.
    reliable : ndarray of bool, shape (n_points,)
        Whether at least half of the trials are reliable.
    """

    x: Array | IntArray
    trials: Array
    trial_reliable: BoolArray
    zero: float = MSE_ZERO_THRESHOLD

    __repr__ = make_repr("x", "median")

    @cached_property
    def _sorted_trials(self) -> Array:
        return np.sort(self.trials, axis=0)

    def quantile(self, share: float) -> Array:
        """Return the quantile `share`, from 0 to 1, over the trials, in shape (n_points,).

        Equivalent to `numpy.quantile`, whose overhead would dominate the cost of a change of noise.
        """
        share = validate_argument("share", share, FRACTION_RANGE)
        lower_index, fraction = divmod(share * (len(self.trials) - 1), 1)
        lower = self._sorted_trials[int(lower_index)]
        return np.asarray(
            lower + fraction * (self._sorted_trials[int(lower_index) + 1] - lower)
            if fraction
            else lower
        )

    @cached_property
    def median(self) -> Array:
        return self.quantile(0.5)

    @cached_property
    def reliable(self) -> BoolArray:
        return is_median_reliable(self.trial_reliable)

    @property
    def mean(self) -> Array:
        return np.asarray(self.trials.mean(axis=0))

    @property
    def mean_reliable(self) -> BoolArray:
        """Whether every trial is reliable, since one outlier can dominate a mean."""
        return np.asarray(self.trial_reliable.all(axis=0))


def is_median_reliable(reliable: BoolArray) -> BoolArray:
    """Return where at least half of the trials (axis 0 of `reliable`) are reliable."""
    return np.asarray(2 * reliable.sum(axis=0) >= len(reliable))
