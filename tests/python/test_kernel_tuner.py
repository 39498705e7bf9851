"""hiptune.kernel_tuner, on the first backend that has a device."""

import json
from pathlib import Path
from typing import Any

import hiptune
import numpy
import pytest
from hiptune.kernel_tuner import (
    file_utils,
    kernelbuilder,
    run_kernel,
    strategies,
    tune_kernel,
    util,
)
from hiptune.kernel_tuner.observers import NVMLObserver, RegisterObserver

pytestmark = pytest.mark.filterwarnings("ignore:there is no GPU")

ADD = """
__global__ void add(float* c, float* a, int n) {
  const int i = blockIdx.x * block_size_x + threadIdx.x;
  if (i < n) c[i] += a[i] + kernel_tuner;
}
"""
A = numpy.arange(100, dtype="float32")
ARGUMENTS = [numpy.ones_like(A), A, numpy.int32(100)]
ANSWER = [A + 2, None, None]


def tune(source: Any = ADD, blocks: tuple[int, ...] = (32, 64), **more: Any) -> Any:
    return tune_kernel(
        "add", source, 100, ARGUMENTS, {"block_size_x": blocks}, iterations=1, quiet=True, **more
    )


def test_results_metrics_restrictions_and_objectives() -> None:
    results, environment = tune(
        blocks=(2048, 16, 32, 48, 64),
        answer=ANSWER,
        restrictions=["block_size_x > 16", lambda p: p["block_size_x"] != 48],
        metrics={"rate": lambda p: 1 / p["time"], "width": "block_size_x * rate / rate"},
        observers=[RegisterObserver()],
        objective="width",
        objective_higher_is_better=True,
        strategy=strategies.genetic_algorithm,
    )
    assert sorted(result["block_size_x"] for result in results) == [32, 64]
    assert all(result["rate"] == 1 / result["time"] and "num_regs" in result for result in results)
    assert environment["best_config"]["block_size_x"] == 64 and (ARGUMENTS[0] == 1).all()
    assert len(util.get_pareto_results(results, ["width", "block_size_x"], [True, False])) == 2
    json.dumps((results, environment))


def test_a_wrong_answer_raises_and_verify_has_the_last_word() -> None:
    with pytest.raises(RuntimeError, match="verification failed for: block_size_x="):
        tune(answer=[A, None, None])
    with pytest.raises(RuntimeError, match="verification failed"):
        tune(answer=ANSWER, verify=lambda answer, results: False)

    def has_the_sum(answer: Any, results: Any, atol: float) -> bool:
        return bool(abs(results[0].sum() - answer[0]) < atol and results[1] is None)

    assert len(tune(answer=[(A + 2).sum(), None, None], verify=has_the_sum)[0]) == 2


