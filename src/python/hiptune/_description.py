"""Turns what a Kernel was given, and one call, into problems for the engine."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from . import _native
from ._call import Call, Scalar

Formula = str | int
#: This size stands for all else that a winner depends on, such as the arrays' types.
VARIANT = "variant"
KEY_FUNCTIONS = {
    "ceil_div": lambda dividend, divisor: -(-dividend // divisor),
    "next_power_of_2": lambda number: 1 << max(number - 1, 0).bit_length(),
}


def with_plain_names(formula: Any) -> Any:
    """Spells x.size and x.shape[0] as the names that Call.numbers() gives them."""
    if not isinstance(formula, str):
        return formula
    formula = re.sub(r"(?<=\w)\.size\b", "_size", formula)
    formula = re.sub(r"(?<=\w)\.shape\[\s*(\d+)\s*\]", r"_shape_\1", formula)
    return re.sub(r"(?<=\w)\.shape\[\s*-(\d+)\s*\]", r"_shape_back_\1", formula)


def formulas(given: Formula | Iterable[Formula]) -> list[Formula]:
    return [with_plain_names(one) for one in (given if is_collection(given) else [given])]


def is_collection(value: Any) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str)


def names_in(texts: Iterable[Any]) -> set[str]:
    return {name for text in texts if isinstance(text, str) for name in re.findall(r"\w+", text)}


def as_json(value: Any) -> str:
    """NumPy's scalars become Python's."""
    return json.dumps(value, default=lambda scalar: scalar.item())


def digest(*parts: Any) -> int:
    """Returns a positive number that stands for the parts, and that a double holds exactly."""
    return int(hashlib.sha256(repr(parts).encode()).hexdigest()[:12], 16) + 1


def scalar_argument(scalar: Scalar) -> dict[str, Any]:
    value = scalar.value
    if isinstance(value, complex):
        return {"type": scalar.type, "value": [value.real, value.imag]}
    if scalar.type == "uint64" and value >= 1 << 63:
        # The engine's integers have a sign, and this one has the same bits.
        return {"type": "int64", "value": value - (1 << 64)}
    # JSON has no infinity, but an expression of it can be read.
    non_finite = {"inf": "1e308 * 10", "-inf": "-1e308 * 10", "nan": "1e308 * 10 * 0"}
    return {"type": scalar.type, "value": non_finite.get(repr(value), value)}


@dataclass(frozen=True)
class Description:
    """All that holds for every call of a kernel."""

    source: Path
    kernel: str
    parameters: dict[str, Any]
    constraints: list[Formula]
    launch: dict[str, Any]
    build: dict[str, Any]
    outputs: tuple[str, ...]
    inouts: tuple[str, ...]
    ranges: Mapping[str, Sequence[float]]
    tolerance: Mapping[str, float]
    key: list[Formula] | None

    @property
    def name(self) -> str:
        return re.split(r"[<(]", self.kernel)[0].replace("::", ".").strip()

    @property
    def written(self) -> tuple[str, ...]:
        return self.outputs + self.inouts

    def names_read(self) -> set[str]:
        """Returns the names that the space and the launch may read."""
        launch = [*self.launch["block"], *self.launch["grid"], self.launch["shared_bytes"]]
        return names_in([*self.parameters.values(), *self.constraints, *launch])

    def signature(self) -> list[tuple[str, str | None, bool, bool]] | None:
        one_thread = {"kernel": self.kernel, "block": [1], "grid": [1]}
        return self._problem(
            arguments=[],
            launch=one_thread,
            constraints=[],
            parameters={name: [0] for name in self.parameters},
        ).kernel_parameters()

    def key_of(self, call: Call, is_exact: bool, objective: Any) -> dict[str, int]:
        """Returns the sizes under which the call's winner is stored."""
        numbers = call.numbers()
        if self.key is None or is_exact:
            key = {
                n: v
                for n, v in numbers.items()
                if n in call.scalars or re.search(r"_shape_\d+$", n)
            }
        else:
            key = {}
            for place, formula in enumerate(map(str, self.key)):
                if formula in call.arrays:
                    key |= {
                        n: v for n, v in numbers.items() if re.fullmatch(rf"{formula}_shape_\d+", n)
                    }
                else:
                    name = formula if formula in numbers else f"key_{place}"
                    key[name] = self._evaluate(formula, numbers)
        is_size = {name: 0 < value < 1 << 63 for name, value in key.items()}
        reals = {n: s.value for n, s in call.scalars.items() if not s.is_integer}
        variant = digest(
            as_json([self.kernel, self.parameters, self.constraints, self.launch, self.key]),
            as_json([self.build["compiler_options"], self.written, self.ranges, self.tolerance]),
            objective,
            [(name, one.type) for name, one in (call.arrays | call.scalars).items()],
            [(name, value == 0, value == 1) for name, value in reals.items()],
            [(name, value) for name, value in key.items() if not is_size[name]],
        )
        return {name: value for name, value in key.items() if is_size[name]} | {VARIANT: variant}

    def _evaluate(self, formula: str, numbers: dict[str, int]) -> int:
        try:
            return int(eval(formula, KEY_FUNCTIONS | numbers))
        except (NameError, SyntaxError) as error:
            raise _native.InputError(
                f"{self.name}: key {formula!r}: {error}; a key reads the integer arguments, "
                "and x.size or x.shape[0] of an array x"
            ) from None

    def for_tuning(
        self, call: Call, key: dict[str, int], updated: Collection[str]
    ) -> _native.Problem:
        """The outputs that are `updated` count as inouts."""
        numbers = {
            name: value for name, value in call.numbers().items() if name in self.names_read()
        }
        return self._problem(
            sizes=key,
            choices=[VARIANT],
            definitions={name: value for name, value in numbers.items() if name not in key},
            arguments=self._arguments(call, updated, sizes=()),
        )

    def for_launching(
        self, call: Call, configuration: dict[str, Any], sizes: dict[str, int]
    ) -> _native.Problem:
        """The problem serves all calls that differ only in `sizes`, or in what nothing reads."""
        return self._problem(
            sizes=sizes,
            definitions=self.constants_of(call, sizes),
            parameters={name: [value] for name, value in configuration.items()},
            arguments=self._arguments(call, (), sizes),
        )

    def sizes_of(self, call: Call) -> dict[str, int]:
        read = self.names_read()
        return {name: value for name, value in call.numbers().items() if name in read and value > 0}

    def constants_of(self, call: Call, sizes: Collection[str]) -> dict[str, int]:
        read = self.names_read().difference(sizes)
        return {name: value for name, value in call.numbers().items() if name in read}

    def _arguments(self, call: Call, updated: Collection[str], sizes: Collection[str]) -> list[Any]:
        arguments: list[Any] = []
        for name in call.values:
            if name in call.arrays:
                entry = self._buffer(name, call, name in updated or name in self.inouts)
            elif name not in call.scalars:
                entry = {"type": "null"}
            elif name in sizes:
                entry = {"type": call.scalars[name].type, "value": name}
            else:
                entry = scalar_argument(call.scalars[name])
            arguments.append({"name": name} | entry)
        return arguments

    def _buffer(self, name: str, call: Call, is_updated: bool) -> dict[str, Any]:
        array = call.arrays[name]
        role = "inout" if is_updated else "output" if name in self.outputs else "input"
        entry: dict[str, Any] = {
            "type": array.type.replace("bool", "uint8"),
            "count": array.size,
            "role": role,
        }
        if name in self.ranges and role != "output":
            entry["fill"] = {"range": list(self.ranges[name])}
        if self.tolerance and role != "input":
            entry["tolerance"] = dict(self.tolerance)
        return entry

    def _problem(self, **keys: Any) -> _native.Problem:
        whole = {
            "format": 1,
            "name": self.name,
            "source": str(self.source),
            "parameters": self.parameters,
            "constraints": self.constraints,
            "launch": {"kernel": self.kernel} | self.launch,
        }
        return _native.Problem.parse(as_json(whole | self.build | keys), Path(self.name))
