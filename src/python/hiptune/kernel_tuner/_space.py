"""Lists the configurations that pass a script's restrictions."""

import inspect
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._formulas import Parameters, evaluate

#: A test, with the parameters that it reads.
Rule = tuple[Callable[[Parameters], Any], Sequence[str]]
MOST_CONFIGURATIONS = 20_000_000


def rule_of(restriction: Any, names: Sequence[str]) -> Rule:
    if isinstance(restriction, str):
        words = re.findall(r"\w+", restriction)
        read = names if "p" in words else [name for name in names if name in words]
        return lambda p: evaluate(restriction, {"p": p} | p), read
    if isinstance(restriction, tuple) and callable(restriction[0]):
        function, read = restriction[:2]
        return lambda p: function(*(p[name] for name in read)), read
    if not inspect.isroutine(restriction) and hasattr(restriction, "preProcess"):
        raise NotImplementedError("restrictions: python-constraint's classes are not supported")
    taken = inspect.signature(restriction).parameters
    if any(one.kind is one.VAR_KEYWORD for one in taken.values()):
        return lambda p: restriction(**p), names
    if all(name in names for name in taken):
        return lambda p: restriction(*(p[name] for name in taken)), list(taken)
    if len(taken) == 1:
        return restriction, names
    return lambda p: restriction(*p.values()), names


def passes(test: Callable[[Parameters], Any], parameters: Parameters) -> bool:
    try:
        return bool(test(parameters))
    except ZeroDivisionError:
        return False


def configurations_of(
    values: Mapping[str, Sequence[Any]], rules: Sequence[Rule]
) -> list[tuple[int, ...]]:
    """Returns the index of each value. A rule applies as soon as its parameters have theirs."""
    names = list(values)
    due: list[list[Callable[[Parameters], Any]]] = [[] for _ in names]
    for test, read in rules:
        due[max(map(names.index, read), default=0)].append(test)
    chosen: Parameters = {}

    def extend(indices: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        depth = len(indices)
        for index, value in enumerate(values[names[depth]]):
            chosen[names[depth]] = value
            if due[depth] and not all(passes(test, chosen) for test in due[depth]):
                continue
            if depth + 1 == len(names):
                yield (*indices, index)
            else:
                yield from extend((*indices, index))

    found = list(itertools.islice(extend(()), MOST_CONFIGURATIONS + 1))
    if len(found) > MOST_CONFIGURATIONS:
        raise ValueError(
            f"tune_params: over {MOST_CONFIGURATIONS:,} configurations pass the restrictions; "
            "hiptune.Kernel and problem files take spaces of any size"
        )
    return found
