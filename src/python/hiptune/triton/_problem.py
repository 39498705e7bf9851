"""Makes a problem and a launcher for the calls of one kind."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import _native
from .._description import as_json, buffer_entry, tolerance_of
from .._identity import identity_of
from .._launchers import open_device
from .._progress import Progress
from .._reference import Reference, ReferenceFunction, store_results
from ._call import TritonCall, is_size
from ._compiler import TritonCompiler, present_call
from ._space import value_of


@dataclass(frozen=True)
class Settings:
    """What the decorator takes beyond the arguments of Triton's."""

    reference: ReferenceFunction | None
    workspaces: tuple[str, ...]
    ranges: Mapping[str, Sequence[float]]
    tolerance: Mapping[str, Any]
    database: str | None
    options: Mapping[str, Any]

    @cached_property
    def reference_identity(self) -> str:
        return identity_of(self.reference)

    def check_names(self, kernel: str, names: Collection[str]) -> None:
        by_array = [name for name, one in self.tolerance.items() if isinstance(one, Mapping)]
        listed = {"workspaces": self.workspaces, "ranges": self.ranges, "tolerance": by_array}
        for option, given in listed.items():
            if unknown := [name for name in given if name not in names]:
                cause = f"{option} has {unknown[0]!r}, which is no argument"
                raise _native.InputError(f"{kernel}: {cause}")

    def run_reference(self, /, **variables: Any) -> None:
        """The function may write to the arrays, or return the results by their names."""
        assert self.reference is not None
        call = present_call.get()
        constants = {name: one for name, one in call.constants.items() if name in call.kernel.names}
        returned = self.reference(**variables, **constants)
        if returned is None:
            return
        if not isinstance(returned, Mapping) or not returned.keys() <= call.read.arrays.keys():
            raise TypeError(
                f"{call.kernel.name}: the reference must return a dict of results by the names "
                f"of their arrays, which are {', '.join(call.read.arrays)}"
            )
        store_results(returned, variables)


class ProblemKind:
    """Calls whose problems have one identity share a launcher."""

    def __init__(self, call: TritonCall, key: Sequence[str]) -> None:
        self._call = call
        self.sizes = call.sizes()
        given = {name: call.named[name] for name in key if name in call.named}
        self._key = [name for name, value in given.items() if is_size(value)]
        others = [(name, value_of(one)) for name, one in given.items() if name not in self._key]
        self._variant = identity_of(others, call.space.identity)
        self.identity = (call.read.kind(), call.signature.names, *self.sizes, self._variant)

    def make_launcher(self, settings: Settings, progress: Progress) -> _native.Launcher:
        call = self._call
        device = open_device(call.read.first_array.backend, call.read.first_array.device)
        problem = self._problem(settings)
        passed = [name for name, value in call.read.values.items() if value is not None]
        options = {
            **settings.options,
            "when_untuned": "tune_now",
            "key": self._key,
            "signature": [*passed, *self.sizes],
            "configurations": call.space.indices(),
            "alignment": 1,
            "database": settings.database,
            "listener": progress,
        }
        options.pop("progress", None)
        if settings.reference:
            options["reference"] = Reference(settings.run_reference, call.signature, (), device)
            problem.set_reference_identity(settings.reference_identity)
        return _native.Launcher(problem, device, options)

    def _problem(self, settings: Settings) -> _native.Problem:
        call, name = self._call, self._call.kernel.name
        integers = [name for name, scalar in call.read.scalars.items() if scalar.is_integer]
        whole = {
            "format": 1,
            "name": name,
            "sizes": dict.fromkeys([*integers, *self.sizes], 1),
            "choices": ["triton_specialization"],
            "parameters": call.space.parameters,
            "arguments": [
                {"name": one} | self._argument(one, settings) for one in call.read.values
            ],
            "launch": {"kernel": name, "block": [1], "grid": [1]},
        }
        problem = _native.Problem.parse(as_json(whole), Path(name))
        problem.set_source(Path(f"{name}.py"), call.kernel.source())
        for buffer, array in call.read.arrays.items():
            problem.set_array(buffer, len(array.shape), array.strides is not None, True)
        _native.set_compiler(problem, TritonCompiler(self._variant), call.space.first())
        return problem

    def _argument(self, name: str, settings: Settings) -> dict[str, Any]:
        array = self._call.read.arrays.get(name)
        if array is None:
            return self._call.read.scalar_entry(name)
        # Integers may be indices, and a range keeps a check from varying them.
        limits = (0, 1) if "int" in array.type else settings.ranges.get(name)
        entry = buffer_entry(array, True, limits)
        if name in settings.workspaces:
            entry["compare"] = False
        elif tolerance := tolerance_of(name, settings.tolerance):
            entry["tolerance"] = tolerance
        return entry
