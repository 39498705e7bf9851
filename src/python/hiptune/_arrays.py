"""What differs between array libraries. None of them is imported unless its array is passed."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _native

#: DLPack has these codes for the types that NumPy knows only through ml_dtypes.
NARROW_FLOAT_CODES = {
    "bfloat16": 4,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
}
#: This gives hiptune's name for each pair of DLPack's code and bits. A bool is a byte.
TYPE_NAMES = (
    {(0, bits): f"int{bits}" for bits in (8, 16, 32, 64)}
    | {(1, bits): f"uint{bits}" for bits in (8, 16, 32, 64)}
    | {(2, bits): f"float{bits}" for bits in (16, 32, 64)}
    | {(4, 16): "bfloat16", (5, 64): "complex64", (5, 128): "complex128", (6, 8): "bool"}
    | {(10, 8): "float8_e4m3", (11, 8): "float8_e4m3fnuz"}
    | {(12, 8): "float8_e5m2", (13, 8): "float8_e5m2fnuz"}
)
TYPE_BYTES = {name: bits // 8 for (_, bits), name in TYPE_NAMES.items()}


def library_of(array: Any) -> str:
    """Names the library of the array's base class, since a subclass may lie in any module."""
    names = [kind.__module__.partition(".")[0] for kind in type(array).__mro__]
    return next((name for name in names if name in ("torch", "cupy", "numpy")), names[0])


def is_array(value: Any) -> bool:
    """NumPy's scalars are numbers, though they have __dlpack__ from NumPy 2.6 on."""
    numpy = sys.modules.get("numpy")
    return hasattr(type(value), "__dlpack__") and not (numpy and isinstance(value, numpy.generic))


def exporter_of(
    example: Any,
) -> tuple[Any, tuple[str, ...], tuple[Any, ...], Callable[[int], Any] | None, str]:
    """Returns a type's __dlpack__, the keywords and values for it, and how to find its stream.

    The last two are a function of the device's number, and the attribute that holds the handle.
    A library whose current stream is known need not wait for any other, which -1 tells it. Any
    other library orders its work before the default stream, on which the kernel then runs.
    """
    method = type(example).__dlpack__ if is_array(example) else None
    library = library_of(example)
    if method and library == "torch":
        cuda = sys.modules["torch"].cuda

        def export(tensor: Any) -> Any:
            return tensor.detach().__dlpack__(stream=-1 if tensor.is_cuda else None)

        return export, (), (), cuda.current_stream, "cuda_stream"
    if method and library == "cupy":
        current = sys.modules["cupy"].cuda.get_current_stream
        return method, ("stream",), (-1,), current, "ptr"
    if method and library == "numpy" and int(sys.modules["numpy"].__version__[0]) > 1:
        # Without a version, NumPy refuses an array that is read-only.
        return method, ("max_version",), ((1, 0),), None, ""
    return method, (), (), None, ""


def export_as_bits(array: Any, refusal: BaseException) -> tuple[Any, int]:
    """Exports a type that its library's DLPack refuses, and returns the type's true code too."""
    code = NARROW_FLOAT_CODES.get(str(getattr(array, "dtype", "")))
    if code is None:
        raise refusal
    bits = array.view(f"u{array.dtype.itemsize}")
    method, keywords, values, *_ = exporter_of(bits)
    return method(bits, **dict(zip(keywords, values, strict=True))), code


@dataclass(frozen=True)
class Array:
    """An argument that is an array."""

    value: Any
    address: int
    type: str
    shape: tuple[int, ...]
    backend: str
    device: int
    is_read_only: bool

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * TYPE_BYTES[self.type]

    @property
    def place(self) -> str:
        return "the host" if self.backend == "cpu" else f"{self.backend} device {self.device}"

    def bytes_in(self, memory: _native.Memory) -> Any:
        """Returns the memory as a flat array of bytes, of this one's library."""
        library = library_of(self.value)
        if library == "numpy":
            return sys.modules[library].asarray(memoryview(memory.as_bytes()))
        return self._namespace().from_dlpack(memory.as_bytes())

    def alike_in(self, memory: _native.Memory) -> Any:
        """Returns the memory as an array of this one's library, type and shape."""
        return self.bytes_in(memory).view(self.value.dtype).reshape(self.shape)

    def _namespace(self) -> Any:
        library = sys.modules.get(library_of(self.value))
        if hasattr(library, "from_dlpack"):
            return library
        if hasattr(self.value, "__array_namespace__"):
            return self.value.__array_namespace__()
        raise TypeError(f"a reference needs from_dlpack(), which {type(self.value)} has not")


def read_array(reader: _native.Dispatcher, value: Any, subject: str) -> Array | None:
    """Returns None for a value that is no array. Messages start with `subject`."""
    try:
        facts = None if value is None else reader.describe(value)
    except (BufferError, TypeError, RuntimeError) as refusal:
        raise TypeError(f"{subject} cannot be read through DLPack: {refusal}") from refusal
    if facts is None:
        return None
    address, (code, bits, lanes), shape, backend, device, is_contiguous, is_read_only = facts
    if lanes != 1 or (code, bits) not in TYPE_NAMES:
        raise TypeError(f"{subject} holds {value.dtype}, which hiptune does not know")
    if backend is None:
        raise ValueError(f"{subject} is on a device that is no AMD or NVIDIA GPU, and not the host")
    if 0 in shape:
        raise ValueError(f"{subject} is empty")
    if not is_contiguous:
        raise ValueError(f"{subject} is not contiguous in C order; pass a contiguous copy")
    return Array(
        value, address, TYPE_NAMES[code, bits], tuple(shape), backend, device, is_read_only
    )
