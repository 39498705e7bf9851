"""Makes a kernel a custom op, which tracers record without looking inside."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from . import _native
from ._description import Description
from ._exporters import is_stand_in
from ._identity import identity_of
from ._loaded import Loaded
from ._signature import Parameter, Signature
from ._torch_gradients import Gradients, is_differentiable
from ._torch_state import is_tracing

taken_names: set[str] = set()


def schema_type(parameter: Parameter) -> str:
    if parameter.is_pointer:
        return "Tensor?"
    if parameter.type is None:
        return "Scalar"
    return "SymInt" if "int" in parameter.type else "float"


def name_for(kernel: str, *meaning: Any) -> str:
    """The cache of torch.compile tells ops apart only by name, in any later process too."""
    stem = f"{re.sub(r'[^A-Za-z0-9]+', '_', kernel)[:40]}_{identity_of(*meaning)[:12]}"
    names = (f"{stem}_{number}" for number in itertools.count())
    name = next(name for name in names if name not in taken_names)
    taken_names.add(name)
    return name


class TorchKernel:
    def __init__(
        self,
        signature: Signature,
        described: Description | Loaded,
        backward: Callable[..., Any] | None,
        launch: Callable[[tuple[Any, ...], Any], None],
    ) -> None:
        self._title = signature.title
        self._names = signature.names
        self._launch = launch
        self._results = [i for i, name in enumerate(signature.names) if name in described.results]
        written = [name in described.written for name in signature.names]
        types = [
            "Tensor?" if w else schema_type(p)
            for p, w in zip(signature.leaves, written, strict=True)
        ]
        schema = ", ".join(
            f"{f'Tensor(a{i}!)?' if written[i] else kind} argument_{i}"
            for i, kind in enumerate(types)
        )
        name = name_for(signature.kernel, schema, signature.names, described.results)
        # The kernel may have been given the strides that its tensors had in the trace.
        tag = getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order)
        torch.library.define(f"hiptune::{name}", f"({schema}) -> ()", tags=[tag])
        torch.library.impl(f"hiptune::{name}", "default", self._launch_for_op)
        torch.library.register_fake(f"hiptune::{name}", lambda *_: None)
        self.op = getattr(torch.ops.hiptune, name).default
        self._gradients = backward and Gradients(signature, described, backward, name, types)

    def call_eagerly(self, values: tuple[Any, ...], stream: Any) -> None:
        if forward_ad._current_level >= 0:
            for name, value in zip(self._names, values, strict=True):
                if is_differentiable(value) and forward_ad.unpack_dual(value).tangent is not None:
                    raise _native.Error(
                        f"{self._title}: {name} has a tangent, but a kernel has no forward gradient"
                    )
        self.call(values, stream, is_tracing() or any(map(is_stand_in, values)))

    def call(self, values: tuple[Any, ...], stream: Any, is_traced: bool) -> None:
        if is_traced and stream is not None:
            raise TypeError(
                f"{self._title}: a traced call cannot take `stream`; make the stream current"
            )

        def run(given: tuple[Any, ...]) -> None:
            if is_traced:
                self.op(*given)
            else:
                self._launch(given, stream)

        needy = self._needing_gradient(values)
        if needy is None:
            run(values)
        elif self._gradients:
            self._gradients.record(values, run, is_traced)
        else:
            raise _native.Error(
                f"{self._title}: {needy} requires a gradient. Give the kernel `backward=`, or "
                "call it under torch.no_grad()"
            )

    def _needing_gradient(self, values: Sequence[Any]) -> str | None:
        if torch.is_grad_enabled() and any(is_differentiable(values[i]) for i in self._results):
            for name, value in zip(self._names, values, strict=True):
                if isinstance(value, torch.Tensor) and value.requires_grad:
                    return name
        return None

    def _launch_for_op(self, *values: Any) -> None:
        if needy := self._needing_gradient(values):
            raise _native.Error(
                f"{self._title}: {needy} requires a gradient, which the op alone cannot give. Call "
                "the kernel itself, trace it with gradients on, or use torch.no_grad()"
            )
        self._launch(values, None)
