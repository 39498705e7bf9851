"""An argument that is an array, and arrays of its kind on memory of ours."""

import math
import sys
from dataclasses import dataclass
from typing import Any

from . import _native
from ._exporters import library_of

#: hiptune's name for each pair of DLPack's code and bits. A bool is a byte.
TYPE_NAMES = {(code, bits): name for name, code, bits, *_ in _native.element_types}
TYPE_NAMES[6, 8] = "bool"
TYPE_BYTES = {name: bits // 8 for (_, bits), name in TYPE_NAMES.items()}
#: These libraries assume that an array never changes, though their exports do not say so.
IMMUTABLE_LIBRARIES = ("jax", "jaxlib", "tensorflow")


@dataclass(frozen=True)
class Array:
    value: Any
    address: int
    type: str
    shape: tuple[int, ...]
    #: In elements. None for an array that is contiguous in C order.
    strides: tuple[int, ...] | None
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

    def alike_in(self, memory: _native.Memory) -> Any:
        """Returns the memory as an array of this one's library, type, shape and strides."""
        library = library_of(self.value)
        if self.size == 0:
            return self.value
        if library == "numpy":
            flat = sys.modules[library].asarray(memoryview(memory.as_bytes()))
        else:
            flat = self._namespace().from_dlpack(memory.as_bytes())
        flat = flat.view(self.value.dtype)
        if self.strides is None:
            return flat.reshape(self.shape)
        if library == "torch":
            return flat.as_strided(self.shape, self.strides)
        if library not in ("numpy", "cupy"):
            raise TypeError(f"a reference cannot get a strided view of {type(self.value)}")
        first = sum(
            max(-step, 0) * (n - 1) for step, n in zip(self.strides, self.shape, strict=True)
        )
        steps = [step * TYPE_BYTES[self.type] for step in self.strides]
        return sys.modules[library].lib.stride_tricks.as_strided(flat[first:], self.shape, steps)

    def _namespace(self) -> Any:
        library = sys.modules.get(library_of(self.value))
        if hasattr(library, "from_dlpack"):
            return library
        if hasattr(self.value, "__array_namespace__"):
            return self.value.__array_namespace__()
        raise TypeError(f"a reference needs from_dlpack(), which {type(self.value)} has not")


def read_array(value: Any, subject: str) -> Array | None:
    """Returns None for a value that is no array. Messages start with `subject`."""
    try:
        facts = None if value is None else _native.describe_array(value)
    except (BufferError, TypeError, RuntimeError) as refusal:
        raise TypeError(f"{subject} cannot be read through DLPack: {refusal}") from refusal
    if facts is None:
        return None
    address, (code, bits, lanes), shape, strides, backend, device, is_read_only = facts
    library = library_of(value)
    if lanes != 1 or (code, bits) not in TYPE_NAMES:
        raise TypeError(f"{subject} holds {value.dtype}, which hiptune does not know")
    if backend is None:
        raise ValueError(f"{subject} is on a device that is no AMD or NVIDIA GPU, and not the host")
    if library == "torch" and (value.is_conj() or value.is_neg()):
        kind, method = ("conjugated", "conj") if value.is_conj() else ("negated", "neg")
        raise ValueError(
            f"{subject} is a {kind} view, whose memory holds other values; "
            f"pass its resolve_{method}()"
        )
    return Array(
        value,
        address,
        TYPE_NAMES[code, bits],
        tuple(shape),
        None if strides is None else tuple(strides),
        backend,
        device,
        is_read_only or library in IMMUTABLE_LIBRARIES,
    )
