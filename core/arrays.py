"""Array type aliases, and a compact `__repr__` for results that hold arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

FLOAT32 = np.float32
Array = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.integer[Any]]
ArrayDict = dict[str, NDArray[Any]]


def make_repr(*names: str) -> Callable[[object], str]:
    """Return a `__repr__` that shows the attributes `names`, with arrays as shape and range."""

    def format_repr(result: object) -> str:
        attributes = ", ".join(
            f"{name}={_summarise_value(getattr(result, name))}" for name in names
        )
        return f"{type(result).__name__}({attributes})"

    return format_repr


def _summarise_value(value: object) -> str:
    if isinstance(value, tuple) and len(value) > 2:
        value = np.array(value)
    if isinstance(value, np.ndarray):
        shape = "x".join(map(str, value.shape))
        if value.dtype == bool:
            return f"<{value.sum()} of {shape} true>"
        return f"<{shape} from {value.min():.4g} to {value.max():.4g}>"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)
