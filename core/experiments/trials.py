"""Run a function once per trial seed, caching each trial separately."""

from collections.abc import Callable, Hashable
from copy import copy
from typing import Protocol

from ..arrays import ArrayDict
from ..fields import require_settings_type, validate_argument
from ..parameter_types import Range
from ..settings import DescentSettings
from ..work.scheduler import gather_results


class SeededSettings(Hashable, Protocol):
    """Hashable settings with a `seed`. A `trials` field is optional, and defaults to 1."""

    @property
    def seed(self) -> int: ...


def get_trial_seeds(settings: SeededSettings) -> range:
    return range(settings.seed, settings.seed + getattr(settings, "trials", 1))


def validate_width(settings: DescentSettings, width: int | None) -> int:
    """Validate and return `width`. None defaults to the interpolation threshold."""
    require_settings_type(settings, DescentSettings)
    effective_width = min(settings.n_train, settings.max_width) if width is None else width
    return validate_argument("width", effective_width, Range(1, settings.max_width))


def run_trials(
    trial_function: Callable[..., ArrayDict],
    settings: SeededSettings,
    *arguments: Hashable,
    seconds: float = 0.1,
) -> ArrayDict:
    """Call `trial_function(settings, *arguments)` for each seed, and stack the results.

    `seconds` is the estimated single-core cost of all the trials, and determines their priority.
    """
    key_settings = copy_settings(settings, seed=0, trials=1)
    return gather_results(
        _run_with_seed,
        [(trial_function, key_settings, seed, *arguments) for seed in get_trial_seeds(settings)],
        seconds,
    )


def run_linear_trials(
    trial_function: Callable[..., ArrayDict],
    settings: SeededSettings,
    *arguments: Hashable,
    seconds: float,
) -> ArrayDict:
    """Call `run_trials` for fits that are linear in the labels, so noise is not in the cache key.

    `trial_function` receives `noise=0`. It fits clean labels and unit noise, and the caller
    combines them for any noise level.
    """
    return run_trials(
        trial_function, copy_settings(settings, noise=0.0), *arguments, seconds=seconds
    )


def _run_with_seed(
    trial_function: Callable[..., ArrayDict],
    settings: SeededSettings,
    seed: int,
    *arguments: Hashable,
) -> ArrayDict:
    return trial_function(copy_settings(settings, seed=seed), *arguments)


def copy_settings[S](settings: S, **overrides: object) -> S:
    """Copy `settings` with the `overrides` that name its fields, without validation.

    Validation is skipped because a trial's seed may exceed the limit on `seed`.
    """
    settings_copy = copy(settings)
    vars(settings_copy).update(
        {name: overrides[name] for name in overrides.keys() & vars(settings)}
    )
    return settings_copy
