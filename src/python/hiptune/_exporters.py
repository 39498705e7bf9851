"""How each library's arrays are exported. None is imported unless its array is passed."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _native

#: DLPack has these codes for the types that NumPy knows only through ml_dtypes.
NARROW_FLOAT_CODES = {
    name + ("fn" if kind == "finite_float" else ""): code
    for name, code, _, kind, _ in _native.element_types
    if name.startswith(("bfloat", "float8"))
}


def library_of(array: Any) -> str:
    """Names the library of the array's base class, since a subclass may lie in any module."""
    names = [kind.__module__.partition(".")[0] for kind in type(array).__mro__]
    return next((name for name in names if name in ("torch", "cupy", "numpy")), names[0])


def is_array(value: Any) -> bool:
    """NumPy's scalars are numbers, though they have __dlpack__ from NumPy 2.6 on."""
    numpy = sys.modules.get("numpy")
    return hasattr(type(value), "__dlpack__") and not (numpy and isinstance(value, numpy.generic))


def is_stand_in(value: Any) -> bool:
    """Tells a tracer's objects, and tensors that only wrap others, from those with memory."""
    if library_of(value) != "torch":
        return False
    torch = sys.modules["torch"]
    if isinstance(value, torch.Tensor):
        return type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool | torch.fx.Proxy)


@dataclass(frozen=True)
class Exporter:
    library: str
    #: Called with the array, and with the values by their keywords. None for no array.
    method: Callable[..., Any] | None = None
    keywords: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()
    #: Takes a device's number. Its result has the stream's handle in that attribute.
    stream_getter: Callable[[int], Any] | None = None
    stream_attribute: str = ""
    is_of_truths: bool = False


def export_tensor(tensor: Any) -> Any:
    return sys.modules["torch"].utils.dlpack.to_dlpack(tensor.detach())


def export_in_place(array: Any) -> Any:
    try:
        return array.__dlpack__(max_version=(1, 0), copy=False)
    except TypeError:
        # Exporters from before DLPack 1 know neither keyword.
        return array.__dlpack__()


def exporter_of(example: Any) -> Exporter:
    """A library whose current stream is known need not wait for any other, which -1 tells it.

    Any other library orders its work before the default stream, on which the kernel then runs.
    """
    library = library_of(example)
    if not is_array(example) or is_stand_in(example):
        return Exporter(library, is_of_truths=type(example).__name__ in ("bool", "bool_"))
    method = type(example).__dlpack__
    if library == "torch":
        current = sys.modules["torch"].cuda.current_stream
        return Exporter(library, export_tensor, (), (), current, "cuda_stream")
    if library == "cupy":
        current = sys.modules["cupy"].cuda.get_current_stream
        return Exporter(library, method, ("stream",), (-1,), current, "ptr")
    if library == "numpy" and int(sys.modules["numpy"].__version__[0]) > 1:
        # Without a version, NumPy refuses an array that is read-only.
        return Exporter(library, method, ("max_version",), ((1, 0),))
    return Exporter(library, export_in_place)


def export_as_bits(array: Any, refusal: BaseException) -> tuple[Any, int]:
    """Exports a type that its library's DLPack refuses, and returns the type's true code too."""
    code = NARROW_FLOAT_CODES.get(str(getattr(array, "dtype", "")))
    if code is None:
        raise refusal
    bits = array.view(f"u{array.dtype.itemsize}")
    exporter = exporter_of(bits)
    assert exporter.method is not None
    return exporter.method(bits, **dict(zip(exporter.keywords, exporter.values, strict=True))), code


def handle_of_stream(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        return int((protocol() if callable(protocol) else protocol)[1])
    for attribute in ("cuda_stream", "ptr"):
        if hasattr(stream, attribute):
            return int(getattr(stream, attribute))
    if hasattr(stream, "__index__"):
        return int(stream)
    raise TypeError(f"stream is a {type(stream).__name__}, and no stream or handle of one")