def test_a_generated_source_has_its_own_failures_and_grid() -> None:
    def source(p: dict[str, Any]) -> str:
        blocks = -(-100 // p["block_size_x"])
        return f'static_assert(grid_size_x == {blocks} && {p["block_size_x"]} != 16, "no");{ADD}'

    results, _ = tune(source, blocks=(16, 32, 64), answer=ANSWER)
    assert [result.get("__error__") for result in results] == [
        util.CompilationFailedConfig(),
        None,
        None,
    ]
    file_utils.store_output_file("t4", results, {"block_size_x": ()})
    assert [row["invalidity"] for row in json.loads(Path("t4.json").read_text())["results"]][
        :2
    ] == ["compile", "correct"]


def test_a_cache_is_continued_even_if_unclosed_and_can_be_replayed() -> None:
    first, _ = tune(blocks=(32,), cache="cache")
    file = Path("cache.json")
    file.write_text("\ufeff" + file.read_text().removesuffix("}\n}") + ",\r\n")
    both, _ = tune(cache="cache")
    assert both[0] == first[0] and list(json.loads(file.read_text())["cache"]) == ["32", "64"]
    replayed, _ = tune(
        cache="cache",
        simulation_mode=True,
        strategy="random_sample",
        strategy_options={"max_fevals": 1},
    )
    assert len(replayed) == 1 and replayed[0] in both
    with pytest.raises(ValueError, match="has the kernel_name add, not other"):
        tune_kernel("other", ADD, 100, ARGUMENTS, {"block_size_x": [32]}, cache="cache")


def test_run_kernel_takes_constants_structs_and_shared_memory() -> None:
    source = """
    struct Line { float slope; int offset; };
    __constant__ float table[4];
    __global__ void draw(float* y, Line line) {
      extern __shared__ float staged[];
      staged[threadIdx.x] = table[threadIdx.x];
      __syncthreads();
      y[4 * blockIdx.x + threadIdx.x] = line.slope * staged[3 - threadIdx.x] + line.offset + EXTRA;
    }"""
    line = numpy.array((2, 10), [("slope", "f4"), ("offset", "i4")])[()]
    y, same = run_kernel(
        "draw",
        source,
        lambda p: 8,
        [numpy.zeros((2, 4), "f"), line],
        {"threads": 4},
        block_size_names=["threads"],
        cmem_args={"table": A[:4]},
        smem_args={"size": "4 * threads"},
        defines={"EXTRA": lambda p: 25 * p["threads"]},
    )
    assert y.tolist() == [[116, 114, 112, 110]] * 2 and same is line


def test_a_python_kernel_follows_its_arguments() -> None:
    add = kernelbuilder.PythonKernel(
        "add", ADD, 100, ARGUMENTS, {"block_size_x": 32}, outputs=[True, False, False]
    )
    assert (add(A, A, numpy.int32(100))[0] == 2 * A + 1).all()
    assert (add(A, A, numpy.int32(1))[0][1:] == A[1:]).all()


def test_what_is_not_supported_is_named() -> None:
    unsupported: list[tuple[dict[str, Any], str]] = [
        ({"lang": "OpenCL"}, "lang='OpenCL'"),
        ({"texmem_args": {"t": A}}, "texmem_args"),
        ({"observers": [object()]}, "observers=..object"),
        ({"strategy": json}, "strategy="),
        ({"source": [ADD, ADD]}, "kernel_source"),
    ]
    for more, words in unsupported:
        with pytest.raises(NotImplementedError, match=words):
            tune(**more)
    with pytest.raises(NotImplementedError, match="core_freq"):
        NVMLObserver(["nvml_energy", "core_freq"])
    with pytest.raises(hiptune.Error, match="undeclared"):
        tune(ADD.replace("a[i]", "undeclared"), blocks=(32,))


def test_names_defines_and_options_mean_what_they_do_there() -> None:
    source = """__global__ void f(int* out, int* nothing) {
      const int TILE = 1;
      if (!nothing) out[0] = blockDim.x, out[1] = T * TILE, out[2] = U + Q, out[3] = gridDim.x; }"""
    (out, _) = run_kernel(
        "f",
        source,
        "ceil(T * 20.5)",
        [numpy.zeros(4, "i"), numpy.zeros(0, "i")],
        {"BLOCK_SIZE_X": 32, "T": 2, "TILE": 3},
        defines={"T": lambda p: 4 * p["T"], "U": "T*TILE"},
        compiler_options=["-D", "Q=5", "-arch", "sm_80"],
    )
    assert out.tolist() == [32, 8, 11, 2]


def test_the_times_that_scripts_read_are_there() -> None:
    results, environment = tune(
        metrics={"seconds": "compile_time / 1000"},
        observers=[RegisterObserver()],
        objective=["time"],
        objective_higher_is_better=False,
    )
    assert results[0]["seconds"] == results[0]["compile_time"] / 1000
    assert environment["overhead_time"] == environment["total_benchmark_time"] == 0
    file_utils.store_output_file("t4", results, {"block_size_x": []})
    assert "null" not in Path("t4.json").read_text()
    Path("other.json").write_text('{"mine": 1}')
    with pytest.raises(ValueError, match="would be overwritten"):
        file_utils.store_output_file("other", results, {"block_size_x": []})


def test_a_cache_notices_a_changed_source_and_keeps_the_rows_of_another_job() -> None:
    def another_job(row: Any) -> int:
        if row["block_size_x"] == 32:
            tune(blocks=(16,), cache="real.json")
        return 0

    Path("link.json").symlink_to("real.json")
    tune(blocks=(8,), cache="real.json")
    Path("real.json").chmod(0o600)
    tune(cache="link.json", metrics={"nothing": another_job})
    assert set(json.loads(Path("real.json").read_text())["cache"]) == {"8", "16", "32", "64"}
    assert Path("link.json").is_symlink() and Path("real.json").stat().st_mode & 0o777 == 0o600
    with pytest.raises(RuntimeError, match="verification failed"):
        tune(ADD.replace("+= a", "-= a"), cache="real.json", answer=ANSWER)
