"""Keeps a kernel's choice in our hands while PyTorch traces a function that calls it."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, Literal, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def tracer_in(frame: FrameType) -> Literal["none", "may break", "needs one graph"]:
    """Tells whether PyTorch is deciding in this frame if it can take a Triton kernel over."""
    if frame.f_code.co_name != "init_variable":
        return "none"
    if "Dynamo" not in type(frame.f_locals.get("self")).__name__:
        return "needs one graph"
    tracer = sys.modules["torch._dynamo.symbolic_convert"].InstructionTranslator.current_tx()
    return "needs one graph" if tracer.one_graph or tracer.export else "may break"


def untraced(function: Function) -> Function:
    if "torch._dynamo" not in sys.modules:
        return function
    disabled: Function = sys.modules["torch"].compiler.disable(function)
    return disabled
