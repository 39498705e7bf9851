"""hiptune.Kernel on an RMS norm, beside Helion's tuner, torch.compile, CuPy and Triton.

It needs the installed wheel, PyTorch, CuPy and Triton, and for its last part Helion 1.4.
"""

import functools
import importlib.util
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import Any

import cupy
import hiptune
import torch
import triton
import triton.language as tl
from harness import ROOT

SOURCE = ROOT / "tests/cases/rmsnorm.hip"
ROWS, COLUMNS, EPSILON = 8192, 4096, 1e-6
PARAMETERS = {
    "COLUMNS": [COLUMNS],
    "THREADS": [32, 64, 128, 256, 512, 1024],
    "ROWS": [1, 2, 4, 8],
    "VECTOR": [1, 2, 4, 8],
    "KEEP": [0, 1],
    "UNROLL": [1, 2, 4],
    "MIN_BLOCKS": [1, 2],
}


def reference(x: Any, weight: Any, epsilon: float = EPSILON, **_: Any) -> Any:
    return torch.rms_norm(x, weight.shape, weight, epsilon)


def make_kernel(parameters: Mapping[str, Any], **more: Any) -> hiptune.Kernel:
    return hiptune.Kernel(
        SOURCE,
        "rmsnorm",
        parameters=parameters,
        constraints=["THREADS * ROWS <= 1024"],
        block=("THREADS", "ROWS"),
        grid="ceil_div(rows, ROWS)",
        outputs=["y"],
        **more,
    )


def raw_kernel(values: Mapping[str, int], rows: int) -> Callable[..., None]:
    macros = "".join(f"#define {name} {values[name]}\n" for name in PARAMETERS)
    kernel = cupy.RawKernel(macros + SOURCE.read_text(), "rmsnorm", options=("--std=c++17",))
    kernel.compile()
    return functools.partial(
        kernel, (-(-rows // values["ROWS"]),), (values["THREADS"], values["ROWS"])
    )


def tune_with_helion(x: Any, weight: Any) -> Callable[[], Any]:
    from helion.autotuner import EnumFragment, external

    def build(values: Mapping[str, int]) -> Callable[[Any, Any], Any]:
        # Its spaces have no constraints, so a block that is too large loses rows.
        fitted = {name: values[name] for name in PARAMETERS}
        fitted["ROWS"] = min(values["ROWS"], 1024 // values["THREADS"])
        kernel = raw_kernel(fitted, ROWS)

        def run(x: Any, weight: Any) -> Any:
            y = torch.empty_like(x)
            pointers = (y.data_ptr(), x.data_ptr(), weight.data_ptr())
            kernel((*pointers, cupy.int32(ROWS), cupy.float32(EPSILON)))
            return y

        return run

    tunables = {name: EnumFragment(tuple(values)) for name, values in PARAMETERS.items()}
    best = external.autotune(
        tunables, build, (x, weight), baseline_fn=reference, autotune_log_level=40
    )
    return functools.partial(build(best), x, weight)


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (4, 8)], key=["rows"])
@triton.jit
def triton_kernel(y, x, weight, rows, epsilon):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN201
    """Only the host's share of its launch is timed, so it need not be an RMS norm."""
    tl.store(y + rows, (tl.load(x) * tl.load(weight) + epsilon).to(tl.bfloat16))


def host_microseconds(calls: Mapping[str, Callable[[], Any]]) -> dict[str, float]:
    """Times the calls in turns, in batches that fit the queue."""
    batch = 200
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(51):
        for name, call in calls.items():
            start = time.perf_counter()
            for _ in range(batch):
                call()
            samples[name].append(1e6 * (time.perf_counter() - start) / batch)
            torch.cuda.synchronize()
    return {name: statistics.median(own) for name, own in samples.items()}


def kernel_microseconds(calls: Mapping[str, Callable[[], Any]]) -> dict[str, float]:
    """Times the calls in turns with CUPTI, each after a read that flushes the cache."""
    flushed = torch.zeros(1 << 26, device="cuda")
    rounds = 101
    for call in calls.values():
        call()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(rounds):
            for call in calls.values():
                flushed.sum()
                call()
        torch.cuda.synchronize()
    events = sorted(profile.events(), key=lambda event: event.time_range.start)
    times = [event.device_time for event in events if event.name.startswith(("rmsnorm", "triton"))]
    if len(times) != rounds * len(calls):
        raise SystemExit(f"expected one kernel a call, but saw {len(times)} in all")
    return {name: statistics.median(times[i :: len(calls)]) for i, name in enumerate(calls)}


def show(title: str, figures: Mapping[str, float]) -> None:
    print(
        f"{title}:", ", ".join(f"{name} {value:.2f}" for name, value in figures.items()), flush=True
    )


def compare_host_times(winner: Mapping[str, int], tensors: list[Any]) -> None:
    rows = 8
    y, x, weight = (tensor[:rows] if tensor.dim() > 1 else tensor for tensor in tensors)
    a, b, c = (cupy.from_dlpack(tensor.view(torch.int16)) for tensor in (y, x, weight))
    kernel = make_kernel({name: [value] for name, value in winner.items()})
    raw = raw_kernel(winner, rows)
    count, epsilon = cupy.int32(rows), cupy.float32(EPSILON)
    on_grid = triton_kernel[(1,)]
    calls = {
        "hiptune on CuPy": lambda: kernel(a, b, c, rows, EPSILON),
        "RawKernel": lambda: raw((a, b, c, count, epsilon)),
        "hiptune on PyTorch": lambda: kernel(y, x, weight, rows, EPSILON),
        "triton.autotune": lambda: on_grid(y, x, weight, rows, EPSILON),
    }
    show("host time of a warm call, us", host_microseconds(calls))


def main() -> None:
    x = torch.randn(ROWS, COLUMNS, device="cuda", dtype=torch.bfloat16)
    y, weight = torch.empty_like(x), torch.randn_like(x[0])
    kernel = make_kernel(PARAMETERS, reference=reference)
    start = time.perf_counter()
    kernel(y, x, weight, ROWS, EPSILON)
    torch.cuda.synchronize()
    own_seconds = time.perf_counter() - start
    print(f"the first call took {own_seconds:.2f} s", kernel.results, sep="\n", flush=True)
    torch.testing.assert_close(y, reference(x, weight), rtol=0.02, atol=1e-3)
    compare_host_times(kernel.configuration(y, x, weight, ROWS, EPSILON), [y, x, weight])

    compiled = torch.compile(reference)
    calls = {
        "hiptune": lambda: kernel(y, x, weight, ROWS, EPSILON),
        "torch.compile": lambda: compiled(x, weight),
    }
    show("kernel time, us", kernel_microseconds(calls))
    if importlib.util.find_spec("helion") is None:
        return
    start = time.perf_counter()
    helions = tune_with_helion(x, weight)
    show("seconds to the winner", {"hiptune": own_seconds, "Helion": time.perf_counter() - start})
    show("kernel time, us", kernel_microseconds(calls | {"Helion": helions}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ |= {"XDG_CACHE_HOME": empty, "CUPY_CACHE_DIR": empty, "CUDA_CACHE_DISABLE": "1"}
        main()
