"""PyTorch and CuPy. With PyTorch but no GPU, the tests that need none use the cpu backend."""

from typing import Any

import hiptune
import pytest

from kernels import narrow_sum, scale

torch = pytest.importorskip("torch")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="there is no GPU")


def tensors(n: int = 1000) -> tuple[Any, Any]:
    return torch.zeros(n, device=DEVICE), torch.rand(n, device=DEVICE)


def test_a_faulting_candidate_leaves_the_process_and_its_tensors_well() -> None:
    kernel = scale(faults=(1, 2, 3, 4, 0))
    y, x = tensors()
    before = x.clone()
    kernel(y, torch.nn.Parameter(x), 1000, 3.0)
    assert torch.equal(y, 3 * before) and torch.equal(x, before)
    assert kernel.results and [
        t.parameters["FAULT"] for t in kernel.results.trials if t.status == "ok"
    ] == [0]
    assert len(kernel.results.to_dataframe()) == 5
    with pytest.raises(ValueError, match="x is not contiguous"):
        kernel(y, tensors(2000)[1][::2], 1000, 3.0)


def test_bfloat16_and_fp8() -> None:
    kernel = narrow_sum(lambda wide, tiny, y: wide.float() + tiny.float())
    y, x = tensors(32)
    wide, tiny = x.bfloat16(), (-x).to(torch.float8_e4m3fn)
    kernel(y, wide, tiny)
    assert torch.equal(y, wide.float() + tiny.float())


def test_torch_compile_takes_the_call_into_one_graph() -> None:
    kernel = scale()

    def model(x: Any) -> Any:
        y = torch.empty_like(x)
        kernel(y, x + 1, x.numel(), 3.0)
        return y * 2

    x = tensors()[1]
    compiled = torch.compile(
        model, fullgraph=True, backend="inductor" if DEVICE == "cuda" else "aot_eager"
    )
    assert torch.allclose(compiled(x), 6 * (x + 1))


@needs_gpu
def test_the_current_stream_and_graphs() -> None:
    kernel = scale()
    y, x = tensors()
    with pytest.raises(ValueError, match="x is on the host, but y is on"):
        kernel(y, x.cpu(), 1000, 3.0)
    kernel(y, x, 1000, 3.0)
    graph = torch.cuda.CUDAGraph()
    # The graph holds the launch only if that went to the current stream.
    with torch.cuda.graph(graph):
        kernel(y, x, 1000, 5.0)
        with pytest.raises(hiptune.Error, match="before capturing a graph"):
            kernel(y, x, 999, 5.0)
    x.fill_(2)
    graph.replay()
    assert bool((y == 10).all())


@needs_gpu
def test_cupy_on_its_current_stream() -> None:
    cupy = pytest.importorskip("cupy")
    kernel = scale(faults=(1, 0))
    y, x = cupy.zeros(1000, "f"), cupy.arange(1000, dtype="f")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.cuda.Device().synchronize()
        kernel(y, x, 1000, 3.0)
        assert bool((y == 3 * x).all())
        with pytest.raises(ValueError, match="x is not contiguous"):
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
