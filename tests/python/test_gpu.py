"""PyTorch and CuPy. With PyTorch but no GPU, the tests that need none use the cpu backend."""

import subprocess
import sys
from typing import Any

import hiptune
import pytest

from kernels import CASES, by_value, narrow_sum, scale

torch = pytest.importorskip("torch")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="there is no GPU")


def tensors(n: int = 1000) -> tuple[Any, Any]:
    return torch.zeros(n, device=DEVICE), torch.rand(n, device=DEVICE)


def test_a_faulting_candidate_leaves_the_process_and_its_tensors_well() -> None:
    kernel = scale(faults=(1, 2, 3, 4, 0))
    y, x = tensors()
    before = x.clone()
    with torch.no_grad():
        kernel(y, torch.nn.Parameter(x), 1000, 3.0)
    assert torch.equal(y, 3 * before) and torch.equal(x, before)
    assert kernel.results and [
        t.parameters["FAULT"] for t in kernel.results.trials if t.status == "ok"
    ] == [0]
    pytest.importorskip("pandas")
    assert len(kernel.results.to_dataframe()) == 5


def test_bfloat16_and_fp8() -> None:
    kernel = narrow_sum(lambda wide, tiny, y: wide.float() + tiny.float())
    y, x = tensors(32)
    wide, tiny = x.bfloat16(), (-x).to(torch.float8_e4m3fn)
    kernel(y, wide, tiny)
    assert torch.equal(y, wide.float() + tiny.float())


@needs_gpu
def test_the_current_stream_and_graphs() -> None:
    kernel = scale(key=[])
    y, x = tensors()
    with pytest.raises(ValueError, match="x is on the host, but y is on"):
        kernel(y, x.cpu(), 1000, 3.0)
    kernel(y, x, 1000, 3.0)
    graph = torch.cuda.CUDAGraph()
    # The graph holds the launch only if that went to the current stream.
    with torch.cuda.graph(graph):
        kernel(y, x, 1000, 5.0)
        with pytest.warns(match="a graph gets the baseline"):
            kernel(y[:99], x[:99], 99, 7.0)
    x.fill_(2)
    graph.replay()
    assert bool((y[:99] == 14).all() and (y[99:] == 10).all())
    other, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=other), torch.cuda.stream(torch.cuda.default_stream()):
        kernel(y, x, 1000, 4.0, stream=other)
    assert bool((y[99:] == 10).all())
    graph.replay()
    assert bool((y == 8).all())


@needs_gpu
def test_atomics_agree_with_themselves() -> None:
    source = """__global__ void total(float* y, const float* x) {
      atomicAdd(y, x[blockIdx.x * BLOCK + threadIdx.x]); }"""
    kernel = hiptune.Kernel(
        source,
        "total",
        parameters={"BLOCK": [64, 256, 1024]},
        block="BLOCK",
        grid="x.size // BLOCK",
        inouts="y",
    )
    results = kernel.tune(tensors(1)[0], torch.randn(1 << 18, device=DEVICE))
    assert [trial.status for trial in results.trials] == ["ok"] * 3


@needs_gpu
def test_a_search_takes_the_memory_that_pytorch_only_caches() -> None:
    y, x = tensors(1 << 20)
    torch.empty(torch.cuda.mem_get_info()[0] - (1 << 28), dtype=torch.uint8, device=DEVICE)
    kernel = scale()
    kernel(y, x, len(x), 3.0)
    assert kernel.results and torch.equal(y, 3 * x)


@needs_gpu
def test_a_call_whose_copies_cannot_fit_runs_the_baseline() -> None:
    torch.cuda.empty_cache()
    x = torch.ones(torch.cuda.mem_get_info()[0] // 6, device=DEVICE)
    y = tensors()[0]
    with pytest.warns(match=r"would need [\d.]+ GiB"):
        scale(reference=lambda x, alpha, **_: alpha * x[:1000])(y, x, 1000, 3.0)
    assert bool((y == 3).all())
    del x
    torch.cuda.empty_cache()


@needs_gpu
def test_large_results_are_judged_with_one_answer_at_a_time() -> None:
    y, x = tensors(1 << 28)
    trials = by_value(scale(faults=(1, 2, 4, 0)).tune(y, x, len(x), 3.0), "FAULT")
    assert [trial.status for trial in trials] == ["ok"] + ["wrong_result"] * 3


@needs_gpu
def test_the_example_transformer_trains_and_decodes() -> None:
    example = CASES.parents[1] / "docs/examples/transformer.py"
    assert b"decoding match" in subprocess.check_output([sys.executable, "-B", example])


@needs_gpu
def test_an_output_of_jax_is_refused_and_an_input_is_taken(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    x, y = jax.numpy.arange(64.0), tensors(64)[0]
    kernel = scale(reference=lambda x, alpha, **_: alpha * torch.from_dlpack(x))
    with pytest.raises(ValueError, match="y is written, but the array is read-only or immutable"):
        kernel(x + 1, x, 64, 3.0)
    kernel(y, x, 64, 3.0)
    assert y[5] == 15


@needs_gpu
def test_cupy_on_its_current_stream() -> None:
    cupy = pytest.importorskip("cupy")
    kernel = scale(faults=(1, 0))
    y, x = cupy.zeros(1000, "f"), cupy.arange(1000, dtype="f")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.cuda.Device().synchronize()
        kernel(y, x, 1000, 3.0)
        assert bool((y == 3 * x).all())
        with pytest.raises(hiptune.Error, match="none of 2 configurations passed"):
            kernel(y, cupy.arange(2000, dtype="f")[::2], 1000, 3.0)
        stream.begin_capture()
        kernel(y, x, 1000, 5.0)
        graph = stream.end_capture()
        assert bool((y == 3 * x).all())
        graph.launch()
        assert bool((y == 5 * x).all())


@needs_gpu
def test_energy_is_within_what_a_gpu_can_draw() -> None:
    results = scale(parameters={"BLOCK": [32, 256], "FAULT": [0]}).tune(
        *tensors(1 << 24), 1 << 24, 3.0, objective=("time", "energy")
    )
    assert results.pareto_front[0].parameters["BLOCK"] == 256
    for trial in results.trials:
        assert 20 < trial.metrics["power"] < 2000
        assert trial.metrics["energy"] == pytest.approx(
            1e-3 * trial.metrics["time"] * trial.metrics["power"], rel=0.3
        )
