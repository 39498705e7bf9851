"""Verified configurations a second: hiptune, its compilers alone, and Kernel Tuner.

Each figure is of a whole process, on the fp32 GEMM at 2048 cubed, with no compile cache.
"""

import json
import os
import random
import subprocess
import sys
import time
from typing import Any

from harness import ONE_KERNEL, Json, gemm_launch, kernel_source, parser, run_hiptune, sizes

SIZE = 2048


def allow_large_shared_memory() -> None:
    """Kernel Tuner never asks for more than 48 KiB, and does not notice that the launch fails."""
    from cuda.bindings import driver
    from kernel_tuner.backends.nvcuda import CudaFunctions

    def ask(backend: Any, wanted: Json) -> None:
        limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        backend.smem_size = wanted["size"]
        if driver.cuFuncSetAttribute(backend.func, limit, wanted["size"])[0] != 0:
            raise SystemExit("the kernel cannot have its shared memory")

    CudaFunctions.copy_shared_memory_args = ask


def run_kernel_tuner(configurations: list[Json]) -> int:
    """Returns how many it verified and timed. Its one real parameter is an index into the list."""
    import kernel_tuner
    import numpy as np

    allow_large_shared_memory()
    generator = np.random.default_rng(0)
    a, b, c = (generator.uniform(-1, 1, (SIZE, SIZE)).astype(np.float32) for _ in range(3))
    size, two = np.int32(SIZE), np.float32(2)
    launches = [gemm_launch(parameters, SIZE) for parameters in configurations]
    results, _ = kernel_tuner.tune_kernel(
        "xgemm",
        lambda chosen: kernel_source("xgemm.hip", configurations[chosen["INDEX"]]),
        lambda chosen: (launches[chosen["INDEX"]][0], 1, 1),
        [size, size, size, two, two, a, b, c, size, size, size],
        {
            "INDEX": list(range(len(configurations))),
            "block_size_x": sorted({launch[1] for launch in launches}),
        },
        restrictions=[f"block_size_x == {[launch[1] for launch in launches]}[INDEX]"],
        smem_args={"size": lambda chosen: launches[chosen["INDEX"]][2]},
        grid_div_x=[],
        # Column-major A * B is row-major B * A.
        answer=[None] * 7 + [2 * (b @ a) + 2 * c] + [None] * 3,
        atol=1e-2,
        lang="NVCUDA",
        compiler_options=["--std=c++17", "--no-cache", "--device-as-default-execution-space"],
        quiet=True,
    )
    return sum(isinstance(result.get("time"), float) for result in results)


def time_kernel_tuner(configurations: list[Json]) -> tuple[int, float]:
    start = time.perf_counter()
    child = subprocess.run(
        [sys.executable, __file__, "--as-kernel-tuner"],
        input=json.dumps(configurations),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        env={**os.environ, "CUDA_CACHE_DISABLE": "1"},
    )
    return int(child.stdout.split()[-1]), time.perf_counter() - start


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--as-kernel-tuner", action="store_true", help="the child process's part")
    options = flags.parse_args()
    if options.as_kernel_tuner:
        print(run_kernel_tuner(json.load(sys.stdin)))
        return

    common = [
        "xgemm",
        *sizes(m=SIZE, n=SIZE, k=SIZE),
        *ONE_KERNEL,
        "--budget",
        "1000",
        "--no-cache",
    ]
    tuned = run_hiptune(options.hiptune, "tune", *common, "--strategy", "random")
    architecture = tuned.results["device"]["architecture"]
    compiled = run_hiptune(options.hiptune, "check", *common, "--arch", architecture)
    modelled = run_hiptune(options.hiptune, "tune", *common)
    tried = [
        {json.dumps(t["parameters"]) for t in run.results["trials"]} for run in (tuned, compiled)
    ]
    if tried[0] != tried[1]:
        raise SystemExit("tune and check did not try the same configurations")
    rate = len(tuned.passed) / tuned.seconds
    print(f"{tuned.results['device']['name']}, {len(os.sched_getaffinity(0))} cores")
    for name, run in (
        ("tune, random", tuned),
        ("compile only", compiled),
        ("tune, auto", modelled),
    ):
        spent = ", ".join(f"{part} {value:.1f}" for part, value in run.results["seconds"].items())
        print(f"{name}: {len(run.passed)} in {run.seconds:.1f} s ({spent})")
        for trial in run.results["trials"]:
            if trial["status"] != "ok":
                print("  ", *trial["parameters"].values(), trial["status"], trial["message"])
    print(f"random / compile only: {rate * compiled.seconds / len(compiled.passed):.1%}")
    print(f"auto / random: {len(modelled.passed) / modelled.seconds / rate:.1%}", flush=True)

    hundred = random.Random(0).sample(sorted(tried[0]), 100)
    count, seconds = time_kernel_tuner([json.loads(text) for text in hundred])
    print(f"Kernel Tuner: {count} in {seconds:.1f} s")
    print(f"hiptune / Kernel Tuner: {rate * seconds / count:.1f} times")


if __name__ == "__main__":
    main()
