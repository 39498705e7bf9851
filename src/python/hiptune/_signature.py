"""What a kernel takes. A struct's members count as arguments of their own, such as p.x."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from . import _native
from ._exporters import is_array


@dataclass(frozen=True)
class Parameter:
    """Its type is None where only a compiler could tell."""

    name: str
    type: str | None = None
    is_pointer: bool = False
    points_to_const: bool = False
    spelling: str = ""
    members: tuple["Parameter", ...] = ()

    def leaves(self) -> Iterator["Parameter"]:
        if not self.members:
            yield self
        for member in self.members:
            yield from replace(member, name=f"{self.name}.{member.name}").leaves()


def parameters_from(declared: "Iterable[_native.Declared]") -> tuple[Parameter, ...]:
    return tuple(
        Parameter(name, kind, is_pointer, is_const, spelling, parameters_from(members))
        for name, kind, is_pointer, is_const, spelling, members in declared
    )


def with_members_of(parameter: Parameter, value: Any) -> Parameter:
    """A struct that the source does not define plainly has the dict's members, in their order."""
    if parameter.type or parameter.is_pointer or not isinstance(value, Mapping):
        return parameter
    members = parameter.members or [
        Parameter(name, is_pointer=is_array(one)) for name, one in value.items()
    ]
    return replace(parameter, members=tuple(with_members_of(m, value.get(m.name)) for m in members))


class Signature:
    def __init__(self, kernel: str, parameters: Sequence[Parameter]) -> None:
        self.kernel = kernel
        self.parameters = tuple(parameters)
        self.leaves = tuple(leaf for parameter in parameters for leaf in parameter.leaves())
        self.names = tuple(leaf.name for leaf in self.leaves)
        self.has_structs = any(parameter.members for parameter in parameters)
        self.title = f"{kernel}({', '.join(parameter.name for parameter in parameters)})"

    def in_order(self, arguments: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[Any, ...]:
        rest = [parameter.name for parameter in self.parameters[len(arguments) :]]
        if named and sorted(rest) != sorted(named):
            raise TypeError(f"{self.title} needs {rest} by name here, but got {list(named)}")
        return arguments + tuple(named[name] for name in rest if named)

    def require_count(self, arguments: Sequence[Any]) -> None:
        if len(arguments) != len(self.parameters):
            raise TypeError(
                f"{self.title} takes {len(self.parameters)} arguments, but got {len(arguments)}"
            )

    def completed_by(self, arguments: Sequence[Any]) -> "Signature":
        self.require_count(arguments)
        parameters = tuple(map(with_members_of, self.parameters, arguments))
        return self if parameters == self.parameters else Signature(self.kernel, parameters)

    def flatten(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        """Returns a value for each leaf. As in C, a member that is left out is zero."""
        self.require_count(arguments)
        values: list[Any] = []
        for parameter, value in zip(self.parameters, arguments, strict=True):
            self._add(parameter, parameter.name, value, values)
        return tuple(values)

    def _add(self, parameter: Parameter, path: str, value: Any, values: list[Any]) -> None:
        if not parameter.members:
            values.append(value)
            return
        if not isinstance(value, Mapping):
            raise TypeError(
                f"{self.title}: {path} is a struct, so a dict, but got a {type(value).__name__}"
            )
        found = 0
        for member in parameter.members:
            found += member.name in value
            zero: Any = {} if member.members else None if member.is_pointer else 0
            self._add(member, f"{path}.{member.name}", value.get(member.name, zero), values)
        if found < len(value):
            names = [member.name for member in parameter.members]
            unknown = next(name for name in value if name not in names)
            raise TypeError(
                f"{self.title}: {path} has no member {unknown!r}, only {', '.join(names)}"
            )


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the leaves' values as the user's functions get them, with a dict for each struct."""
    whole: dict[str, Any] = {}
    for name, value in values.items():
        *path, last = name.split(".")
        struct = whole
        for part in path:
            struct = struct.setdefault(part, {})
        struct[last] = value
    return whole
