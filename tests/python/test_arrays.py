"""The arrays, structs and templates that real kernels take."""

import copy
import pickle
from pathlib import Path
from typing import Any

import hiptune
import numpy
import pytest

from kernels import CASES, by_value, scale, vectors

ROWS = """__global__ void rows(float* y, const float* x, int stride) {
  const int i = blockIdx.x * stride + threadIdx.x;
  y[i] = 2 * x[i]; }"""


def matrix(*shape: int) -> Any:
    return numpy.random.default_rng(1).random(shape, "float32")


def times_alpha(x: Any, alpha: float, **_: Any) -> Any:
    return alpha * x


@pytest.mark.parametrize("reference", [None, lambda x, **_: 2 * x])
def test_views_of_one_buffer_keep_their_gaps(reference: Any) -> None:
    kernel = hiptune.Kernel(
        ROWS, "rows", block="y.shape[1]", grid="y.shape[0]", outputs="y", reference=reference
    )
    fused = matrix(8, 48)
    wanted = fused.copy()
    wanted[:, :16] = 2 * fused[:, 16:32]
    kernel(fused[:, :16], fused[:, 16:32], 48)
    assert (fused == wanted).all()
    kernel(fused[::-1, :16], fused[::-1, :16], -48)
    assert (fused[:, :16] == 2 * wanted[:, :16]).all() and (fused[:, 16:] == wanted[:, 16:]).all()


def test_a_view_whose_strides_the_kernel_cannot_know_never_runs() -> None:
    y, x = vectors()[0], vectors(200)[1][::2]
    for changes in ({"reference": None}, {"when_untuned": "use_nearest", "key": []}):
        for view in (x, matrix(10, 10).T):
            with pytest.raises(ValueError, match=r"no argument gives the kernel x\.stride"):
                scale(**changes)(y, view, 100, 3.0)
    with pytest.raises(hiptune.Error, match="none of 1 configurations passed"):
        scale()(y, x, 100, 3.0)
    assert not y.any()


def test_strides_are_in_expressions() -> None:
    kernel = hiptune.Kernel(
        ROWS, "rows", block=4, grid=2, outputs="y", constraints="x.stride(0) == stride"
    )
    kernel(matrix(2, 8)[:, :4], matrix(2, 8)[:, :4], 8)
    with pytest.raises(hiptune.Error, match="stride"):
        kernel(matrix(2, 8)[:, :4], matrix(2, 8)[:, :4], 4)


def test_any_address_is_checked_as_it_is_aligned_and_an_empty_grid_does_nothing() -> None:
    kernel = scale()
    y, x = vectors()
    kernel(y[:0], x[:0], 0, 3.0)
    assert kernel.results is None
    kernel(y[1:], x[1:], 99, 3.0)
    assert y[0] == 0 and (y[1:] == 3 * x[1:]).all()


def test_a_workspace_may_differ_and_the_message_says_so() -> None:
    source = """__global__ void total(float* y, float* parts, const float* x) {
      float sum = 0;
      for (int i = threadIdx.x; i < 100; i += BLOCK) sum += x[i];
      parts[threadIdx.x] = sum;
      __syncthreads();
      if (threadIdx.x > 0) return;
      for (int i = 1; i < BLOCK; ++i) sum += parts[i];
      *y = sum; }"""

    def rows(**roles: Any) -> list[hiptune.Trial]:
        kernel = hiptune.Kernel(
            source, "total", parameters={"BLOCK": [4, 8]}, block="BLOCK", grid=1, **roles
        )
        return by_value(kernel.tune(vectors(1)[0], vectors(8)[0], vectors()[1]), "BLOCK")

    assert [row.status for row in rows(outputs="y", workspaces="parts")] == ["ok", "ok"]
    with pytest.warns():
        assert "name parts in `workspaces`" in rows(outputs=["y", "parts"])[1].message


def test_each_output_has_its_own_tolerance() -> None:
    source = """__global__ void both(float* a, float* b, const float* x) {
      a[threadIdx.x] = 1.01f * x[threadIdx.x];
      b[threadIdx.x] = (LOOSE ? 1.01f : 1) * x[threadIdx.x]; }"""
    kernel = hiptune.Kernel(
        source,
        "both",
        parameters={"LOOSE": [0, 1]},
        block=100,
        grid=1,
        outputs=["a", "b"],
        tolerance={"a": {"relative": 0.05}},
        reference=lambda x, **_: {"a": x, "b": x},
    )
    trials = by_value(kernel.tune(vectors()[0], *vectors()), "LOOSE")
    assert [trial.status for trial in trials] == ["ok", "wrong_result"]


