"""Learns what a configuration's pre_hook does, so that a worker can do the same."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from .._arrays import Array
from ._insides import Unsupported

FACTS = ("shape", "dtype", "device", "ndim", "size", "stride", "numel", "dim", "element_size")


class WatchedArray:
    """Tells its shape and type, and notes whether it is set to zero."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self.is_zeroed = False

    def zero_(self) -> Self:
        if self._array.strides is not None:
            raise TypeError("the array has gaps")
        self.is_zeroed = True
        return self

    def fill_(self, value: float) -> Self:
        if value != 0:
            raise TypeError(f"it fills an array with {value}")
        return self.zero_()

    def __getattr__(self, name: str) -> Any:
        if name not in FACTS:
            raise TypeError(f"it uses an array's {name}")
        return getattr(self._array.value, name)


def zeroed_by(
    hook: Callable[[dict[str, Any]], Any] | None,
    named: Mapping[str, Any],
    arrays: Mapping[str, Array],
) -> list[str]:
    if hook is None:
        return []
    watched = {name: WatchedArray(array) for name, array in arrays.items()}
    try:
        hook({**named, **watched})
    except Exception as error:
        cause = f"a configuration's pre_hook does more than zero_(): {error}"
        raise Unsupported(cause) from error
    return [name for name, array in watched.items() if array.is_zeroed]
