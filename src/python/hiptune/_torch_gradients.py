"""Puts a kernel's `backward` into autograd's graph.

Autograd lets a function change only one view in place. The kernel therefore runs with gradients
off. A link, which is the node in the graph, then passes its results on, and copy_() gives each
written tensor that history. Outside of a trace, that copies nothing.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from . import _native
from ._description import Description
from ._identity import identity_of
from ._loaded import Loaded
from ._signature import Signature, nested


def is_differentiable(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and (value.is_floating_point() or value.is_complex())


def names_taken_by(backward: Callable[..., Any], signature: Signature) -> set[str]:
    """Only these are kept for it. `**_` takes nothing."""
    parameters = list(inspect.signature(backward).parameters.values())[1:]
    takes_all = any(one.kind == one.VAR_KEYWORD and one.name != "_" for one in parameters)
    named = {one.name for one in parameters}
    return {name for name in signature.names if takes_all or name.partition(".")[0] in named}


def shares_memory(a: Any, b: Any) -> bool:
    return bool(a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr())


class Gradients:
    def __init__(
        self,
        signature: Signature,
        described: Description | Loaded,
        backward: Callable[..., Any],
        op_name: str,
        types: Sequence[str],
    ) -> None:
        self._title = signature.title
        self._names = names = signature.names
        self._backward = backward
        taken = names_taken_by(backward, signature)
        outputs = described.outputs if isinstance(described, Description) else ()
        self._results = [i for i, name in enumerate(names) if name in described.results]
        self._written = [i for i, name in enumerate(names) if name in described.written]
        #: `backward` gets these as the kernel left them, and the others as it found them.
        self._after = [i for i in self._results if names[i] in taken and names[i] in outputs]
        self._before = [i for i, n in enumerate(names) if n in taken and i not in self._after]
        # `backward` may call functions that do not exist yet. By the time of a trace, their code
        # must show in the graph, or the cache of torch.compile would not notice an edit to it.
        self._present_meaning = torch.compiler.assume_constant_result(lambda: identity_of(backward))
        self._traced_link = self._register_link(f"{op_name}_link", types)
        self._eager_link = self._function()

    def record(
        self, values: tuple[Any, ...], run: Callable[[tuple[Any, ...]], None], is_traced: bool
    ) -> None:
        written = [values[i] for i in self._written if values[i] is not None]
        for i in self._results:
            if is_differentiable(values[i]) and values[i].is_leaf and values[i].requires_grad:
                raise _native.Error(
                    f"{self._title}: {self._names[i]} is written, but is a leaf that requires a "
                    "gradient; call the kernel under torch.no_grad()"
                )
        earlier = list(values)
        for i in self._before:
            one = values[i]
            if isinstance(one, torch.Tensor) and (
                is_traced or any(shares_memory(one, other) for other in written)
            ):
                earlier[i] = one.clone()
        # A compiler loses track of the buffer that a detached view lies in.
        with torch.no_grad():
            run(values)
        results = [values[i] for i in self._results]
        link = self._traced_link if is_traced else self._eager_link
        linked = link(
            *earlier,
            *(None if one is None else one.detach() for one in results),
            self._present_meaning() if is_traced else "",
        )
        for i, result in zip(self._results, linked, strict=False):
            if is_differentiable(values[i]):
                values[i].copy_(result)

    def _passed_on(self, inputs: Sequence[Any], copies: bool) -> tuple[Any, ...]:
        """A last, empty tensor keeps the result a tuple."""
        empty = next(one for one in inputs if isinstance(one, torch.Tensor)).new_empty
        results = zip(self._results, inputs[len(self._names) : -1], strict=True)
        return *(
            empty(0) if one is None else one.clone() if copies or i in self._after else one.detach()
            for i, one in results
        ), empty(0)

    def _keep(self, ctx: Any, inputs: Sequence[Any], output: Sequence[Any]) -> None:
        kept = {i: inputs[i] for i in self._before}
        for i, result in zip(self._results, output, strict=False):
            if i in self._after:
                kept[i] = None if inputs[i] is None else result
        ctx.tensors = [i for i, one in kept.items() if isinstance(one, torch.Tensor)]
        ctx.others = {i: one for i, one in kept.items() if i not in ctx.tensors}
        ctx.results = [i for i in self._results if is_differentiable(inputs[i])]
        ctx.save_for_backward(*(kept[i] for i in ctx.tensors))

    def _gradients(self, ctx: Any, *incoming: Any) -> tuple[Any, ...]:
        kept = ctx.others | dict(zip(ctx.tensors, ctx.saved_tensors, strict=True))
        given = self._backward(
            {
                self._names[i]: gradient.contiguous()
                for i, gradient in zip(self._results, incoming, strict=False)
                if i in ctx.results
            },
            **nested({self._names[i]: one for i, one in kept.items()}),
        )
        if not isinstance(given, Mapping) or not set(given) <= set(self._names):
            got = list(given) if isinstance(given, Mapping) else f"a {type(given).__name__}"
            raise TypeError(
                f"{self._title}: backward must return a dict by the arguments' names, not {got}"
            )
        needed = dict(zip(self._names, ctx.needs_input_grad, strict=False))
        for name in self._names:
            if needed[name] and name not in given:
                raise _native.Error(
                    f"{self._title}: backward gives no gradient for {name}, which requires one. "
                    "Give None if the results do not depend on what it held"
                )
        gradients = [given[name] if needed[name] else None for name in self._names]
        return *gradients, *(None for _ in self._results), None

    def _function(self) -> Any:
        def forward(ctx: Any, *inputs: Any) -> tuple[Any, ...]:
            output = self._passed_on(inputs, copies=False)
            self._keep(ctx, inputs, output)
            return output

        methods = {"forward": staticmethod(forward), "backward": staticmethod(self._gradients)}
        function: Any = type("Kernel", (torch.autograd.Function,), methods)
        return function.apply

    def _register_link(self, name: str, types: Sequence[str]) -> Any:
        kinds = [*types, *("Tensor?" for _ in self._results), "str"]
        schema = ", ".join(f"{kind} argument_{i}" for i, kind in enumerate(kinds))
        returned = ", ".join(["Tensor"] * (len(self._results) + 1))

        def link(*inputs: Any) -> tuple[Any, ...]:
            return self._passed_on(inputs, copies=True)

        whole = f"hiptune::{name}"
        torch.library.define(whole, f"({schema}) -> ({returned})")
        torch.library.impl(whole, "default", link)
        torch.library.register_fake(whole, link)
        torch.library.register_autograd(whole, self._gradients, setup_context=self._keep)
        return getattr(torch.ops.hiptune, name).default
