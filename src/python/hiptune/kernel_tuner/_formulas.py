"""Evaluates what a script gives as a number, as text or as a function of the parameters."""

import functools
import math
from collections.abc import Iterable
from types import CodeType
from typing import Any

import numpy

Parameters = dict[str, Any]
#: Text in a script is Python, and may use these.
MODULES = {"math": math, "np": numpy, "numpy": numpy, "ceil": math.ceil, "floor": math.floor}


@functools.cache
def compiled(text: str) -> CodeType:
    return compile(text.strip(), text, "eval")


def evaluate(formula: Any, parameters: Parameters) -> Any:
    if callable(formula):
        return formula(parameters)
    return eval(compiled(formula), MODULES | parameters) if isinstance(formula, str) else formula


def product_of(formulas: Any, parameters: Parameters) -> int:
    if isinstance(formulas, Iterable) and not isinstance(formulas, str):
        return math.prod(product_of(formula, parameters) for formula in formulas)
    return int(evaluate(formulas, parameters))


def plain(value: Any) -> Any:
    """Returns what JSON can hold of a NumPy value, and text for anything else."""
    if isinstance(value, numpy.generic | numpy.ndarray):
        return value.tolist()
    return value if isinstance(value, int | float | str) else str(value)
