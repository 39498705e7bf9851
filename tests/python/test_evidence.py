"""A Kernel runs a configuration only on calls for which it has passed."""

import json
import multiprocessing
import os
import random
import shutil
import threading
import warnings
from pathlib import Path
from typing import Any

import hiptune
import numpy
import pytest

from kernels import CASES, by_value, in_new_process, mix, scale, vectors

TAIL, LIMIT, OVERLAP, FLAG, SCALAR, RANGE, EDIT = range(1, 8)
POLICIES = ["use_nearest", "use_default", "tune_now", "tune_in_background"]


def fault_run(kernel: hiptune.Kernel, n: int = 640) -> int:
    y, x = vectors(n)
    kernel(y, x, n, 0, 1.0)
    assert (y == x).all()
    return int(kernel.configuration(y, x, n, 0, 1.0)["FAULT"])


def make_random_calls(fault: int, policy: str, seed: int) -> None:
    changes: dict[str, Any] = {"reference": None} if fault % 2 == 0 else {}
    kernel = mix(fault, Path("mix.hip"), when_untuned=policy, **changes)
    print(fault_run(kernel))
    draw = random.Random(seed)
    for _ in range(7):
        n = draw.choice([640, draw.randrange(513, 1013)])
        negates, alpha, magnitude = (draw.choice([a, a, b]) for a, b in ((0, 1), (1, 2), (1, 1000)))
        y, x = vectors(n)
        x *= magnitude
        wanted = (-alpha if negates else alpha) * x
        y = draw.choice([y, y, x])
        kernel(y, x, n, negates, float(alpha))
        assert (y == wanted).all(), (n, negates, alpha, magnitude, y is x)


@pytest.mark.parametrize("fault", range(1, 8))
def test_no_random_call_in_any_process_or_policy_is_wrong(fault: int) -> None:
    shutil.copytree(CASES / "evidence", ".", dirs_exist_ok=True)
    draw = random.Random(fault)

    def first_fault_run(policy: str) -> int:
        call = f"make_random_calls({fault}, {policy!r}, {draw.randrange(1000)})"
        return int(in_new_process(f"from test_evidence import *; {call}"))

    assert first_fault_run("tune_now") == (0 if fault == RANGE else fault)
    if fault == EDIT:
        Path("offset.h").write_text("#define OFFSET 1\n")
    for policy in draw.sample(POLICIES, 4):
        first_fault_run(policy)


def test_a_policy_that_does_not_search_never_calls_the_reference() -> None:
    calls = []

    def reference(x: Any, **_: Any) -> Any:
        calls.append(1)
        return x

    kernel = mix(TAIL, reference=reference, when_untuned="use_nearest", key=["n"])
    assert fault_run(kernel) == 0 and not calls
    kernel.tune(*vectors(640), 640, 0, 1.0)
    calls.clear()
    assert [fault_run(kernel, n) for n in (640, 3000, 3001)] == [TAIL, TAIL, 0] and not calls


def test_a_search_in_the_background_takes_over() -> None:
    kernel = mix(FLAG, when_untuned="tune_in_background")
    assert fault_run(kernel) in (0, FLAG)
    kernel.wait_for_tuning()
    assert fault_run(kernel) == FLAG


def test_a_reference_counts_with_the_values_that_it_closes_over() -> None:
    def times(factor: Any) -> Any:
        return lambda x, **_: factor[0] * x

    fault_run(mix(TAIL, reference=times(numpy.ones(1, "f"))))
    alike = mix(TAIL, reference=times(numpy.ones(1, "f")))
    assert fault_run(alike) == TAIL and alike.results is None
    with pytest.raises(hiptune.Error, match="none of 2 configurations passed"):
        fault_run(mix(TAIL, reference=times(numpy.full(1, 2, "f"))))


def test_a_header_that_only_the_compiler_finds_counts() -> None:
    Path("system").mkdir()
    shutil.copy(CASES / "evidence/mix.hip", ".")
    for offset, fault in ((0, EDIT), (1, 0)):
        Path("system/offset.h").write_text(f"#define OFFSET {offset}\n")
        options = ["-isystem " + os.path.abspath("system")]
        assert fault_run(mix(EDIT, Path("mix.hip"), compiler_options=options)) == fault


def test_an_array_that_is_too_short_is_never_overrun() -> None:
    kernel = mix(OVERLAP)
    fault_run(kernel)
    pool, x = vectors(640)
    with pytest.raises((hiptune.Error, ValueError)):
        kernel(pool[:320], x, 640, 0, 1.0)
    assert not pool.any() and fault_run(kernel) == OVERLAP


def test_integers_get_wider_data_and_a_failure_outweighs_a_pass() -> None:
    source = """__global__ void copy(int* y, const int* x) {
      y[threadIdx.x] = BYTES == 1 ? (unsigned char)x[threadIdx.x] : (short)x[threadIdx.x]; }"""
    kernel = hiptune.Kernel(
        source,
        "copy",
        parameters={"BYTES": [2, 1]},
        block=64,
        grid=1,
        outputs="y",
        reference=lambda x, **_: x,
    )
    y, small = numpy.zeros(64, "i"), numpy.arange(64, dtype="i")
    trials = by_value(kernel.tune(y, small), "BYTES")
    assert [trial.status for trial in trials] == ["wrong_result", "ok"]
    assert kernel.tune(y, small << 20).best is None
    with pytest.raises(hiptune.Error, match="no configuration is right"):
        kernel(y, small << 20)


