"""A built-in tuner or a problem file, as a Kernel uses it."""

import functools
from dataclasses import dataclass
from typing import Any

from . import _native
from ._call import Call
from ._signature import Parameter, Signature, parameters_from


@dataclass(frozen=True)
class Loaded:
    name_or_path: str
    #: These keywords of the launcher decide what a call passes.
    options: dict[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return Loaded, (self.name_or_path, self.options)

    @functools.cached_property
    def problem(self) -> _native.Problem:
        return _native.Problem.load(self.name_or_path, {})

    @functools.cached_property
    def _parameters(self) -> dict[Any, tuple[Parameter, ...]]:
        """Gives the parameters in each precision that a call may choose."""
        given = self.options.get("precision")
        return {
            precision: parameters_from(
                self.problem.launcher_parameters(self.options | {"precision": precision})
            )
            for precision in ([given] if given else [None, *self.problem.precisions()])
        }

    @property
    def written(self) -> tuple[str, ...]:
        usual = next(iter(self._parameters.values()))
        return tuple(one.name for one in usual if one.is_pointer and not one.points_to_const)

    results = written

    def signature(self) -> Signature:
        """An array's type is left open, since it chooses the precision."""
        usual = next(iter(self._parameters.values()))
        return Signature(
            self.problem.name(),
            [
                Parameter(one.name, None, True, one.points_to_const)
                if one.is_pointer
                else Parameter(one.name, one.type if "int" in str(one.type) else None)
                for one in usual
            ],
        )

    def precision_for(self, signature: Signature, call: Call) -> Any:
        for leaf in signature.leaves:
            array = call.arrays.get(leaf.name)
            if leaf.is_pointer != bool(array) or call.values[leaf.name] is None:
                wanted = "an array" if leaf.is_pointer else "a number"
                raise TypeError(f"{signature.title}: {leaf.name} takes {wanted}")
            if array and array.strides is not None:
                raise ValueError(
                    f"{signature.title}: {leaf.name} is not contiguous in C order; "
                    "pass a contiguous copy"
                )
        held = [array.type for array in call.arrays.values()]
        taken = {
            precision: [str(one.type) for one in parameters if one.is_pointer]
            for precision, parameters in self._parameters.items()
        }
        for precision, types in taken.items():
            if types == held:
                return precision
        known = dict.fromkeys(f"({', '.join(types)})" for types in taken.values())
        raise TypeError(
            f"{signature.title}: {', '.join(call.arrays)} hold ({', '.join(held)}), "
            f"but it takes {' or '.join(known)}"
        )
