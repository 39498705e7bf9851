"""Gradients, modes and tracers. Without a GPU, the kernels run on the cpu backend."""

from typing import Any

import hiptune
import pytest

from kernels import in_new_process, scale

torch = pytest.importorskip("torch")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BACKEND = "inductor" if DEVICE == "cuda" else "aot_eager"
SQUARES = """__global__ void squares(float* q, float* k, int stride) {
  const int i = blockIdx.x * stride + threadIdx.x;
  q[i] *= q[i];
  k[i] *= 3; }"""


def random(*shape: int, needs_gradient: bool = False) -> Any:
    return torch.rand(shape, device=DEVICE, requires_grad=needs_gradient)


def tripling(**changes: Any) -> Any:
    kernel = scale(**changes)

    def triple(x: Any) -> Any:
        y = torch.empty_like(x)
        kernel(y, x + 1, x.numel(), 3.0)
        return y * 2

    return triple


def through_alpha(grad: Any, alpha: float, **_: Any) -> Any:
    return {"x": alpha * grad["y"]}


def test_a_gradient_is_never_dropped() -> None:
    triple, x = tripling(), random(64, needs_gradient=True)
    with torch.no_grad():
        triple(x)
    with pytest.raises(hiptune.Error, match=r"x requires a gradient.*`backward=`"):
        triple(x)
    with pytest.raises(hiptune.Error, match="backward gives no gradient for x"):
        tripling(backward=lambda grad: {})(x).sum().backward()
    with torch.autograd.forward_ad.dual_level(), pytest.raises(hiptune.Error, match="tangent"):
        triple(torch.autograd.forward_ad.make_dual(random(64), random(64)))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_backward_gives_the_gradient_of_an_output(is_compiled: bool) -> None:
    triple, x = tripling(backward=through_alpha), random(64, needs_gradient=True)
    triple = torch.compile(triple, fullgraph=True, backend=BACKEND) if is_compiled else triple
    (triple(x) * x.detach()).sum().backward()
    torch.testing.assert_close(x.grad, 6 * x.detach())


@pytest.mark.parametrize("is_compiled", [False, True])
def test_backward_gets_views_that_were_changed_in_place_as_they_were(is_compiled: bool) -> None:
    kernel = hiptune.Kernel(
        SQUARES,
        "squares",
        block="q.shape[1]",
        grid="q.shape[0]",
        inouts=["q", "k"],
        reference=lambda q, k, **_: {"q": q * q, "k": 3 * k},
        backward=lambda grad, q: {"q": 2 * q * grad["q"], "k": 3 * grad["k"]},
    )

    def ours(x: Any) -> Any:
        fused = x + 1
        kernel(fused[:, :8], fused[:, 8:16], fused.stride(0))
        return fused.sin()

    x = random(4, 24, needs_gradient=True)
    q, k, v = (x + 1).split(8, dim=1)
    wanted = torch.cat([q * q, 3 * k, v], dim=1).sin()
    got = (torch.compile(ours, fullgraph=True) if is_compiled else ours)(x)
    torch.testing.assert_close(got, wanted)
    torch.testing.assert_close(*(torch.autograd.grad(one.sum(), x) for one in (got, wanted)))


def test_a_write_raises_the_version() -> None:
    kernel, saved = scale(), random(64)
    for _ in range(2):
        loss = (random(64, needs_gradient=True) * saved).sum()
        kernel(saved, random(64), 64, 3.0)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with torch.inference_mode():
        kernel(random(64), random(64), 64, 3.0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tracer", ["compile", "export", "make_fx", "pre_dispatch", "jit"])
def test_each_tracer_records_the_kernel(tracer: str) -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    triple, x = tripling(), random(64)
    triple(x)
    module = type("Model", (torch.nn.Module,), {"forward": lambda self, x: triple(x)})()
    traced = {
        "compile": lambda: torch.compile(triple, fullgraph=True, backend=BACKEND, dynamic=True),
        "export": lambda: torch.export.export(module, (x,)).module(),
        "make_fx": lambda: make_fx(triple)(x),
        "pre_dispatch": lambda: make_fx(triple, pre_dispatch=True)(x),
        "jit": lambda: torch.jit.trace(triple, x, check_trace=False),
    }[tracer]()
    other = random(64)
    torch.testing.assert_close(traced(other), 6 * (other + 1))
    if tracer != "compile":
        with pytest.raises(RuntimeError, match="requires a gradient"):
            traced(random(64, needs_gradient=True))


def test_the_name_of_an_op_follows_its_schema_in_any_process() -> None:
    script = (
        "import torch, hiptune; source = '__global__ void f(float* a, float* b) {{}}';"
        "print(hiptune.Kernel(source, 'f', block=1, grid=1, outputs='{}').custom_op())"
    )
    first, again, other = (in_new_process(script.format(output)) for output in "aab")
    assert first == again != other


def test_a_graph_changes_with_a_function_that_backward_finds_only_later() -> None:
    script = """
from test_torch import *
triple = tripling(backward=lambda grad: later(grad))
def later(grad):
    return {{"x": {} * grad["y"]}}
x = random(64, needs_gradient=True)
torch.compile(triple, fullgraph=True, backend=lambda graph, _: print(graph.code) or graph)(x)"""
    first, again, other = (in_new_process(script.format(factor)) for factor in (3, 3, 4))
    assert first == again != other


def test_views_whose_memory_holds_other_values_are_refused() -> None:
    kernel, y = scale(), random(64)
    pairs = torch.rand(32, dtype=torch.complex64, device=DEVICE)
    kernel(y, random(64), 64, 3.0)
    with pytest.raises(ValueError, match="x is a negated view"):
        kernel(y, torch._neg_view(random(64)), 64, 3.0)
    on_pairs = scale(reference=None)
    on_pairs(y, pairs, 64, 3.0)
    with pytest.raises(ValueError, match="x is a conjugated view"):
        on_pairs(y, pairs.conj(), 64, 3.0)


def test_the_reference_runs_outside_of_autocast_and_may_use_autograd() -> None:
    def reference(x: Any, alpha: float, **_: Any) -> Any:
        ones = torch.ones(len(x), 1, device=DEVICE, requires_grad=True)
        return alpha * torch.autograd.grad(x[None] @ ones, ones)[0]

    with torch.autocast(DEVICE, dtype=torch.bfloat16), torch.inference_mode():
        y, x = random(64), random(64)
        scale(reference=reference)(y, x, 64, 3.0)
    assert torch.equal(y, 3 * x)
