"""hiptune.triton: arithmetic that is coarser than the results' types."""

import hiptune.triton
import pytest
import torch
import triton
import triton.language as tl
from triton_kernels import DEVICE, QUICK


@triton.jit  # type: ignore[misc]
def cut_product(a: tl.tensor, b: tl.tensor, c: tl.tensor, CUT: tl.constexpr) -> None:
    """With CUT, the inputs lose the bits that TF32 lacks, which the stand-in would keep."""
    places = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    left, right = tl.load(a + places), tl.load(b + places)
    if CUT:
        left = (left.to(tl.int32, bitcast=True) & -8192).to(tl.float32, bitcast=True)
        right = (right.to(tl.int32, bitcast=True) & -8192).to(tl.float32, bitcast=True)
    tl.store(c + places, tl.dot(left, right, input_precision="ieee" if CUT != 1 else "tf32"))


def test_only_a_configuration_that_uses_tf32_may_have_its_errors() -> None:
    configs = [triton.Config({"CUT": cut}, num_warps=1) for cut in (0, 1, 2)]
    kernel = hiptune.triton.autotune(
        configs, [], reference=lambda a, b, **_: {"c": a.double() @ b.double()}, options=QUICK
    )(cut_product)
    with pytest.warns(UserWarning, match="left out 1 of 3 configurations: CUT=2"):
        kernel[(1,)](*torch.randn(3, 16, 16, device=DEVICE))


@triton.jit  # type: ignore[misc]
def narrowed_sum(y: tl.tensor, x: tl.tensor, NARROWS: tl.constexpr, MODE: tl.constexpr) -> None:
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    a, b, c = tl.load(x + 3 * i), tl.load(x + 3 * i + 1), tl.load(x + 3 * i + 2)
    # As with a sum in another order, a few roundings go the other way.
    total = (a + b + c) * (1 + 2e-6 * (MODE == 1) + 0.2 * (MODE == 2))
    if NARROWS or MODE == 3:
        total = total.to(tl.float16).to(tl.float32)
    tl.store(y + i, total)


@pytest.mark.parametrize(("narrows", "modes"), [(True, (0, 1, 2)), (False, (0, 4, 3))])
def test_narrow_intermediates_count_only_where_the_baseline_has_them(
    narrows: bool, modes: tuple[int, ...]
) -> None:
    configs = [triton.Config({"MODE": mode}, num_warps=1) for mode in modes]
    kernel = hiptune.triton.autotune(configs, [], options=QUICK)(narrowed_sum)
    y, x = torch.empty(4096, device=DEVICE), torch.randn(3 * 4096, device=DEVICE)
    with pytest.warns(UserWarning, match=f"left out 1 of 3 configurations: MODE={modes[2]}"):
        kernel[(4,)](y, x, NARROWS=narrows)


@triton.jit  # type: ignore[misc]
def with_narrow_total(y: tl.tensor, x: tl.tensor) -> None:
    row, i = tl.program_id(0), tl.arange(0, 64)
    total = tl.sum(tl.load(x + row * 1024 + tl.arange(0, 1024)))
    tl.store(y + row * 64 + i, tl.load(x + row * 1024 + i).to(tl.float32) + (i == 63) * total)


def test_a_sum_in_16_bits_that_few_results_have_may_follow_the_warps() -> None:
    configs = [triton.Config({}, num_warps=warps) for warps in (1, 4)]
    kernel = hiptune.triton.autotune(configs, [], ranges={"x": (0, 1)}, options=QUICK)(
        with_narrow_total
    )
    kernel[(16,)](torch.empty(1024, device=DEVICE), torch.rand(16 * 1024, device=DEVICE).half())
    assert kernel.results
    assert [trial.status for trial in kernel.results.trials] == ["ok", "ok"]
