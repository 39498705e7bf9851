"""What real calls cost a Kernel: checks for many lengths, and a search on a large cache.

It needs the installed wheel and PyTorch. Usage: python_calls.py [GIB]
"""

import os
import sys
import tempfile
import threading
import time
from typing import Any

import hiptune
import torch

TWICE = """__global__ void twice(float* y, const float* x, int n) {
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * BLOCK + threadIdx.x;
    if (i < n) y[i] = 2 * x[i]; } }"""
PUT = """#include <cuda_bf16.h>
__global__ void put(__nv_bfloat16* cache, const __nv_bfloat16* rows, const long* slots) {
  for (int i = threadIdx.x; i < 1024; i += BLOCK)
    cache[slots[blockIdx.x] * 1024 + i] = rows[blockIdx.x * 1024 + i]; }"""
GIB = 1 << 30


def twice() -> hiptune.Kernel:
    return hiptune.Kernel(
        TWICE,
        "twice",
        parameters={"BLOCK": [64, 256], "ITEMS": [1, 4]},
        block="BLOCK",
        grid="ceil_div(n, BLOCK * ITEMS)",
        outputs="y",
        key=[],
        reference=lambda x, **_: 2 * x,
    )


def count_checks() -> None:
    x, y = torch.randn(4096, device="cuda"), torch.empty(4096, device="cuda")
    for which in ("first", "second"):
        kernel, start = twice(), time.perf_counter()
        for n in range(4096, 0, -1):
            kernel(y[:n], x[:n], n)
        seconds = time.perf_counter() - start
        print(f"4,096 lengths cost the {which} kernel {kernel.checks} checks and {seconds:.1f} s")


def measure_search(title: str, kernel: hiptune.Kernel, *arguments: Any) -> None:
    """The device's free memory is sampled, so the figure has the worker's own memory in it."""
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    free = [torch.cuda.mem_get_info()[0]]
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(0.005):
            free.append(torch.cuda.mem_get_info()[0])

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        kernel(*arguments)
    finally:
        is_over.set()
        watcher.join()
    seconds = time.perf_counter() - start
    print(f"{title}: {seconds:.1f} s, and {(free[0] - min(free)) / GIB:.1f} GiB", flush=True)


def search_on_cache(gib: int) -> None:
    def reference(cache: Any, rows: Any, slots: Any) -> None:
        cache[slots] = rows

    kernel = hiptune.Kernel(
        PUT,
        "put",
        parameters={"BLOCK": [32, 64, 128, 256]},
        block="BLOCK",
        grid="slots.size",
        inouts="cache",
        reference=reference,
    )
    cache = torch.zeros(gib * GIB // 2048, 1024, device="cuda", dtype=torch.bfloat16)
    rows, slots = torch.randn_like(cache[:64]), torch.arange(64, device="cuda")
    measure_search(f"64 rows into a cache of {gib} GiB", kernel, cache, rows, slots)


def search_on_input() -> None:
    kernel = hiptune.Kernel(
        "__global__ void pick(float* y, const float* x) { y[blockIdx.x] = x[blockIdx.x * 4096L]; }",
        "pick",
        block=1,
        grid="y.size",
        outputs="y",
        reference=lambda x, **_: x[::4096],
    )
    x = torch.randn(GIB, device="cuda")
    measure_search("a small result from 4 GiB", kernel, torch.empty_like(x[::4096]), x)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_CACHE_HOME"] = empty
        if len(sys.argv) == 1:
            count_checks()
            search_on_input()
        for size in sys.argv[1:] or (1, 8):
            search_on_cache(int(size))