@pytest.mark.parametrize("member", ["", "\n#if 1\n#endif\n"])
def test_a_struct_is_a_dict(member: str) -> None:
    source = f"""
      struct Shape {{ using index = unsigned long; index n; bool negates; }};
      struct Job : Shape {{ {member} const void *__restrict__ x, *bias; float* y; }};
      __global__ void f(const Job job, float alpha) {{
        const float* x = (const float*)job.x;
        if (threadIdx.x < job.n && !job.bias) job.y[threadIdx.x] = alpha * x[threadIdx.x]; }}"""
    kernel = hiptune.Kernel(
        source,
        "f",
        block="job.x.size",
        grid="ceil_div(job.n, 100)",
        outputs="job.y",
        reference=lambda job, alpha: alpha * job["x"],
    )
    y, x = vectors()
    if member:
        # Only the dict tells the members of this one.
        job = {"n": numpy.uint64(100), "negates": numpy.False_, "x": x, "bias": None, "y": y}
    else:
        job = {"y": y, "x": x, "n": 100}
    for alpha in (2.0, 3.0):
        kernel(job, alpha)
        assert (y == alpha * x).all()
    with pytest.raises(TypeError, match="job has no member 'z'"):
        kernel(job | {"z": 1}, 2.0)


def test_a_library_in_the_include_paths_hides_no_signature() -> None:
    Path("c10").mkdir()
    Path("c10/odd.h").write_text("#if 0\nvoid f() {\n#endif\n")
    kernel = hiptune.Kernel(
        "#include <c10/odd.h>\n" + ROWS, "rows", block=4, grid=1, outputs="y", include_paths=["."]
    )
    y, x = vectors(4)
    kernel(y, x, 4)
    assert (y == 2 * x).all()


def test_a_template_takes_its_types_from_the_arguments() -> None:
    source = """template <class Out, typename In, int FACTOR>
      __global__ void f(Out* y, const In* x) { y[threadIdx.x] = FACTOR * x[threadIdx.x]; }"""
    for name in ("f", "f<Out, In, FACTOR>"):
        kernel = hiptune.Kernel(
            source, name, parameters={"FACTOR": [2]}, block=8, grid=1, outputs="y"
        )
        for out, given in (("float64", "float32"), ("float32", "int64")):
            y, x = numpy.zeros(8, out), numpy.arange(8, dtype=given)
            kernel(y, x)
            assert (y == 2 * x).all()


def test_large_arrays_are_checked_with_fewer_copies_and_as_well() -> None:
    def reference(y: Any, x: Any, alpha: float, **_: Any) -> None:
        x *= alpha
        y[:100] = x[:100]

    y, x = vectors(1 << 23)
    kernel = scale(
        faults=(1, 4, 0), reference=reference, ranges={"x": (0, 1), "y": (0, 1)}, iters=1
    )
    right, wrong, stray = by_value(kernel.tune(y, x, 100, 3.0), "FAULT")
    assert "y[7]" in wrong.message and "x has changed" in stray.message and right.status == "ok"
    assert not y.any() and (x == vectors(1 << 23)[1]).all()


def test_an_exporter_that_copies_is_refused_and_any_other_is_taken() -> None:
    class Wrapper:
        def __init__(self, array: Any, copies: bool) -> None:
            self.array, self.copies = array, copies

        def __dlpack__(self) -> Any:
            return (self.array.copy() if self.copies else self.array).__dlpack__()

    kernel = scale(reference=None)
    y, x = vectors()
    with pytest.raises(TypeError, match=r"y cannot be read .* exports a copy"):
        kernel(Wrapper(y, copies=True), x, 100, 3.0)
    kernel(Wrapper(y, copies=False), x, 100, 3.0)
    assert (y == 3 * x).all()
    immutable = type("Array", (Wrapper,), {"__module__": "jaxlib._jax"})
    with pytest.raises(ValueError, match="y is written, but the array is read-only or immutable"):
        kernel(immutable(y, copies=False), x, 100, 3.0)


def test_a_stream_that_is_none_is_refused_before_the_launch() -> None:
    y, x = vectors()
    with pytest.raises(TypeError, match="stream is a str"):
        scale()(y, x, 100, 3.0, stream="default")
    assert not y.any()


def test_a_kernel_and_its_results_are_copied_and_pickled() -> None:
    kernel = scale(reference=times_alpha)
    kernel(*vectors(), 100, 3.0)
    for other in (copy.deepcopy(kernel), pickle.loads(pickle.dumps(kernel))):
        y, x = vectors()
        other(y, x, 100, 3.0)
        assert (y == 3 * x).all() and other.results is None
    assert kernel.results
    assert pickle.loads(pickle.dumps(kernel.results)).best == kernel.results.best


def test_a_problem_file_runs_on_arrays() -> None:
    kernel = pickle.loads(pickle.dumps(hiptune.Kernel.load(CASES / "scale.json", budget=2)))
    y, x = vectors()
    kernel(100, 3.0, x, y)
    assert (y == 3 * x).all() and kernel.results
    with pytest.raises(ValueError, match="y has 99 elements, but these sizes need 100"):
        kernel(100, 3.0, x, y[:99])
    with pytest.raises(TypeError, match=r"hold \(float64, float32\), but it takes"):
        kernel(100, 3.0, x.astype("d"), y)


def test_the_arrays_choose_the_precision_of_a_built_in_tuner() -> None:
    axpy = hiptune.Kernel.load("xaxpy")
    for kind in ("float32", "float64"):
        y, x = (one.astype(kind) for one in vectors())
        axpy(100, 2.0, x, y)
        assert (y == 2 * x).all()
