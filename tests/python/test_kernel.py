"""hiptune.Kernel on NumPy's arrays, which run on the cpu backend."""

import contextlib
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import hiptune
import ml_dtypes
import numpy
import pytest

from kernels import in_new_process, narrow_sum, scale, vectors


def test_only_a_right_configuration_wins_and_no_argument_is_harmed() -> None:
    kernel = scale(faults=(1, 2, 3, 4, 0), iters=1)
    y, x = vectors()
    results = kernel.tune(y, x, 100, 3.0)
    assert not y.any() and (x == vectors()[1]).all()
    by_fault = {trial.parameters["FAULT"]: trial for trial in results.trials}
    assert [by_fault[fault].status for fault in range(5)] == [
        "ok",
        "wrong_result",
        "wrong_result",
        "crashed",
        "wrong_result",
    ]
    assert "large magnitudes" in by_fault[2].message
    assert results.verified and results.best and results.best.parameters["FAULT"] == 0
    kernel(y, x, alpha=5, n=100)
    assert (y == 5 * x).all() and kernel.results is results
    assert json.loads(json.dumps(results.to_dict()))["best"]["parameters"] == {
        "BLOCK": 32,
        "FAULT": 0,
    }
    assert "<script" not in results._repr_html_() and "&lt;script" in results._repr_html_()


def test_a_second_process_starts_from_the_winner_and_a_new_key_is_tuned() -> None:
    kernel = scale()
    kernel(*vectors(), 100, 3.0)
    in_new_process(
        "from kernels import *; k = scale(); y, x = vectors(); k(y, x, 100, 2.0);"
        "assert k.results is None and k.checks == 0 and (y == 2 * x).all()"
    )
    for arguments in ((*vectors(), 100, 0.0), (*vectors(64), 64, 3.0)):
        earlier = kernel.results
        with pytest.warns() if arguments[3] == 0 else contextlib.nullcontext():
            kernel(*arguments)
        assert kernel.results is not earlier


def test_a_bucket_shares_its_winner_unless_that_breaks_a_constraint() -> None:
    kernel = scale(
        parameters={"BLOCK": [32, 7], "FAULT": [0]},
        constraints="x.size % BLOCK == 0",
        grid="x.shape[-1] // BLOCK",
        key=["next_power_of_2(n)"],
        database="winners.json",
    )
    searches = []
    for n in (128, 96, 70):
        y, x = vectors(n)
        kernel(y, x, n, 3.0)
        assert (y == 3 * x).all()
        searches.append(kernel.results)
    assert searches[0] is searches[1] is not searches[2]
    assert len(json.loads(Path("winners.json").read_text())["records"]) == 2


def test_an_output_that_the_reference_reads_is_updated_in_place_from_many_threads() -> None:
    source = """__global__ void add(double* y, const double* x, const double* bias) {
      y[threadIdx.x] += x[threadIdx.x] + (bias ? 1 : 0); }"""
    kernel = hiptune.Kernel(
        source, "add", block="x.size", grid=1, outputs="y", reference=lambda y, x, bias: y + x
    )
    x = numpy.arange(8.0)
    sums = [numpy.ones(8) for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda y: kernel(y, x, None), sums))
    assert all((y == x + 1).all() for y in sums)


def test_bfloat16_and_fp8_reach_the_reference_in_their_own_types() -> None:
    kernel = narrow_sum(lambda wide, tiny, y: wide.astype("f") + tiny.astype("f"))
    y, x = vectors(32)
    wide, tiny = x.astype(ml_dtypes.bfloat16), (-x).astype(ml_dtypes.float8_e4m3fn)
    kernel(y, wide, tiny)
    assert (y == wide.astype("f") + tiny.astype("f")).all()


def test_numpy_scalars_are_numbers() -> None:
    y, x = vectors()
    scale()(y, x, numpy.uint32(100), numpy.float32(3))
    assert (y == 3 * x).all()


