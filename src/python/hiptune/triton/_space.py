"""A list of Triton's configurations as parameters and their values."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from .._identity import identity_of
from . import _insides

Value = bool | int | float | str


def value_of(given: Any) -> Value:
    """Anything but a finite number becomes a text that every process gets."""
    if isinstance(given, int) or (isinstance(given, float) and math.isfinite(given)):
        return given
    text = _insides.name_of(given) or " ".join(str(given).split())
    return text if text and " at 0x" not in text and "\\" not in text else identity_of(given)[:8]


class Space:
    def __init__(self, listed: Sequence[Any], pruned: Sequence[Any]) -> None:
        """The parameters follow from the whole list, so that all keys' records have the same."""
        rows = [config.all_kwargs() for config in (*listed, *pruned)]
        columns = {
            name: {value_of(row.get(name)) for row in rows}
            for name in dict.fromkeys(name for row in rows for name in row)
        }
        if columns.get("num_ctas") == {1} and len(columns) > 1:
            del columns["num_ctas"]
        self.parameters = {
            name: sorted(values, key=lambda value: (isinstance(value, str), value))
            for name, values in columns.items()
        }
        self.configs: dict[tuple[Value, ...], Any] = {}
        for config in pruned:
            self.configs.setdefault(self.values_of(config.all_kwargs()), config)
        self.identity = identity_of(repr(list(self.configs)), [one.pre_hook for one in pruned])

    def values_of(self, parameters: Mapping[str, Any]) -> tuple[Value, ...]:
        return tuple(value_of(parameters.get(name)) for name in self.parameters)

    def config_of(self, parameters: Mapping[str, Any]) -> Any:
        return self.configs[self.values_of(parameters)]

    def first(self) -> dict[str, Value]:
        return dict(zip(self.parameters, next(iter(self.configs)), strict=True))

    def indices(self) -> list[list[int]]:
        lists = self.parameters.values()
        return [list(map(list.index, lists, values)) for values in self.configs]
