"""A script's arguments, with a copy of each array on the device."""

from typing import Any

import numpy

from .. import _native
from .._arrays import TYPE_BYTES, read_array

#: JSON has no infinity, but an expression of it can be read.
NON_FINITE = {"inf": "1e308 * 10", "-inf": "-1e308 * 10", "nan": "1e308 * 10 * 0"}


def on_host(array: Any) -> numpy.ndarray[Any, Any]:
    """Takes a NumPy, CuPy or PyTorch array, or a number."""
    if hasattr(array, "detach"):
        array = array.detach().cpu()
    return numpy.asarray(array.get() if hasattr(array, "get") else array)


def scalar_entry(argument: Any, subject: str) -> dict[str, Any]:
    if isinstance(argument, numpy.void):
        return {"type": "uint8", "value": list(argument.tobytes())}
    if not isinstance(argument, numpy.generic) or argument.dtype.name not in TYPE_BYTES:
        raise TypeError(f"{subject} is a {type(argument).__name__}, and no array or NumPy scalar")
    if argument.dtype == bool:
        return {"type": "uint8", "value": int(argument.item())}
    kind, value = argument.dtype.name, argument.item()
    if isinstance(value, complex):
        return {"type": kind, "value": [value.real, value.imag]}
    if isinstance(value, int) and value >= 1 << 63:
        # The engine's integers have a sign, and this one has the same bits.
        return {"type": "int64", "value": value - (1 << 64)}
    return {"type": kind, "value": NON_FINITE.get(repr(value), value)}


class Buffer:
    def __init__(self, value: Any, device: _native.Device, subject: str) -> None:
        self._device = device
        self._subject = subject
        self.original = value
        array = self._read(value)
        self.type = array.type.replace("bool", "uint8")
        self.count = array.size
        self.nbytes = array.nbytes
        self.memory = device.allocate(array.nbytes)
        self.write(value)

    def _read(self, value: Any) -> Any:
        if isinstance(value, numpy.ndarray):
            # As in Kernel Tuner, an array in Fortran's order keeps it.
            value = value.ravel(order="A")
            value = value.view(numpy.uint8) if value.dtype.names else value
        array = read_array(value, self._subject)
        if array and (array.size == 0 or array.strides is not None):
            raise ValueError(f"{self._subject} is empty, or not contiguous in C order")
        return array

    def write(self, value: Any) -> None:
        array = self._read(value)
        if array is None or array.nbytes != self.nbytes:
            raise ValueError(f"{self._subject} must be an array of {self.nbytes} bytes")
        if array.backend == "cpu":
            self.memory.upload(array.address)
        else:
            self.memory.copy_from(array.address, _native.current_stream(array.value))

    def read(self, memory: _native.Memory | None = None) -> Any:
        """Returns the memory's content as a NumPy array that is like the argument."""
        like = self.original
        if isinstance(like, numpy.ndarray):
            result = numpy.empty_like(like, order="A")
        else:
            result = numpy.empty(tuple(like.shape), on_host(like.reshape(-1)[:1]).dtype)
        (memory or self.memory).download(result.ctypes.data)
        return result

    def read_like(self, argument: Any) -> Any:
        """Updates and returns an argument that is on the device. For any other, it is read()."""
        array = self._read(argument)
        if array.backend == "cpu":
            return self.read()
        argument[...] = array.alike_in(self.memory)
        return argument

    def expected_data(self, answer: Any) -> _native.Data:
        like = self.original if isinstance(self.original, numpy.ndarray) else on_host(self.original)
        expected = on_host(answer)
        if expected.size != like.size:
            raise TypeError(
                f"answer: {self._subject} has {like.size} elements, not {expected.size}"
            )
        if not numpy.can_cast(like.dtype, expected.dtype):
            raise TypeError(f"answer: {self._subject} holds {like.dtype}, not {expected.dtype}")
        order: Any = "F" if like.flags.fnc else "C"
        return _native.Data(expected.astype(like.dtype, copy=False).ravel(order).view(numpy.uint8))
