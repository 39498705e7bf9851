"""hiptune.triton: the vote, the evidence, and the arguments of triton.autotune."""

import contextlib
import os
import threading
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import hiptune
import hiptune.triton
import pytest
import torch
import triton
import triton.language as tl
from triton_kernels import (
    DEVICE,
    FAULTING,
    FAULTS_FIRST,
    HANGING,
    IDLE,
    ON_GPU,
    OVERRUNNING,
    QUICK,
    RACY,
    RAGGED,
    RIGHT,
    UNCOMPILABLE,
    WRONG,
    call_product,
    call_shift,
    configs_of,
    product,
    shift,
    shifted,
    statuses,
    tuned_shift,
    vector,
)

from kernels import in_new_process

pytestmark = pytest.mark.filterwarnings("error:(shift|product|add_gathered|widen):UserWarning")
SPLITS = [{"BM": 16, "BK": 16, "SPLIT": 1}, {"BM": 32, "BK": 32, "SPLIT": 1}]
SPLITS += [{"BM": 16, "BK": 16, "SPLIT": 2}]


def matrices(dtype: torch.dtype = torch.float32) -> tuple[torch.Tensor, torch.Tensor]:
    torch.manual_seed(0)
    return torch.randn(40, 96).to(DEVICE, dtype), torch.randn(96, 16).to(DEVICE, dtype)


