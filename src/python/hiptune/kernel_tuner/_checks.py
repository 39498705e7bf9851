"""Has a search compare results with a script's `answer`, or pass them to its `verify`."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from .. import _native
from ._setup import Setup


def add_checks(
    problem: _native.Problem,
    setup: Setup,
    device: _native.Device,
    answer: Sequence[Any],
    verify: Callable[..., Any] | None,
    atol: float,
) -> None:
    """`answer` has one entry per argument, which is None where there is nothing to compare."""
    names = [f"argument_{place}" for place in range(len(answer))]
    answered = {
        n: a for n, a in zip(names, answer, strict=True) if a is not None and n in setup.buffers
    }
    if verify is None:
        for name, expected in answered.items():
            problem.set_expected(name, setup.buffers[name].expected_data(expected))
        return
    wanted = answered or [name for name in names if name in setup.buffers]
    copies = {name: device.allocate(setup.buffers[name].nbytes) for name in wanted}
    tolerance = {"atol": atol} if "atol" in inspect.signature(verify).parameters else {}

    def judge() -> str:
        results = [
            setup.buffers[name].read(copies[name]) if name in copies else None for name in names
        ]
        return (
            ""
            if verify(answer if answered else None, results, **tolerance)
            else "verify refuses the results"
        )

    problem.set_check({name: memory.as_data() for name, memory in copies.items()}, judge)
