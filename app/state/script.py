"""A lesson's reference script: the page shows an excerpt, and offers all of it for download."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .lesson import ParameterValues


@dataclass(frozen=True)
class ReferenceScript:
    """The definition of a lesson's standalone Python script.

    Parameters
    ----------
    compute_rows : callable
        Takes a namespace of the settings, and returns the rows of the CSV export.
    excerpt_functions : tuple of callable
        The functions whose source the page shows, 8 to 25 lines in total.
    make_extra_settings : callable
        Takes the `ParameterValues`, and returns additional settings for the script. The value of
        the key `credit` is written at the top of the file.
    """

    compute_rows: Callable[[SimpleNamespace], object]
    excerpt_functions: tuple[Callable[..., object], ...]
    make_extra_settings: Callable[[ParameterValues], Mapping[str, object]] = lambda _: {}

    @property
    def excerpt_source(self) -> str:
        return "\n\n".join(map(inspect.getsource, self.excerpt_functions))
