"""hiptune.triton.autotune beside Triton's own, each in a process of its own with empty caches.

It needs the installed wheel, PyTorch, Triton and a GPU.
Usage: triton_autotune.py [matmul | grouped | exhaustive | warm]...
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import hiptune.triton
import torch
import triton
import triton.language as tl

DEVICE = "cuda"
SIDE = 4096
#: The experts, the width and the depth of the grouped product, and its numbers of rows per expert.
GROUPED = (8, 2048, 1024)
BATCHES = (1, 8, 32, 128, 512, 2048)


@triton.jit  # type: ignore[misc]
def grouped_product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    BAND: tl.constexpr,
) -> None:
    """Each of the grid's second indices has matrices of its own. Tiles go in bands of rows."""
    expert, across = tl.program_id(1), tl.cdiv(n, BN)
    band, place = tl.program_id(0) // (BAND * across), tl.program_id(0) % (BAND * across)
    height = tl.minimum(BAND, tl.cdiv(m, BM) - band * BAND)
    rows = (band * BAND + place % height) * BM + tl.arange(0, BM)[:, None]
    columns = place // height * BN + tl.arange(0, BN)[None, :]
    left = a + (expert * m + rows) * k + tl.arange(0, BK)[None, :]
    right = b + (expert * k + tl.arange(0, BK)[:, None]) * n + columns
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, k, BK):
        total = tl.dot(tl.load(left + start, rows < m, 0.0), tl.load(right + start * n), total)
    tl.store(c + (expert * m + rows) * n + columns, total, rows < m)


def configs_from(*lists: tuple[int, ...]) -> list[Any]:
    return [
        triton.Config({"BM": bm, "BN": bn, "BK": bk, "BAND": band}, warps, stages)
        for bm, bn, bk, band, warps, stages in itertools.product(*lists)
    ]


SHORT_LIST = configs_from((64, 128), (64, 128, 256), (32, 64), (8,), (4, 8), (3, 4))
LONG_LIST = configs_from(
    (16, 32, 64, 128, 256),
    (32, 64, 128, 256),
    (64, 128, 256),
    (1, 16, 32, 64),
    (4, 8),
    (2, 3, 4, 5),
)


def caller(kernel: Any, experts: int, m: int, n: int, k: int) -> Callable[[], Any]:
    a, b, c = (
        torch.randn(experts, *shape, device=DEVICE, dtype=torch.bfloat16)
        for shape in ((m, k), (k, n), (m, n))
    )

    def grid(meta: dict[str, int]) -> tuple[int, int]:
        return triton.cdiv(m, meta["BM"]) * (n // meta["BN"]), experts

    return lambda: kernel[grid](a, b, c, m, n, k)


def report_first_call(title: str, kernel: Any, *sizes: int) -> None:
    call = caller(kernel, *sizes)
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    ms = triton.testing.do_bench(call, return_mode="median")
    print(f"{title}: {seconds:.1f} s to {ms:.4f} ms with {kernel.best_config}", flush=True)


def matmul(tuner: Any) -> None:
    kernel = tuner.autotune(SHORT_LIST, ["m", "n", "k"])(grouped_product)
    report_first_call(f"matmul by {tuner.__name__}", kernel, 1, SIDE, SIDE, SIDE)


def grouped(tuner: Any) -> None:
    kernel = tuner.autotune(LONG_LIST, ["m"])(grouped_product)
    for m in BATCHES:
        report_first_call(f"{m} rows", kernel, GROUPED[0], m, *GROUPED[1:])


def exhaustive(tuner: Any) -> None:
    kernel = tuner.autotune(LONG_LIST, ["m"], options={"strategy": "exhaustive"})(grouped_product)
    report_first_call(
        f"{BATCHES[3]} rows, exhaustively", kernel, GROUPED[0], BATCHES[3], *GROUPED[1:]
    )


def warm(_tuner: Any) -> None:
    """The rounds alternate, and each tuner's quickest counts."""
    calls = {
        tuner.__name__: caller(
            tuner.autotune(SHORT_LIST[:2], ["m"])(grouped_product), 1, 16, 64, 32
        )
        for tuner in (triton, hiptune.triton)
    }
    least = dict.fromkeys(calls, float("inf"))
    for _, name in itertools.product(range(21), calls):
        start = time.perf_counter()
        for _ in range(500):
            calls[name]()
        least[name] = min(least[name], 1e6 * (time.perf_counter() - start) / 500)
        torch.cuda.synchronize()
    print("a warm call:", ", ".join(f"{us:.2f} us by {name}" for name, us in least.items()))


def main() -> None:
    parts = {part.__name__: part for part in (matmul, grouped, exhaustive, warm)}
    if tuner := os.environ.get("BENCHMARKED_TUNER"):
        parts[sys.argv[1]](sys.modules[tuner])
        return
    for name in sys.argv[1:] or parts:
        for tuner in ["hiptune.triton", "triton"] if name == "matmul" else ["hiptune.triton"]:
            with tempfile.TemporaryDirectory() as cache:
                own = {
                    "BENCHMARKED_TUNER": tuner,
                    "XDG_CACHE_HOME": cache,
                    "TRITON_CACHE_DIR": cache,
                }
                subprocess.run([sys.executable, __file__, name], env=os.environ | own, check=True)


if __name__ == "__main__":
    main()
