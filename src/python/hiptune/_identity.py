"""Condenses a function, with the values that it closes over, into a text that any process gets."""

import dis
import functools
import hashlib
import itertools
import sysconfig
import types
from collections.abc import Iterator, Mapping
from typing import Any

from ._exporters import is_array, library_of

#: What a function only collects in, such as a list of its calls, is no part of its meaning.
COLLECTING_METHODS = ("append", "extend", "add", "put", "set")
LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
#: Of a larger array or collection, this many elements count.
MOST_ELEMENTS = 1 << 16
DEEPEST = 8


def identity_of(*values: Any) -> str:
    digest = hashlib.sha256()
    for part in Walk().parts_of(values, 0):
        digest.update(f"{part}\0".encode(errors="backslashreplace"))
    return digest.hexdigest()[:32]


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def values_read_by(function: types.FunctionType) -> dict[str, Any]:
    read, changed = set(), set()
    for code in codes_in(function.__code__):
        for one, following in itertools.pairwise(dis.get_instructions(code)):
            if one.opname in ("STORE_GLOBAL", "STORE_DEREF"):
                changed.add(one.argval)
            elif one.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                collects = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
                if not (collects and following.argval in COLLECTING_METHODS):
                    read.add(one.argval)
    known = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        known[name] = None if cell == types.CellType() else cell.cell_contents
    return {name: known[name] for name in sorted(read - changed) if name in known}


def sample_of(array: Any) -> Any:
    flat = (array.detach() if library_of(array) == "torch" else array).reshape(-1)
    return flat[:: len(flat) // MOST_ELEMENTS + 1].tolist()


class Walk:
    def __init__(self) -> None:
        self._seen: dict[int, Any] = {}

    def parts_of(self, value: Any, depth: int) -> Iterator[Any]:
        yield type(value).__qualname__
        if value is None or isinstance(value, int | float | complex | str | bytes | range | slice):
            yield repr(value)
        elif depth < DEEPEST and id(value) not in self._seen:
            self._seen[id(value)] = value
            for inner in self._contents_of(value):
                yield from self.parts_of(inner, depth + (not isinstance(value, tuple)))

    def _contents_of(self, value: Any) -> list[Any]:
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_names, value.co_varnames, value.co_consts]
        if isinstance(value, types.FunctionType):
            if value.__code__.co_filename.startswith(LIBRARY_FOLDERS) and not value.__closure__:
                return [value.__code__, value.__defaults__, value.__kwdefaults__]
            return [value.__code__, value.__defaults__, value.__kwdefaults__, values_read_by(value)]
        if isinstance(value, types.MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, types.ModuleType | type | types.BuiltinFunctionType):
            return [value.__name__]
        if isinstance(value, Mapping):
            return list(itertools.islice(value.items(), MOST_ELEMENTS))
        if isinstance(value, set | frozenset):
            return sorted(map(identity_of, value))
        if isinstance(value, list | tuple):
            return list(value[:MOST_ELEMENTS])
        return self._contents_of_object(value)

    def _contents_of_object(self, value: Any) -> list[Any]:
        if hasattr(type(value), "_identity_for_hiptune"):
            return [value._identity_for_hiptune()]
        if is_array(value) and hasattr(value, "tolist"):
            return [str(value.dtype), tuple(value.shape), repr(sample_of(value))]
        if not hasattr(value, "__dict__"):
            # An address would differ from one process to the next.
            return [] if " at 0x" in repr(value) else [repr(value)]
        methods = [getattr(type(value), name, None) for name in ("__call__", "forward")]
        return [*methods, vars(value)]
