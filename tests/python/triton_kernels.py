"""Triton kernels with faults to choose from, on a GPU or else on the stand-in."""

from typing import Any

import hiptune.triton
import torch
import triton
import triton.language as tl
import triton_stand_in

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
if not ON_GPU:
    triton_stand_in.activate()

RIGHT, WRONG, RACY, FAULTING, HANGING, RAGGED, OVERRUNNING, IDLE, UNCOMPILABLE = range(9)
QUICK: Any = {"statistic": "min", "iters": 3, "timeout": 3}
#: A faulty mode wins unless it is caught, whatever the times are.
FAULTS_FIRST: Any = QUICK | {"metrics": {"cost": "10 - MODE"}, "objective": "cost"}


@triton.jit  # type: ignore[misc]
def shift(
    x: tl.tensor,
    y: tl.tensor,
    copy: tl.tensor,
    n: tl.tensor,
    factor: tl.tensor,
    BLOCK: tl.constexpr,
    MODE: tl.constexpr,
) -> None:
    """y[i] = factor * x[i - 256]."""
    tl.static_assert(MODE != 8, "this mode does not compile")
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < (n + 1 if MODE == 6 else n // 64 * 64 if MODE == 5 else 0 if MODE == 7 else n)
    tl.store(copy + i, tl.load(x + i, inside), inside)
    value = factor * tl.load((copy if MODE == 2 else x) + i - 256, inside & (i >= 256), 0.0)
    if MODE == 1:
        value *= 1.01
    if MODE == 4:
        while tl.load(x, volatile=True) == tl.load(x, volatile=True):
            value += 1.0
    tl.store(y + i + (1 << 44 if MODE == 3 else 0), value, inside)


@triton.jit  # type: ignore[misc]
def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    a_row: tl.tensor,
    BM: tl.constexpr,
    BK: tl.constexpr,
    SPLIT: tl.constexpr = 1,
) -> None:
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * 16 + tl.arange(0, 16)[None, :]
    total = tl.zeros((BM, 16), tl.float32)
    for start in range(tl.program_id(2) * BK, k, BK * SPLIT):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows * a_row + inner[None, :], (rows < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0.0)
        total = tl.dot(left, right, total)
    if SPLIT == 1:
        tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))
    else:
        tl.atomic_add(c + rows * n + columns, total, (rows < m) & (columns < n))


def configs_of(*modes: int) -> list[Any]:
    """A mode that comes again gets a larger block."""
    return [
        triton.Config({"BLOCK": 32 << modes[:place].count(mode), "MODE": mode}, num_warps=1)
        for place, mode in enumerate(modes)
    ]


def tuned_shift(*modes: int, **changes: Any) -> Any:
    usual: dict[str, Any] = {"configs": configs_of(*modes), "key": [], "options": FAULTS_FIRST}
    return hiptune.triton.autotune(**usual | changes)(shift)


def vector(n: int = 1024) -> torch.Tensor:
    return torch.rand(n, generator=torch.Generator().manual_seed(n)).to(DEVICE) + 1


def shifted(x: torch.Tensor, factor: float = 2.0) -> torch.Tensor:
    return factor * torch.cat([torch.zeros_like(x[:256]), x[:-256]])


def call_shift(kernel: Any, x: torch.Tensor) -> torch.Tensor:
    y, copy, n = torch.full_like(x, 7), torch.full_like(x, 7), x.numel()
    kernel[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, y, copy, n, factor=2.0)
    return y


def call_product(kernel: Any, a: torch.Tensor, b: torch.Tensor, c: torch.Tensor) -> None:
    (m, k), n = a.shape, b.shape[1]

    def grid(meta: dict[str, Any]) -> tuple[int, ...]:
        return triton.cdiv(m, meta["BM"]), triton.cdiv(n, 16), meta["SPLIT"]

    kernel[grid](a, b, c, m, n, k, a.stride(0))


def statuses(kernel: Any) -> dict[int, set[str]]:
    found: dict[int, set[str]] = {}
    for trial in kernel.results.trials:
        found.setdefault(trial.parameters["MODE"], set()).add(trial.status)
    return found
