"""Analysis of a training run at the selected width and step. Errors are means over trials."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.state import ParameterValues
from core import NetworkSettings
from core.arrays import Array
from core.data.digits import DigitSample, sample_digits
from core.experiments.network import (
    CHECKPOINT_STEPS,
    WIDTHS,
    TrainingHistory,
    compute_training_history,
)

TIE_TOLERANCE = 0.01  # Two errors closer than this count as a tie.
MIN_PEAK_PROMINENCE = 0.03  # The smallest rise or fall in test error that is reported.
INTERPOLATION_TOLERANCE = 0.01  # A network interpolates if its training error is below this.


def find_bump(errors: Array) -> int | None:
    """Return the index of the highest bump in `errors`, or None if there is none.

    A bump exceeds both an earlier error and the last one by at least MIN_PEAK_PROMINENCE.
    """
    is_bump = errors - np.maximum(np.minimum.accumulate(errors), errors[-1]) >= MIN_PEAK_PROMINENCE
    return int(np.argmax(errors * is_bump)) if is_bump.any() else None


def find_peak(train: Array, test: Array, step_index: int) -> int | None:
    """Return the width index of the double-descent peak at `step_index`, if there is one.

    `train` and `test` are errors of shape (widths, steps). Initialisation alone makes local maxima
    in test error, so a peak must also be overfitting, at the interpolation threshold.
    """
    errors, train_errors = test[:, step_index], train[:, step_index]
    interpolates = train_errors < INTERPOLATION_TOLERANCE

    def is_peak(index: int) -> bool:
        is_better = errors[index] - errors >= MIN_PEAK_PROMINENCE
        narrower, wider = slice(index), slice(index + 1, None)
        return bool(
            errors[index] == errors[index - 1 : index + 2].max()
            # It overfits along both axes: fewer steps generalise better, and so do fewer units.
            and errors[index] - test[index, : step_index + 1].min() >= MIN_PEAK_PROMINENCE
            and (is_better & (train_errors > train_errors[index]))[narrower].any()
            # It is at most one width past the threshold, and the second descent interpolates.
            and not interpolates[: index - 1].any()
            and (is_better & interpolates)[wider].any()
        )

    peaks = filter(is_peak, range(1, len(errors) - 1))
    return max(peaks, key=lambda index: errors[index], default=None)


def count_weights(width: int) -> int:
    """Count a network's weights, including the biases."""
    return 65 * width + 10 * (width + 1)


@dataclass(frozen=True)
class Result:
    """Mean error rates of shape (widths, steps), indexed like WIDTHS and CHECKPOINT_STEPS."""

    parameters: ParameterValues[NetworkSettings]
    run: TrainingHistory
    train: Array
    validation: Array
    test: Array
    memorised: Array  # The fraction of corrupted labels that the network reproduces.
    width_index: int
    step_index: int

    @cached_property
    def digits(self) -> DigitSample:
        """Return the first trial's dataset."""
        return sample_digits(self.parameters.settings)

    @property
    def stop_indices(self) -> list[int]:
        """Return, for each width, the index of the step with the lowest validation error."""
        return list(map(int, self.validation.argmin(axis=1)))

    @property
    def stop_index(self) -> int:
        return self.stop_indices[self.width_index]

    @property
    def early_stopping_errors(self) -> Array:
        """Return each width's test error at its early stop."""
        return self.test[np.arange(len(WIDTHS)), self.stop_indices]

    @property
    def stopping_gain(self) -> int:
        """Return 1 if stopping early clearly lowers test error, -1 if it raises it, or 0."""
        gain = self.test[self.width_index, -1] - self.test[self.width_index, self.stop_index]
        return int(gain >= TIE_TOLERANCE) - int(gain <= -TIE_TOLERANCE)

    @property
    def peak_index(self) -> int | None:
        """Return the index of the width at which test error peaks, at `step_index`."""
        return find_peak(self.train, self.test, self.step_index)

    @property
    def bump_index(self) -> int | None:
        """Return the width index of a rise and fall in test error, if `peak_index` is None."""
        return find_bump(self.test[:, self.step_index]) if self.peak_index is None else None

    @property
    def step_peak_index(self) -> int | None:
        """Return the index of the step at which test error peaks, at `width_index`."""
        return find_bump(self.test[self.width_index])

    @property
    def threshold_index(self) -> int | None:
        """Return the index of the narrowest network that interpolates at `step_index`."""
        indices = np.flatnonzero(self.train[:, self.step_index] < INTERPOLATION_TOLERANCE)
        return int(indices[0]) if len(indices) else None


def compute_result(parameters: ParameterValues[NetworkSettings]) -> Result:
    run, splits = compute_training_history(parameters.settings), ("train", "validation", "test")
    train, validation, test = (run.compute_mean(f"{split}_error") for split in splits)
    width_index = WIDTHS.index(parameters["width"])
    step_index = CHECKPOINT_STEPS.index(parameters["steps"])
    return Result(
        parameters,
        run,
        train,
        validation,
        test,
        run.compute_mean("memorised"),
        width_index,
        step_index,
    )
