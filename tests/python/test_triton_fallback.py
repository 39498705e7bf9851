"""hiptune.triton: what it leaves to others, and what it compiles for devices that are not here."""

import re
from collections import defaultdict
from typing import Any

import hiptune.triton
import pytest
import torch
import triton
import triton.language as tl
import triton_stand_in
from hiptune.triton._insides import JitKernel
from triton.backends.compiler import GPUTarget
from triton_kernels import (
    DEVICE,
    ON_GPU,
    QUICK,
    RIGHT,
    UNCOMPILABLE,
    WRONG,
    call_product,
    call_shift,
    configs_of,
    product,
    shifted,
    tuned_shift,
    vector,
)

from kernels import in_new_process

BLOCKS = [triton.Config({"BLOCK": block}, num_warps=1) for block in (32, 64)]
TARGETS = [GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64)]


def compile_for(target: Any, kernel: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(triton.runtime.driver, "_active", triton_stand_in.driver_for(target))
    monkeypatch.setattr(kernel, "device_caches", defaultdict(kernel.create_binder))


@triton.jit  # type: ignore[misc]
def copy_from(source: tl.tensor, y: tl.tensor, BLOCK: tl.constexpr, INDIRECT: tl.constexpr) -> None:
    x = tl.load(source).to(tl.pointer_type(tl.float32)) if INDIRECT else source[0]
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i))


@pytest.mark.parametrize("reason", ["reads addresses from memory", "source is a tuple"])
def test_what_a_copy_cannot_hold_goes_to_tritons_autotuner(reason: str) -> None:
    kernel = hiptune.triton.autotune(BLOCKS, [], options=QUICK)(copy_from)
    x, y = vector(64), torch.zeros(64, device=DEVICE)
    indirect = "addresses" in reason
    source = torch.tensor([x.data_ptr()], device=DEVICE) if indirect else (x,)
    with pytest.warns(UserWarning, match=f"Triton's own autotuner takes over.*{reason}") as warned:
        for _ in range(2):
            kernel[lambda meta: (64 // meta["BLOCK"],)](source, y, INDIRECT=indirect)
    assert torch.equal(x, y) and sum("takes over" in str(one.message) for one in warned) == 1


def test_a_hook_that_a_worker_cannot_repeat_goes_to_tritons_autotuner() -> None:
    configs = configs_of(RIGHT, RIGHT)
    configs[1].pre_hook = lambda named: named["copy"].fill_(1)
    with pytest.warns(UserWarning, match="pre_hook does more than zero_"):
        assert torch.equal(call_shift(tuned_shift(configs=configs), vector()), shifted(vector()))


def test_a_kernel_that_never_compiles_raises_tritons_error() -> None:
    with (
        pytest.warns(UserWarning, match="this mode does not compile"),
        pytest.raises(triton.CompilationError),
    ):
        call_shift(tuned_shift(UNCOMPILABLE, UNCOMPILABLE), vector())


def test_an_exception_from_the_grid_is_the_callers() -> None:
    with pytest.raises(KeyError, match="SIZE"):
        tuned_shift(RIGHT, RIGHT)[lambda meta: meta["SIZE"]](
            *torch.ones(3, 8, device=DEVICE), 8, 1.0
        )


@pytest.mark.skipif(ON_GPU, reason="it replaces the driver")
@pytest.mark.parametrize("target", TARGETS)
def test_the_workers_compile_what_a_launch_would(
    target: Any, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The cpu backend cannot load the code, which is the first that goes wrong."""
    compile_for(target, product, monkeypatch)
    configs = [triton.Config({"BM": 64, "BK": depth}) for depth in (32, 64)]
    kernel: Any = hiptune.triton.autotune(configs, [], reference=lambda a, b, **_: {"c": a @ b})(
        product
    )
    a, b, c = torch.randn(3, 64, 64).bfloat16()
    with pytest.raises(hiptune.Error, match="none of 2 configurations passed"):
        call_product(kernel, a, b, c)
    assert [trial.message[:7] for trial in kernel.results.trials] == 2 * ["dlopen:"]

    hits = []
    monkeypatch.setattr(
        triton.knobs.compilation, "listener", lambda cache_hit, **_: hits.append(cache_hit)
    )
    for config in configs:
        made = product.run(a, b, c, 64, 64, 64, 64, grid=None, warmup=True, **config.all_kwargs())
        assert "wgmma" in made.asm["ptx"] if target.arch == 90 else "v_mfma" in made.asm["amdgcn"]
    assert hits == [True, True]


@triton.jit  # type: ignore[misc]
def double_tile(
    x: tl.tensor, rows: tl.tensor, one: tl.tensor, flag: tl.tensor, factor: tl.tensor
) -> None:
    tiles = tl.make_tensor_descriptor(x, [rows, 64], [64, one], [64, 64])
    if flag:
        tiles.store([0, 0], tiles.load([0, 0]) * factor)


@pytest.mark.skipif(ON_GPU, reason="it replaces the driver")
@pytest.mark.parametrize("target", TARGETS)
def test_a_worker_passes_the_arguments_that_the_code_takes(
    target: Any, monkeypatch: pytest.MonkeyPatch
) -> None:
    compile_for(target, double_tile, monkeypatch)
    named = {
        "x": torch.ones(64, 64),
        "rows": 64,
        "one": 1,
        "flag": True,
        "factor": 2.0,
        "grid": None,
    }
    compiled = JitKernel(double_tile).compile(named, {"x": named["x"]})
    code = double_tile.run(**named, warmup=True).asm
    if target.backend == "cuda":
        sizes = [int(bits) // 8 for bits in re.findall(r"\.param \.[a-z](\d+) ", code["ptx"])]
    else:
        found = re.findall(r"\.size: +(\d+)\s+\.value_kind: +(?:by_value|global)", code["amdgcn"])
        sizes = list(map(int, found))
    assert [len(one.value) or 8 for one in compiled.arguments] == sizes == [8, 4, 1, 4, 8, 8]
    assert (compiled.arguments[4].scratch_bytes_per_block > 0) == (target.backend == "cuda")


def test_torch_compile_leaves_the_choice_to_us_unless_it_needs_one_graph() -> None:
    printed = in_new_process(f"""
import warnings, torch.utils._triton
from triton_kernels import *
torch.utils._triton.has_triton = lambda: True
def twice(kernel, x):
    return call_shift(kernel, x + 1) * 2
kernel = tuned_shift({WRONG}, RIGHT, RIGHT)
for whole in (False, True):
    torch.compiler.reset()
    compiled = torch.compile(twice, fullgraph=whole, backend="inductor" if ON_GPU else "eager")
    with warnings.catch_warnings(record=True, action="always") as warned:
        y = [compiled(kernel, vector()) for _ in range(2)][1]
    said = [str(one.message)[:31] for one in warned if "shift:" in str(one.message)]
    print(torch.equal(y, 2 * shifted(vector() + 1)), len(kernel.configs), said)""")
    assert printed.splitlines() == [
        "True 3 ['shift: left out 1 of 3 configur']",
        """True 2 ["shift: PyTorch's own autotuner "]""",
    ]
