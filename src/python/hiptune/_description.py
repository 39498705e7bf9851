"""Turns what a Kernel was given, and the types of one call, into a problem."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from . import _native
from ._arrays import Array
from ._call import Call
from ._signature import Parameter, Signature, parameters_from

Formula = str | int


def spelling_of(element_type: str, vendor: str) -> str:
    """Returns what this vendor's kernels call the type."""
    listed = {name: spellings for name, *_, spellings in _native.element_types}
    names = listed.get(element_type, element_type).split(",")
    return next((name for name in names if name.startswith(f"__{vendor}_")), names[0])


def is_collection(value: Any) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str)


def formulas(option: str, given: Formula | Iterable[Formula]) -> list[Formula]:
    found = list(given) if is_collection(given) else [given]
    for one in found:
        if not isinstance(one, str) and not hasattr(one, "__index__"):
            raise TypeError(
                f'{option} takes numbers or expressions such as "ceil_div(n, BLOCK)", '
                f"but got a {type(one).__name__}"
            )
    return [one if isinstance(one, str) else int(one) for one in found]


def as_json(value: Any) -> str:
    """NumPy's scalars become Python's."""
    return json.dumps(value, default=lambda scalar: scalar.item())


def buffer_entry(array: Array, is_written: bool, limits: Sequence[float] | None) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "type": array.type.replace("bool", "uint8"),
        "count": 1,
        "role": "inout" if is_written else "input",
    }
    if limits := limits or ((0, 1) if array.type == "bool" else None):
        entry["fill"] = {"range": list(limits)}
    return entry


def tolerance_of(name: str, tolerances: Mapping[str, Any]) -> dict[str, float]:
    """An array's own tolerance replaces the one for all."""
    if isinstance(own := tolerances.get(name), Mapping):
        return dict(own)
    return {key: one for key, one in tolerances.items() if not isinstance(one, Mapping)}


@dataclass(frozen=True)
class Description:
    """All that holds for every call of a kernel."""

    #: The source's file, or its text.
    source: Path | str
    kernel: str
    parameters: dict[str, Any]
    constraints: list[Formula]
    launch: dict[str, Any]
    build: dict[str, Any]
    argument_names: tuple[str, ...] | None
    outputs: tuple[str, ...]
    inouts: tuple[str, ...]
    workspaces: tuple[str, ...]
    ranges: Mapping[str, Sequence[float]]
    tolerance: Mapping[str, Any]

    @property
    def name(self) -> str:
        return re.split(r"[<(]", self.kernel)[0].replace("::", ".").strip()

    @property
    def results(self) -> tuple[str, ...]:
        return self.outputs + self.inouts

    @property
    def written(self) -> tuple[str, ...]:
        return self.results + self.workspaces

    def signature(self) -> Signature:
        if self.argument_names is not None:
            return Signature(self.kernel, [Parameter(name) for name in self.argument_names])
        declared = self._bare_problem().kernel_parameters()
        if declared is None:
            raise _native.InputError(
                f"{self.kernel}: the source has not exactly one plain definition "
                "of this kernel, so list its parameters' names in `arguments`"
            )
        return Signature(self.kernel, parameters_from(declared))

    def check_names(self, signature: Signature) -> None:
        """Passes over the members of a struct that only a call will show."""
        by_name = dict(zip(signature.names, signature.leaves, strict=True))
        by_output = [name for name, one in self.tolerance.items() if isinstance(one, Mapping)]
        for option, names in (
            ("outputs", self.outputs),
            ("inouts", self.inouts),
            ("workspaces", self.workspaces),
            ("ranges", self.ranges),
            ("tolerance", by_output),
        ):
            for name in names:
                subject = f"{signature.title}: {option} has"
                struct = by_name.get(name.rpartition(".")[0])
                if struct and not struct.type and not struct.is_pointer:
                    continue
                if name not in by_name:
                    raise _native.InputError(f"{subject} {name!r}, which is no argument")
                if option == "tolerance" and name not in self.results:
                    raise _native.InputError(f"{subject} {name}, which is no output")
                if option != "ranges" and by_name[name].points_to_const:
                    raise _native.InputError(f"{subject} {name}, which points to const")
        if not self.results:
            raise _native.InputError(
                f"{signature.title}: name the arrays that it writes in `outputs`"
            )

    def problem_for(self, signature: Signature, call: Call) -> _native.Problem:
        """The problem serves all calls of this kind. Its sizes are their integers and shapes."""
        arguments = [{"name": name} | self._argument(name, call) for name in call.values]
        for parameter in signature.parameters:
            fields = [
                {"member": leaf.name.partition(".")[2], "argument": leaf.name}
                for leaf in parameter.leaves()
            ]
            if parameter.members:
                arguments.append({"name": parameter.name, "type": "struct", "fields": fields})
        launch = {"kernel": self._instantiated(signature, call)} | self.launch
        if signature.has_structs:
            launch["arguments"] = [parameter.name for parameter in signature.parameters]
        problem = self._problem(
            sizes={name: 1 for name, scalar in call.scalars.items() if scalar.is_integer},
            arguments=arguments,
            launch=launch,
        )
        for name, array in call.arrays.items():
            may_be_output = name in self.outputs and name not in self.inouts
            problem.set_array(name, len(array.shape), array.strides is not None, may_be_output)
        return problem

    def _argument(self, name: str, call: Call) -> dict[str, Any]:
        if name in call.arrays:
            return self._buffer(name, call.arrays[name])
        return call.scalar_entry(name)

    def _buffer(self, name: str, array: Array) -> dict[str, Any]:
        entry = buffer_entry(array, name in self.written, self.ranges.get(name))
        if name in self.workspaces:
            entry["compare"] = False
        elif name in self.results and (tolerance := tolerance_of(name, self.tolerance)):
            entry["tolerance"] = tolerance
        return entry

    def _instantiated(self, signature: Signature, call: Call) -> str:
        """Fills in the template's parameters that are tuned, or that are an argument's type."""
        vendor = "hip" if call.first_array.backend == "amd" else "nv"
        names = [] if self.argument_names else self._bare_problem().template_parameters()
        types: dict[str, str] = {}
        for leaf in sorted(signature.leaves, key=lambda leaf: not leaf.is_pointer):
            given = (call.arrays | call.scalars).get(leaf.name)
            if given and leaf.spelling in names:
                types.setdefault(leaf.spelling, spelling_of(given.type, vendor))
        if "<" in self.kernel or "(" in self.kernel:
            return re.sub(r"\w+", lambda word: types.get(word[0], word[0]), self.kernel)
        known = []
        for name in names:
            if name not in types and name not in self.parameters:
                break
            known.append(types.get(name, name))
        return f"{self.kernel}<{', '.join(known)}>" if known else self.kernel

    def _bare_problem(self) -> _native.Problem:
        return self._problem(
            arguments=[],
            launch={"kernel": self.kernel, "block": [1], "grid": [1]},
            constraints=[],
            parameters={name: [0] for name in self.parameters},
        )

    def _problem(self, **keys: Any) -> _native.Problem:
        whole = {
            "format": 1,
            "name": self.name,
            "parameters": self.parameters,
            "constraints": self.constraints,
        }
        problem = _native.Problem.parse(as_json(whole | self.build | keys), Path(self.name))
        if isinstance(self.source, Path):
            problem.set_source(self.source, None)
        else:
            problem.set_source(Path("kernel.hip"), self.source)
        return problem
