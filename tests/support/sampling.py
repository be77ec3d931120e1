"""Run a sample of a parametrised test in quick mode, and the rest with `--all`."""

import pytest


def mark_slow_except_every(stride, cases):
    """Return `cases` as pytest params, marked slow unless their index is a multiple of `stride`."""
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]),
            marks=pytest.mark.slow if index % stride else (),
        )
        for index, case in enumerate(cases)
    ]
