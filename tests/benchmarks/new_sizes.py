"""What a tuned Kernel costs at sizes that it has not seen: a search, a check, and 20 lengths.

It needs the installed wheel, PyTorch and a GPU.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Iterable
from typing import Any

import hiptune
import torch

WIDTH = 2048
SOURCE = """#include <cuda_bf16.h>
__global__ void gate(__nv_bfloat16* y, const __nv_bfloat16* x, const __nv_bfloat16* z, int n) {
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * BLOCK + threadIdx.x;
    if (i < n) y[i] = float(x[i]) / (1 + __expf(-float(x[i]))) * float(z[i]); } }"""


def gate(**more: Any) -> hiptune.Kernel:
    return hiptune.Kernel(
        SOURCE,
        "gate",
        parameters={"BLOCK": [32, 64, 128, 256, 512, 1024], "ITEMS": [1, 2, 4, 8, 16]},
        block="BLOCK",
        grid="ceil_div(n, BLOCK * ITEMS)",
        outputs="y",
        reference=lambda x, z, **_: torch.nn.functional.silu(x.float()) * z.float(),
        **more,
    )


def first_calls(kernel: hiptune.Kernel, lengths: Iterable[int]) -> list[float]:
    seconds = []
    for length in lengths:
        y, x, z = torch.randn(3, length, WIDTH, device="cuda", dtype=torch.bfloat16)
        torch.cuda.synchronize()
        start = time.perf_counter()
        kernel(y, x, z, y.numel())
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    # PyTorch loads the reference's kernels at their first use.
    torch.nn.functional.silu(torch.ones(8, device="cuda").bfloat16().float()).mul(2).bfloat16()
    seconds = first_calls(gate(), range(37, 37 + 20 * 101, 101))
    print(
        f"30 configurations at 20 lengths: {sum(seconds):.2f} s, of which the first took "
        f"{seconds[0]:.2f} s, and a later one {statistics.median(seconds[1:]):.3f} s"
    )
    kernel = gate(key=[])
    checked = first_calls(kernel, (1 << power for power in range(12)))[1:]
    print(f"{kernel.checks} single checks: {1e3 * statistics.median(checked):.1f} ms each")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_CACHE_HOME"] = empty
        main()
