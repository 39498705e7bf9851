"""Ten separate runs each of xaxpy and xgemm. Their winners are then timed together, by CUPTI."""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import ONE_KERNEL, Json, gemm_launch, kernel_source, parser, run_hiptune, sizes

LENGTH = 2**28
SIZE = 3072
SIZES = {"xaxpy": sizes(n=LENGTH), "xgemm": sizes(m=SIZE, n=SIZE, k=SIZE) + ONE_KERNEL}
ROUNDS = 21
OPTIONS = ("--std=c++17", "--ftz=false", "--device-as-default-execution-space")
Launch = Callable[[], None]


def launcher(tuner: str) -> Callable[[Json], Launch]:
    """All winners of a tuner run on the same random data."""
    import cupy
    import numpy as np

    def data(count: int) -> Any:
        return cupy.random.uniform(-1, 1, count, dtype=np.float32)

    two = np.float32(2)
    if tuner == "xaxpy":
        arguments: tuple[Any, ...] = (np.int64(LENGTH), two, data(LENGTH), data(LENGTH))
    else:
        arguments = (*[np.int32(SIZE)] * 3, two, two, *(data(SIZE**2) for _ in range(3)))
    leading = [np.int32(SIZE)] * 3 if tuner == "xgemm" else []
    start = arguments[-1].copy()
    flush = cupy.zeros(2**25, dtype=np.float32)

    def launch(kernel: Any, blocks: int, threads: int, shared: int = 0) -> None:
        arguments[-1][...] = start
        flush.sum()
        kernel.max_dynamic_shared_size_bytes = shared
        kernel((blocks,), (threads,), (*arguments, *leading), shared_mem=shared)
        cupy.cuda.Device().synchronize()

    def compiled(parameters: Json) -> Launch:
        source = kernel_source(f"{tuner}.hip", parameters)
        kernel = cupy.RawKernel(source, tuner, options=OPTIONS)
        kernel.compile()
        if tuner == "xgemm":
            return partial(launch, kernel, *gemm_launch(parameters, SIZE))
        per_block = parameters["BLOCK"] * parameters["ITEMS"] * parameters["VECTOR"]
        return partial(launch, kernel, LENGTH // per_block, parameters["BLOCK"])

    return compiled


def profiled_milliseconds(tuner: str, launches: list[Launch]) -> list[float]:
    from torch.profiler import ProfilerActivity, profile

    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        for launch in launches * ROUNDS:
            launch()
    spans = sorted(
        (event.time_range.start, event.time_range.elapsed_us() / 1e3)
        for event in profiler.events()
        if event.name == tuner
    )
    if len(spans) != len(launches) * ROUNDS:
        raise SystemExit(f"CUPTI saw {len(spans)} launches")
    return [
        statistics.median(span[1] for span in spans[i :: len(launches)])
        for i in range(len(launches))
    ]


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--runs", type=int, default=10)
    flags.add_argument("--tuners", nargs="+", choices=SIZES, default=list(SIZES))
    flags.add_argument("--time-limit", help="for each run, in place of the default")
    options = flags.parse_args()
    limit = ["--time-limit", options.time_limit] if options.time_limit else []
    for tuner in options.tuners:
        runs = [
            run_hiptune(options.hiptune, "tune", tuner, *SIZES[tuner], "--seed", seed, *limit)
            for seed in range(options.runs)
        ]
        for run in runs:
            parameters = run.results["best"]["parameters"].values()
            print(f"{len(run.passed)} rows in {run.seconds:.1f} s:", *parameters, flush=True)
        winners = [run.results["best"] for run in runs]
        compiled = launcher(tuner)
        times = profiled_milliseconds(tuner, [compiled(best["parameters"]) for best in winners])
        errors = [best["time_ms"] / time - 1 for best, time in zip(winners, times, strict=True)]
        print(
            f"{tuner}: the winners lie within {max(times) / min(times) - 1:.2%}; published times "
            f"differ from CUPTI's by {min(errors):+.2%} to {max(errors):+.2%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
