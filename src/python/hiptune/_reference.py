"""Runs the user's reference for a search, on copies of the buffers that stay on the device."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _native
from ._call import Call
from ._description import digest

ReferenceFunction = Callable[..., Any]


def identity_of(function: ReferenceFunction | None) -> int:
    """Stands for the function's code, so that a search is not resumed under another reference."""
    code = getattr(function, "__code__", None)
    if code is None:
        return digest(type(function).__qualname__)
    constants = [value for value in code.co_consts if isinstance(value, int | float | str)]
    return digest(code.co_code, code.co_names, constants)


class Reference:
    def __init__(
        self,
        function: ReferenceFunction,
        call: Call,
        results: Sequence[str],
        device: _native.Device,
        reader: _native.Dispatcher,
    ) -> None:
        self.memory = {name: device.allocate(array.nbytes) for name, array in call.arrays.items()}
        #: This is what the function raised last, for a search that fails to name as its cause.
        self.error: Exception | None = None
        self._function = function
        self._call = call
        self._results = [name for name in results if name in call.arrays]
        self._device = device
        self._reader = reader
        self._copies = {name: call.arrays[name].alike_in(own) for name, own in self.memory.items()}

    def __call__(self) -> str:
        """Returns why the function failed, as it may on data that it was never meant for."""
        try:
            self._run()
        except Exception as error:
            self.error = error
            return f"{type(error).__name__}: {error}"
        return ""

    def outputs_read(self, outputs: Sequence[str]) -> list[str]:
        """Returns the outputs whose earlier content matters, as y's does in y + a * x."""
        return [
            name
            for name in outputs
            if name in self._copies
            and not bool((self._result_from(name, 0) == self._result_from(name, 0x3C)).all())
        ]

    def _stream(self) -> int:
        return self._reader.current_stream(self._call.first_array.value)

    def _result_from(self, output: str, byte: int) -> Any:
        """Returns the bytes of an output that starts with this byte all over."""
        for name, memory in self.memory.items():
            memory.copy_from(self._call.arrays[name].address, self._stream())
        content = self._call.arrays[output].bytes_in(self.memory[output])
        content[...] = byte
        self._run()
        return content + 0

    def _run(self) -> None:
        returned = self._function(**(self._call.values | self._copies))
        if returned is not None:
            self._store(returned)
        self._device.synchronize(self._stream())

    def _store(self, returned: Any) -> None:
        if not isinstance(returned, Mapping) and len(self._results) == 1:
            returned = {self._results[0]: returned}
        if not isinstance(returned, Mapping) or set(returned) != set(self._results):
            got = (
                list(returned) if isinstance(returned, Mapping) else f"a {type(returned).__name__}"
            )
            raise TypeError(f"the reference must return a dict of {self._results}, not {got}")
        # A result may be another output's own copy, so all are read before any is overwritten.
        staged = {name: self._shaped(name, result) for name, result in returned.items()}
        if len(staged) > 1:
            staged = {name: copy_of(result) for name, result in staged.items()}
        for name, result in staged.items():
            self._copies[name][...] = result

    def _shaped(self, name: str, result: Any) -> Any:
        array = self._call.arrays[name]
        shape = tuple(getattr(result, "shape", ()))
        if math.prod(shape) != array.size:
            raise ValueError(f"the reference gives {name} the shape {shape}, not {array.shape}")
        result = result.detach() if hasattr(result, "detach") else result
        return result.reshape(array.shape) if shape else result


def copy_of(result: Any) -> Any:
    return result.clone() if hasattr(result, "clone") else copy.copy(result)