def test_a_call_that_writes_nothing_is_no_evidence() -> None:
    source = """__global__ void put(float* cache, const float* row, const int* slot) {
      if (WHOLE) for (const long long end = clock64() + 1000000; clock64() < end;) {}
      if (*slot >= 0 && (WHOLE || threadIdx.x < 8))
        cache[*slot * 16 + threadIdx.x] = row[threadIdx.x];
    }"""

    def reference(cache: Any, row: Any, slot: Any) -> None:
        cache[slot[slot >= 0]] = row

    kernel = hiptune.Kernel(
        source,
        "put",
        parameters={"WHOLE": [1, 0]},
        block=16,
        grid=1,
        inouts="cache",
        reference=reference,
    )
    cache, row = numpy.zeros((4096, 16), "f"), vectors(16)[1]
    with pytest.warns(match="proves little"):
        kernel(cache, row, numpy.array([-1], "i"))
    with warnings.catch_warnings(action="error"):
        kernel(cache, row, numpy.array([5], "i"))
    assert (cache[5] == row).all()


def test_a_warning_is_repeated_wherever_its_winner_is_used() -> None:
    for _ in range(2):
        with pytest.warns(match="large magnitudes") as seen:
            scale(faults=(2,))(*vectors(), 100, 3.0)
        assert seen[0].filename == __file__


def test_a_saturated_result_proves_little() -> None:
    source = """__global__ void limit(float* y, const float* x) {
      y[threadIdx.x] = fmaxf(-6, fminf(6, 1e12f * x[threadIdx.x])); }"""
    kernel = hiptune.Kernel(source, "limit", block=100, grid=1, outputs="y")
    y, x = vectors()
    with pytest.warns(match="nearly all of y either -6 or 6"):
        kernel(y, x - 0.5)


def test_no_name_of_an_argument_is_taken() -> None:
    source = """__global__ void f(float* y, int y_size, int variant, int self) {
      y[blockIdx.x] = blockIdx.x + variant + self; }"""
    kernel = hiptune.Kernel(source, "f", block=1, grid="y_size", outputs="y")
    y = numpy.zeros(4, "f")
    kernel(y, y_size=3, variant=10, self=100)
    assert y.tolist() == [110, 111, 112, 0]


def test_storage_never_costs_a_call(monkeypatch: pytest.MonkeyPatch, cache_home: Path) -> None:
    Path("file").write_text("")
    Path("damaged.json").write_text("{")
    for database in ("file/winners.json", "damaged.json"):
        with pytest.warns(match=database):
            assert fault_run(mix(TAIL, database=database)) == TAIL
    assert Path("damaged.json").read_text() == "{"
    shutil.rmtree(cache_home / "hiptune/winners")
    fault_run(mix(TAIL))
    (stored,) = cache_home.glob("hiptune/winners/*.json")
    stored.write_bytes(stored.read_bytes()[:200])
    with warnings.catch_warnings(action="ignore"):
        assert fault_run(mix(TAIL)) == TAIL
        monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("file"))
        assert fault_run(mix(TAIL)) == TAIL
        monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("cleaned"))

        def cleaning(x: Any, **_: Any) -> Any:
            shutil.rmtree("cleaned", ignore_errors=True)
            return x

        assert fault_run(mix(TAIL, reference=cleaning)) == TAIL


def test_the_winners_of_an_earlier_release_are_checked_and_used(cache_home: Path) -> None:
    sample = CASES.parent / "formats/python-winners-2.json"
    variant = json.loads(sample.read_text())["records"][0]["sizes"]["variant"]
    (cache_home / "hiptune/python").mkdir(parents=True)
    shutil.copy(sample, cache_home / f"hiptune/python/mix-{variant:x}.json")
    kernel = mix(TAIL, key=None)
    assert fault_run(kernel) == TAIL and kernel.results is None and kernel.checks == 1


def test_a_reference_may_call_another_kernel_of_its_name_but_not_its_own() -> None:
    inner = mix(OVERLAP)
    assert fault_run(mix(TAIL, reference=lambda **given: inner(**given))) == TAIL
    own: hiptune.Kernel = mix(FLAG, reference=lambda **given: own(**given))
    with pytest.raises(hiptune.Error, match="cannot call the kernel that it is checking"):
        fault_run(own)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_that_is_forked_during_a_search_holds_nothing_up() -> None:
    searching, forked = threading.Event(), threading.Event()

    def reference(x: Any, alpha: float, **_: Any) -> Any:
        searching.set()
        forked.wait()
        return alpha * x

    kernel = scale(reference=reference)
    thread = threading.Thread(target=kernel, args=(*vectors(), 100, 3.0))
    thread.start()
    searching.wait()

    def call_in_child() -> None:
        forked.set()
        kernel(*vectors(50), 50, 3.0)

    child = multiprocessing.get_context("fork").Process(target=call_in_child)
    child.start()
    forked.set()
    thread.join()
    kernel(*vectors(64), 64, 3.0)
    child.join(120)
    assert child.exitcode == 0
