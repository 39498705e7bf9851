"""Makes a kernel a custom op, which torch.compile puts in its graph without looking inside."""

import itertools
import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any

from ._call import Parameter

serial_numbers = itertools.count()


def schema_type(parameter: Parameter, place: int, is_written: bool) -> str:
    if is_written:
        return f"Tensor(a{place}!)?"
    if parameter.is_pointer:
        return "Tensor?"
    if parameter.type is None:
        return "Scalar"
    return "SymInt" if "int" in parameter.type else "float"


def register_op(
    signature: Sequence[Parameter], written: Collection[str], launch: Callable[..., None]
) -> Any:
    """Returns the op, which takes what the kernel takes and changes its outputs in place."""
    torch = sys.modules["torch"]
    name = f"kernel_{next(serial_numbers)}"
    parameters = ", ".join(
        f"{schema_type(parameter, place, parameter.name in written)} argument_{place}"
        for place, parameter in enumerate(signature)
    )
    torch.library.define(f"hiptune::{name}", f"({parameters}) -> ()")
    torch.library.impl(f"hiptune::{name}", "default", launch)
    torch.library.register_fake(f"hiptune::{name}", lambda *_: None)
    return getattr(torch.ops.hiptune, name).default
