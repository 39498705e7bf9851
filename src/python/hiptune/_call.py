"""Checks one call's arguments against the kernel's signature."""

import numbers
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ._arrays import TYPE_BYTES, Array, read_array
from ._signature import Parameter, Signature


@dataclass(frozen=True)
class Scalar:
    type: str
    value: Any

    @property
    def is_integer(self) -> bool:
        return "int" in self.type


def can_point_to(declared: str | None, held: str) -> bool:
    """Narrow integers often stand for the bits of other types, and bytes for anything."""
    if declared is None or declared in ("int8", "uint8"):
        return True
    if declared == held:
        return True
    if "int" in declared:
        return TYPE_BYTES[declared] == TYPE_BYTES[held] and (TYPE_BYTES[held] == 2 or "int" in held)
    return held == f"complex{16 * TYPE_BYTES[declared]}"


def read_scalar(parameter: Parameter, value: Any, subject: str) -> Scalar:
    if not isinstance(value, numbers.Number) and not hasattr(value, "dtype"):
        raise TypeError(f"{subject} is a {type(value).__name__}, and no number or array")
    is_whole = isinstance(value, numbers.Integral) or str(getattr(value, "dtype", "")) == "bool"
    usual = "int32" if is_whole else "complex64" if isinstance(value, complex) else "float32"
    kind = parameter.type or str(getattr(value, "dtype", usual))
    kind = kind.replace("bool", "uint8")
    if kind not in TYPE_BYTES:
        raise TypeError(f"{subject} is of the type {kind}, which hiptune does not know")
    if "int" in kind and not is_whole:
        raise TypeError(f"{subject} takes an integer, but got {value!r}")
    if "complex" in kind:
        return Scalar(kind, complex(value))
    if isinstance(value, complex):
        raise TypeError(f"{subject} takes a real number, but got {value!r}")
    if "int" not in kind:
        return Scalar(kind, float(value))
    least = 0 if kind.startswith("u") else -(1 << 8 * TYPE_BYTES[kind] - 1)
    if not least <= int(value) < least + (1 << 8 * TYPE_BYTES[kind]):
        raise ValueError(f"{subject} is {value}, which does not fit its type {kind}")
    return Scalar(kind, int(value))


class Call:
    """The arguments of one call, by their names. One that is in neither dict is a null pointer."""

    def __init__(
        self, signature: Signature, written: Collection[str], values: tuple[Any, ...]
    ) -> None:
        title = signature.title
        self.values = dict(zip(signature.names, values, strict=True))
        self.arrays: dict[str, Array] = {}
        self.scalars: dict[str, Scalar] = {}
        for parameter in signature.leaves:
            self._add(parameter, parameter.name in written, f"{title}: {parameter.name}")
        if not self.arrays:
            raise TypeError(f"{title} needs an array, which says what device it runs on")
        first_name, self.first_array = next(iter(self.arrays.items()))
        for name, array in self.arrays.items():
            if array.place != self.first_array.place:
                raise ValueError(
                    f"{title}: {name} is on {array.place}, "
                    f"but {first_name} is on {self.first_array.place}"
                )

    def kind(self) -> tuple[Any, ...]:
        """Calls of one kind share a launcher."""
        return (
            self.first_array.place,
            *((n, a.type, len(a.shape), a.strides is None) for n, a in self.arrays.items()),
            *((name, scalar.type) for name, scalar in self.scalars.items()),
        )

    def scalar_entry(self, name: str) -> dict[str, Any]:
        """Returns what a problem says of an argument that is no array."""
        if name not in self.scalars:
            return {"type": "null"}
        scalar = self.scalars[name]
        # Each call gives its own value.
        value = name if scalar.is_integer else [0, 0] if "complex" in scalar.type else 0
        return {"type": scalar.type, "value": value}

    def _add(self, parameter: Parameter, is_written: bool, subject: str) -> None:
        value = self.values[parameter.name]
        array = read_array(value, subject)
        may_be_pointer = parameter.is_pointer or parameter.type is None
        if array is None and value is None and may_be_pointer:
            return
        if array is None and hasattr(value, "__cuda_array_interface__"):
            raise TypeError(f"{subject} has no __dlpack__; wrap it, as with cupy.asarray()")
        if array is None and (parameter.is_pointer or is_written):
            raise TypeError(f"{subject} takes an array, but got a {type(value).__name__}")
        if array is None:
            self.scalars[parameter.name] = read_scalar(parameter, value, subject)
            return
        if not may_be_pointer:
            raise TypeError(f"{subject} takes a number, but got an array")
        if not can_point_to(parameter.type, array.type):
            raise TypeError(f"{subject} points to {parameter.type}, but the array has {array.type}")
        if is_written and array.is_read_only:
            raise ValueError(f"{subject} is written, but the array is read-only or immutable")
        self.arrays[parameter.name] = array