def require_product(c: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> None:
    torch.testing.assert_close(c.float(), a.float() @ b.float(), rtol=0.02, atol=0.1)


def require_all_passed(kernel: Any) -> None:
    assert [(one.status, one.message) for one in kernel.results.trials] == len(kernel.configs) * [
        ("ok", "")
    ]


def test_each_kind_of_fault_costs_a_row_and_one_line_names_them() -> None:
    kernel = tuned_shift(
        RIGHT, WRONG, RACY, FAULTING, HANGING, OVERRUNNING, UNCOMPILABLE, RIGHT, RIGHT, RIGHT
    )
    with pytest.warns(UserWarning) as warned:
        assert torch.equal(call_shift(kernel, x := vector(65_520 if ON_GPU else 1008)), shifted(x))
    assert statuses(kernel) == {
        RIGHT: {"ok"},
        WRONG: {"wrong_result"},
        RACY: {"wrong_result"},
        FAULTING: {"crashed"},
        HANGING: {"timed_out"},
        OVERRUNNING: {"wrong_result"},
        UNCOMPILABLE: {"compile_failed"},
    }
    (line,) = [str(one.message) for one in warned if "shift" in str(one.message)]
    assert "left out 5 of 10" in line and "MODE=3 num_warps=1 num_stages=3 faults" in line
    assert kernel.best_config.kwargs["MODE"] == RIGHT
    assert "this mode does not compile" in "".join(one.message for one in kernel.results.trials)


@pytest.mark.parametrize("first", [WRONG, RACY, FAULTING, OVERRUNNING, IDLE, UNCOMPILABLE])
def test_the_first_configuration_may_be_the_faulty_one(first: int) -> None:
    kernel = tuned_shift(first, RIGHT, RIGHT)
    with warnings.catch_warnings(action="ignore"):
        assert torch.equal(call_shift(kernel, x := vector(65_520 if ON_GPU else 1008)), shifted(x))
    assert statuses(kernel)[RIGHT] == {"ok"} and "ok" not in statuses(kernel)[first]


@pytest.mark.parametrize("x", [vector(), torch.zeros(1024, device=DEVICE)], ids=["data", "zeros"])
def test_the_larger_group_wins(x: torch.Tensor) -> None:
    kernel = tuned_shift(WRONG, WRONG, RIGHT, RIGHT, RIGHT)
    with pytest.warns(UserWarning, match="left out 2 of 5"):
        call_shift(kernel, x)
    assert torch.equal(call_shift(kernel, vector()), shifted(vector()))
    assert statuses(kernel) == {RIGHT: {"ok"}, WRONG: {"wrong_result"}}


@pytest.mark.parametrize("modes", [(RIGHT, WRONG), (RAGGED, RIGHT), (IDLE, RIGHT)])
def test_a_tie_is_named_and_goes_to_the_first_that_writes_most(modes: tuple[int, int]) -> None:
    with pytest.warns(UserWarning) as warned:
        assert torch.equal(call_shift(tuned_shift(*modes), vector(1008)), shifted(vector(1008)))
    assert any("there is no majority" in str(one.message) for one in warned)


def test_a_reference_outweighs_a_majority() -> None:
    def reference(x: torch.Tensor, factor: float, **_: Any) -> dict[str, torch.Tensor]:
        return {"y": shifted(x, factor)}

    kernel = tuned_shift(WRONG, WRONG, RIGHT, reference=reference, workspaces="copy")
    with pytest.warns(UserWarning, match="left out 2 of 3"):
        assert torch.equal(call_shift(kernel, vector()), shifted(vector()))
    assert kernel.results.verified
    with pytest.raises(hiptune.Error, match="none of 1 configurations passed"):
        call_shift(tuned_shift(WRONG, reference=reference, workspaces="copy"), vector())


def test_a_winner_gives_way_on_a_call_that_it_gets_wrong() -> None:
    kernel = tuned_shift(RAGGED, RIGHT, RIGHT)
    call_shift(kernel, vector(1024))
    assert kernel.best_config.kwargs["MODE"] == RAGGED
    for n in (1040, 1043):
        with pytest.warns(UserWarning, match="left out 1 of 3"):
            assert torch.equal(call_shift(kernel, vector(n)), shifted(vector(n)))
    call_shift(kernel, vector(1024))
    assert kernel.best_config.kwargs["MODE"] == RAGGED


def test_a_key_says_when_to_search_and_other_code_gets_a_check() -> None:
    kernel = tuned_shift(RIGHT, RIGHT)
    call_shift(kernel, vector(1025))
    first = kernel.results
    for n in (1025, 1027, 1030):
        call_shift(kernel, vector(n))
    assert kernel.checks == 0
    # A pass at 1025 would cover this length, but Triton compiles other code for it.
    assert torch.equal(call_shift(kernel, vector(1040)), shifted(vector(1040)))
    assert kernel.checks == 1 and kernel.results is first

    by_length = tuned_shift(RIGHT, RIGHT, key=["n"])
    call_shift(by_length, vector(1027))
    assert by_length.results.sizes["n"] == 1027


def test_a_second_process_neither_searches_nor_checks() -> None:
    call_shift(tuned_shift(RAGGED, RIGHT), vector())
    printed = in_new_process("""
import os
from triton_kernels import *
os.fork = None
kernel = tuned_shift(RAGGED, RIGHT)
print(torch.equal(call_shift(kernel, vector()), shifted(vector())), kernel.results, kernel.checks)
print(kernel.best_config.kwargs["MODE"])""")
    assert printed == f"True None 0\n{RAGGED}\n"


def test_ranks_that_need_the_same_search_share_it() -> None:
    script = """
from triton_kernels import *
kernel = tuned_shift(RAGGED, RIGHT, RIGHT)
print(torch.equal(call_shift(kernel, vector()), shifted(vector())), kernel.results is None)"""
    with ThreadPoolExecutor() as ranks:
        assert sorted(ranks.map(in_new_process, 2 * [script])) == ["True False\n", "True True\n"]


def test_threads_may_search_at_once() -> None:
    printed = in_new_process("""
from concurrent.futures import ThreadPoolExecutor
from triton_kernels import *
kernel = tuned_shift(RAGGED, RIGHT, key=["n"])
def call(n):
    return torch.equal(call_shift(kernel, vector(n)), shifted(vector(n)))
verdicts = set(ThreadPoolExecutor(4).map(call, (512, 512, 640, 768)))
print(verdicts, kernel.best_config.kwargs["MODE"])""")
    assert printed == f"{{True}} {RAGGED}\n"


def test_a_worker_that_inherits_a_held_lock_is_replaced(monkeypatch: pytest.MonkeyPatch) -> None:
    def wait_once(*_: Any, **__: Any) -> None:
        with contextlib.suppress(FileExistsError):
            os.mkdir("has_waited")
            threading.Event().wait()

    monkeypatch.setattr(shift, "device_caches", defaultdict(shift.create_binder))
    monkeypatch.setattr(triton.knobs.runtime, "jit_cache_hook", wait_once)
    call_shift(kernel := tuned_shift(RAGGED, RIGHT), vector())
    assert os.path.exists("has_waited")
    require_all_passed(kernel)


def test_large_arrays_are_checked_on_loan() -> None:
    configs = [
        triton.Config({"BLOCK": 2048, "MODE": mode}, num_warps=1, num_stages=stages)
        for mode, stages in ((WRONG, 1), (RIGHT, 1), (RIGHT, 2))
    ]
    kernel = tuned_shift(configs=configs, ranges={"x": (1, 2)})
    x = vector(1 << 22).double()
    y, copy = torch.zeros_like(x), x + 1
    with pytest.warns(UserWarning, match="left out 1 of 3"):
        kernel[(2,)](x, y, copy, 4096, 2.0)
    assert torch.equal(y[:4096], shifted(x[:4096])) and not y[4096:].any()


def test_a_long_list_is_searched_by_the_model_and_a_sample_votes() -> None:
    configs = [
        triton.Config({"BLOCK": block, "MODE": mode}, num_warps=warps, num_stages=1)
        for mode in (WRONG, RIGHT, RAGGED)
        for block in (32, 64, 128)
        for warps in (1, 2, 4)
    ]
    kernel = tuned_shift(configs=configs, options=FAULTS_FIRST | {"budget": 18})
    with pytest.warns(UserWarning, match="left out"):
        assert torch.equal(call_shift(kernel, vector()), shifted(vector()))
    assert len(kernel.results.trials) == 18
    assert statuses(kernel) == {RIGHT: {"ok"}, RAGGED: {"ok"}, WRONG: {"wrong_result"}}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_sums_in_other_orders_pass_on_a_strided_view(dtype: torch.dtype) -> None:
    configs = [triton.Config(one, num_warps=1) for one in SPLITS]
    kernel = hiptune.triton.autotune(configs, ["m"], reset_to_zero=["c"], options=QUICK)(product)
    a, b = matrices(dtype)
    a = torch.cat([a, a], 1)[:, :96].requires_grad_()
    call_product(kernel, a, b, c := torch.full((40, 16), 5.0, device=DEVICE))
    require_product(c, a, b)
    require_all_passed(kernel)


def test_only_a_configuration_whose_hook_zeroes_the_result_may_add_to_it() -> None:
    def zero(named: dict[str, Any]) -> None:
        if named["BK"] == 16:
            named["c"].zero_()

    configs = [triton.Config(one, num_warps=1) for one in SPLITS[:2]]
    configs += [
        triton.Config({"BM": 16, "BK": depth, "SPLIT": 2}, num_warps=1, pre_hook=zero)
        for depth in (16, 32)
    ]
    kernel = hiptune.triton.autotune(configs, [], options=QUICK)(product)
    with pytest.warns(UserWarning, match="left out 1 of 4 configurations: BM=16 BK=32 SPLIT=2"):
        call_product(kernel, *matrices(), c := torch.full((40, 16), 5.0, device=DEVICE))
    require_product(c, *matrices())


@triton.jit  # type: ignore[misc]
def add_gathered(
    total: tl.tensor,
    x: tl.tensor,
    order: tl.tensor,
    bias: tl.tensor,
    n: tl.tensor,
    BLOCK: tl.constexpr,
    EVEN: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i >= 0 if EVEN else i < n
    value = tl.load(x + tl.load(order + i, inside, 0) * STEP)
    if bias is not None:
        value += tl.load(bias + i, inside)
    tl.store(total + i, tl.load(total + i, inside) + value, inside)


def test_heuristics_pruners_and_hooks_keep_their_meanings() -> None:
    events: list[Any] = []

    def prune(configs: list[Any], named: dict[str, Any], **keywords: Any) -> list[Any]:
        events.append(("prune", named["n"], keywords["STEP"]))
        return [config for config in configs if config.kwargs["BLOCK"] <= named["n"]]

    kernel: Any = hiptune.triton.autotune(
        [triton.Config({"BLOCK": 32 << i}, num_warps=1) for i in range(4)],
        key=["n"],
        prune_configs_by={
            "early_config_prune": prune,
            "perf_model": lambda BLOCK, **_: -BLOCK,
            "top_k": 2,
        },
        pre_hook=lambda named, reset_only=False: events.append(("before", reset_only)),
        post_hook=lambda named, exception: events.append(("after", exception)),
        options=QUICK,
    )(triton.heuristics({"EVEN": lambda named: named["n"] % named["BLOCK"] == 0})(add_gathered))
    outer = triton.heuristics({"STEP": lambda named: named["x"].stride(0)})(kernel)
    total, x, order = vector(192), vector(384)[::2], torch.randperm(192, device=DEVICE)
    for calls in (1, 2):
        outer[lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)](total, x, order, None, 192)
        torch.testing.assert_close(total, vector(192) + calls * x[order])
    assert events == [("prune", 192, 2), ("before", False), ("after", None), ("before", True)]
    rows = {trial.parameters["BLOCK"]: trial.status for trial in kernel.results.trials}
    assert rows == {64: "ok", 128: "ok"}


def test_arrays_may_overlap_and_repeat_their_elements() -> None:
    configs = [triton.Config({"BLOCK": 32 << i}, num_warps=1) for i in range(2)]
    kernel = hiptune.triton.autotune(configs, [], restore_value=["total"], options=QUICK)(
        add_gathered
    )
    total, x = vector(100), vector(1).expand(100)
    order = torch.arange(100, device=DEVICE)
    kernel[(4,)](total, x, order, total, 100, EVEN=False, STEP=0)
    torch.testing.assert_close(total, 2 * vector(100) + x)
    require_all_passed(kernel)


def test_a_call_that_writes_nothing_is_no_evidence() -> None:
    kernel = tuned_shift(WRONG, RIGHT, RIGHT)
    x = vector()
    kernel[(0,)](x, x.clone(), x.clone(), 1024, factor=2.0)
    kernel[(1,)](x, x.clone(), x.clone(), 0, factor=2.0)
    with pytest.warns(UserWarning, match="left out 1 of 3"):
        assert torch.equal(call_shift(kernel, x), shifted(x))


@triton.jit  # type: ignore[misc]
def widen(
    codes: tl.tensor, y: tl.tensor, n: tl.tensor, MODE: tl.constexpr, EVEN: tl.constexpr
) -> None:
    """The last mode is wrong, but only where EVEN is set."""
    i = tl.arange(0, 128)
    tl.store(y + i, tl.load(codes + i, i < n) * (3.0 if MODE == 2 and EVEN else 2.0), i < n)


def tuned_widen(is_even: Any) -> Any:
    configs = [triton.Config({"MODE": mode}, num_warps=1) for mode in range(3)]
    inner = triton.heuristics({"EVEN": is_even})(widen)
    return hiptune.triton.autotune(configs, [], options=FAULTS_FIRST)(inner)


def require_widened(kernel: Any, n: int, code: int = 1) -> None:
    codes = code * torch.arange(100, device=DEVICE).to(torch.int8)
    kernel[(1,)](codes, y := vector(100), n)
    assert torch.equal(y[:n], 2.0 * codes[:n])


def test_a_warm_up_on_integer_zeros_is_no_evidence() -> None:
    require_widened(kernel := tuned_widen(lambda named: True), 100, code=0)
    with pytest.warns(UserWarning, match="left out 1 of 3"):
        require_widened(kernel, 100)


def test_other_code_from_a_heuristic_gets_a_check() -> None:
    kernel = tuned_widen(lambda named: named["n"] % 10 == 0)
    for _ in range(2):
        require_widened(kernel, 99)
    with pytest.warns(UserWarning, match="left out 1 of 3"):
        require_widened(kernel, 90)


def test_a_changed_hook_makes_a_stored_winner_void() -> None:
    for hook in (lambda named: named["c"].zero_(), None):
        configs = [triton.Config(one, num_warps=1, pre_hook=hook) for one in SPLITS]
        options = QUICK | {"metrics": {"cost": "3 - SPLIT"}, "objective": "cost"}
        kernel = hiptune.triton.autotune(configs, [], options=options)(product)
        with warnings.catch_warnings(action="ignore"):
            call_product(kernel, *matrices(), c := torch.full((40, 16), 5.0, device=DEVICE))
        require_product(c, *matrices())
        assert kernel.best_config.kwargs["SPLIT"] == (2 if hook else 1)


def test_install_serves_the_kernels_of_a_library() -> None:
    printed = in_new_process("""
import inspect, warnings
from triton_kernels import *
hiptune.triton.install(**FAULTS_FIRST)
assert "cache_results" in inspect.signature(triton.autotune).parameters
kernel = triton.autotune(configs_of(WRONG, RIGHT, RIGHT), key=["n"], cache_results=True)(shift)
warnings.simplefilter("ignore")
print(torch.equal(call_shift(kernel, vector()), shifted(vector())), len(kernel.results.trials))""")
    assert printed == "True 3\n"


@triton.jit  # type: ignore[misc]
def named_oddly(
    time: tl.tensor,
    max: tl.tensor,
    wave_size: tl.tensor,
    precision: tl.constexpr,
    compute_units: tl.constexpr,
    abs: tl.constexpr,
) -> None:
    i = tl.arange(0, 32)
    tl.store(time + i, tl.load(max + i).to(precision) + wave_size * compute_units)


def test_a_kernels_names_and_values_are_its_own() -> None:
    configs = [
        triton.Config({"precision": kind, "abs": None if kind == tl.int8 else "a b"}, num_warps=1)
        for kind in (tl.int8, tl.int32)
    ]
    kernel = hiptune.triton.autotune(configs, ["compute_units"], options=QUICK)(named_oddly)
    y, x = torch.zeros(32, dtype=torch.int64, device=DEVICE), vector(32) > 1.5
    kernel[(1,)](y, x, 1 << 40, compute_units=-3, enable_fp_fusion=False)
    assert torch.equal(y, x.long() - 3 * (1 << 40))
    require_all_passed(kernel)


def test_a_name_that_is_no_argument_is_refused() -> None:
    with pytest.raises(hiptune.InputError, match="shift: workspaces has 'z'"):
        hiptune.triton.autotune(configs_of(RIGHT), [], workspaces="z")(shift)


@pytest.mark.skipif(not ON_GPU, reason="graphs need a GPU")
def test_a_graph_replays_the_winner() -> None:
    kernel, x = tuned_shift(RAGGED, RIGHT), vector()
    call_shift(kernel, x)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = call_shift(kernel, x)
    x += 1
    graph.replay()
    assert torch.equal(y, shifted(x)) and kernel.checks == 0