def test_ranges_keep_the_checks_within_the_domain() -> None:
    y, x = vectors()
    assert scale((2, 0), ranges={"x": (0, 1)}).tune(y, x, 100, 3.0).trials[0].status == "ok"


def test_wrong_arguments_are_named_even_after_a_right_call() -> None:
    kernel = scale(alignment={"x": 16})
    y, x = vectors()
    kernel(y, x, 100, 3.0)
    frozen = y.copy()
    frozen.flags.writeable = False
    for arguments, kind, words in [
        ((y, x.astype("d"), 100, 3.0), TypeError, "x points to float32, but the array has float64"),
        ((y, x[1:], 99, 3.0), ValueError, "x is not aligned"),
        ((y, list(x), 100, 3.0), TypeError, "x takes an array, but got a list"),
        ((y, x.astype(object), 100, 3.0), TypeError, "x cannot be read through DLPack"),
        ((frozen, x, 100, 3.0), ValueError, "y is written, but the array is read-only"),
        ((y, x, 100.0, 3.0), TypeError, "n takes an integer"),
        ((y, x, -1, 3.0), ValueError, "n is -1, which does not fit its type uint32"),
        ((y, x, 100, x), TypeError, "alpha takes a number, but got an array"),
        ((y, x, 100, "3"), TypeError, "alpha is a str"),
        ((y, x, 100), TypeError, "takes 4 arguments, but got 3"),
    ]:
        with pytest.raises(kind, match=words):
            kernel(*arguments)


def test_a_faulty_description_is_named() -> None:
    faults: list[tuple[dict[str, Any], type[Exception], str]] = [
        ({"outputs": ["z"]}, hiptune.InputError, "outputs has 'z', which is no argument"),
        ({"outputs": ["x"]}, hiptune.InputError, "x, which points to const"),
        ({"grid": "m"}, hiptune.InputError, "unknown name 'm'"),
        ({"key": ["alpha"]}, hiptune.InputError, "a key reads the integer arguments"),
        ({"grid": lambda meta: 1}, TypeError, "grid takes numbers or expressions"),
        ({"tolerance": {"x": {"absolute": 1}}}, hiptune.InputError, "x, which is no output"),
        ({"when_untuned": "never"}, hiptune.InputError, "'never' is none of use_nearest"),
        ({"buget": 1}, TypeError, "no option 'buget'"),
        ({"reference": lambda **_: {"z": 1}}, TypeError, "must return a dict of"),
        ({"reference": lambda **_: 1 // 0}, ZeroDivisionError, "by zero"),
        ({"parameters": {"BLOCK": [32], "FAULT": [1]}}, hiptune.Error, r"none of 1 .* y\[7\]"),
    ]
    for changes, kind, words in faults:
        with pytest.raises(kind, match=words):
            scale(**changes)(*vectors(), 100, 3.0)


def test_a_reference_may_refuse_the_wider_data() -> None:
    def reference(x: Any, alpha: float, **_: Any) -> Any:
        assert abs(x).max() < 500
        return alpha * x

    assert "Not checked on large magnitudes" in repr(
        scale(reference=reference).tune(*vectors(), 100, 3.0)
    )


def test_ctrl_c_keeps_the_rows_and_the_next_call_resumes() -> None:
    def interrupt_at_second_row(row: dict[str, Any]) -> None:
        if row["BLOCK"] == 7:
            os.kill(os.getpid(), signal.SIGINT)

    kernel = scale(parameters={"BLOCK": [32, 7, 16], "FAULT": [0]}, workers=1)
    with pytest.raises(KeyboardInterrupt) as caught:
        kernel.tune(*vectors(), 100, 3.0, metrics={"nothing": interrupt_at_second_row})
    kept = caught.value.results  # type: ignore[attr-defined]
    assert kept is kernel.results and kept.best and kept.stopped == "interrupted"
    kernel(*vectors(), 100, 3.0)
    assert kernel.results and len(kernel.results.trials) == 3
    assert kernel.results.trials[0].time_ms == kept.trials[0].time_ms
