"""A kernel's launchers, of which each kind of call has one."""

import atexit
import functools
import os
import sys
import warnings
import weakref
from collections.abc import Mapping
from typing import Any

from . import _native
from ._call import Call
from ._description import Description
from ._identity import identity_of
from ._loaded import Loaded
from ._progress import Progress
from ._reference import Reference, ReferenceFunction
from ._signature import Signature

PACKAGE_FOLDER = os.path.dirname(__file__)
searching_in_background: "weakref.WeakSet[Launchers]" = weakref.WeakSet()


@functools.cache
def open_device(backend: str, index: int) -> _native.Device:
    return _native.Device(backend, index)


def warn(text: str) -> None:
    """Blames the first caller outside of the package and of Triton."""
    triton = getattr(sys.modules.get("triton"), "__path__", ())
    folders = (PACKAGE_FOLDER, *(folder + os.sep for folder in triton))
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(folders):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, stacklevel=level)


def free_cached_memory() -> None:
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


@atexit.register
def end_background_searches() -> None:
    for launchers in list(searching_in_background):
        launchers.dispatcher.clear()
        launchers.by_kind.clear()


class Launchers:
    """None is dropped while the kernel lives, since captured graphs refer to their code."""

    def __init__(
        self,
        described: Description | Loaded,
        reference: ReferenceFunction | None,
        options: Mapping[str, Any],
    ) -> None:
        self.dispatcher = _native.Dispatcher()
        self.by_kind: dict[Any, _native.Launcher] = {}
        self._described = described
        self._reference = reference
        self._options = dict(options)
        self.progress = Progress(self._options.pop("progress", None), keeps_all=False)
        if self._options["when_untuned"] == "tune_in_background":
            searching_in_background.add(self)

    @functools.cached_property
    def _reference_identity(self) -> str:
        return identity_of(self._reference)

    def for_call(self, signature: Signature, values: tuple[Any, ...]) -> _native.Launcher:
        """Checks the call, and has the dispatcher send all that are like it to the launcher."""
        written = self._described.written
        call = Call(signature, written, values)
        kind = call.kind()
        # Of two threads that get here at once, both take the first one's launcher.
        launcher = self.by_kind.get(kind) or self.by_kind.setdefault(
            kind, self._launcher_for(signature, call)
        )
        places = [i for i, name in enumerate(call.values) if name in written]
        self.dispatcher.add(values, launcher, places)
        return launcher

    def _launcher_for(self, signature: Signature, call: Call) -> _native.Launcher:
        device = open_device(call.first_array.backend, call.first_array.device)
        options = dict(self._options)
        if self not in searching_in_background:
            options["listener"] = self.progress
        if isinstance(self._described, Loaded):
            options["precision"] = self._described.precision_for(signature, call)
            return _native.Launcher(self._described.problem, device, options)
        problem = self._described.problem_for(signature, call)
        options["signature"] = [name for name, value in call.values.items() if value is not None]
        if self._reference:
            results = self._described.results
            options["reference"] = Reference(self._reference, signature, results, device)
            problem.set_reference_identity(self._reference_identity)
        return _native.Launcher(problem, device, options)
