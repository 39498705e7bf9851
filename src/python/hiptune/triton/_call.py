"""One call of a Triton kernel, as far as a search or a check needs it."""

import numbers
import operator
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._call import Call
from .._identity import identity_of
from .._signature import Parameter, Signature
from . import _insides
from ._hooks import zeroed_by
from ._insides import JitKernel, Unsupported
from ._space import Space, Value, value_of

#: Triton passes these to an autotuner beside the kernel's arguments.
LAUNCH_KEYWORDS = ("grid", "warmup")


@dataclass(frozen=True)
class Launch:
    job: str
    grid: list[int]
    zeroed: list[str]


def variables_in(kernel: JitKernel, names: Collection[str]) -> list[str]:
    return [name for name in kernel.variables if name in names]


def is_size(value: Any) -> bool:
    return isinstance(value, int) and abs(value) < 1 << 63


class TritonCall:
    def __init__(self, kernel: JitKernel, named: dict[str, Any], space: Space) -> None:
        self.kernel = kernel
        self.named = named
        self.space = space
        variables = variables_in(kernel, named)
        self.values = tuple(named[name] for name in variables)
        wide = ["int64" if isinstance(one, numbers.Integral) else None for one in self.values]
        self.signature = Signature(kernel.name, list(map(Parameter, variables, wide)))
        try:
            self.read = Call(self.signature, (), self.values)
        except (TypeError, ValueError) as refusal:
            cause = str(refusal).removeprefix(self.signature.title).lstrip(": ")
            raise Unsupported(cause) from refusal
        on_host, device = _insides.present_device()
        first = self.read.first_array
        if (first.backend == "cpu", first.device) != (on_host, device):
            raise Unsupported(f"its arrays are on {first.place}, which is not the current device")
        self.constants = {
            name: named[name] for name in sorted(named.keys() - {*variables, *LAUNCH_KEYWORDS})
        }

    def sizes(self) -> dict[str, int]:
        """Returns the integer constants, and a number that stands for the code and the grid's."""
        classes = [
            (scalar.value == 1, scalar.value % 16 == 0, -(1 << 31) <= scalar.value < 1 << 31)
            for name, scalar in self.read.scalars.items()
            if scalar.is_integer and name not in self.kernel.unspecialized
        ]
        constants = [(name, value_of(one)) for name, one in self.constants.items()]
        derived = [
            value_of(job[name])
            for name in self.kernel.derived
            if name not in self.kernel.variables
            for job in self.jobs.values()
        ]
        grid_code = getattr(self.named["grid"], "__code__", None)
        code = identity_of(repr((classes, constants, derived)), grid_code)
        # Records are near where the ratios of their sizes are, so all these numbers lie close.
        specialization = (1 << 52) + int(code[:10], 16)
        whole = {name: int(one) for name, one in self.constants.items() if is_size(one)}
        return whole | {"triton_specialization": specialization}

    @cached_property
    def jobs(self) -> dict[str, dict[str, Any]]:
        """Has each configuration's arguments. Heuristics may use the device, as no worker can."""
        return {
            repr(values): self.kernel.with_heuristics(self._named_with(config))
            for values, config in self.space.configs.items()
        }

    def launch_of(self, values: tuple[Value, ...]) -> Launch:
        config = self.space.configs[values]
        named = self._named_with(config)
        grid = named["grid"]
        if callable(grid):
            grid = grid(self.kernel.bound(self.kernel.with_heuristics(named)))
        return Launch(
            job=repr(values),
            grid=[*map(operator.index, grid), 1, 1][:3],
            zeroed=zeroed_by(config.pre_hook, named, self.read.arrays),
        )

    def launches_nothing(self) -> bool:
        return all(0 in self.launch_of(values).grid for values in self.space.configs)

    def compile(self, job: str) -> _insides.Compiled:
        arrays = {name: array.value for name, array in self.read.arrays.items()}
        return self.kernel.compile(self.jobs[job], arrays)

    def _named_with(self, config: Any) -> dict[str, Any]:
        tuned: Mapping[str, Any] = config.all_kwargs()
        if twice := sorted(tuned.keys() & self.named.keys()):
            raise Unsupported(f"both the call and a configuration give {', '.join(twice)}")
        return {**self.named, **tuned}
