"""The workers stay from one search or check to the next, and no longer than they are of use."""

import os
import subprocess
import threading
import time
from pathlib import Path

import hiptune
import pytest

from kernels import by_value, in_new_process, scale, vectors


def measuring_workers() -> list[str]:
    found = subprocess.run(
        ["pgrep", "-P", str(os.getpid()), "hiptune-measure"],
        capture_output=True,
        text=True,
        check=False,
    )
    return found.stdout.split()


def call(kernel: hiptune.Kernel, n: int) -> None:
    y, x = vectors(n)
    kernel(y, x, n, 2.0)
    assert (y == 2 * x).all()


def test_one_worker_serves_all_kernels_sizes_and_threads() -> None:
    first, second = scale(), scale((0, 1))
    thread = threading.Thread(target=call, args=(first, 100))
    thread.start()
    thread.join()
    workers = measuring_workers()
    call(first, 300)
    call(second, 100)
    assert len(workers) == 1
    assert measuring_workers() == workers


def test_a_worker_that_has_died_while_idle_costs_no_row() -> None:
    kernel = scale((0, 1))
    call(kernel, 100)
    os.kill(int(measuring_workers()[0]), 9)
    call(kernel, 300)
    assert kernel.results
    assert [trial.status for trial in by_value(kernel.results, "FAULT")] == ["ok", "wrong_result"]


def test_another_folder_gets_other_workers(monkeypatch: pytest.MonkeyPatch) -> None:
    call(kernel := scale(), 100)
    workers = measuring_workers()
    Path("other").mkdir()
    monkeypatch.chdir("other")
    call(kernel, 300)
    assert len(measuring_workers()) == 1
    assert measuring_workers() != workers


def test_a_forked_child_leaves_its_parents_workers_alone() -> None:
    in_new_process("""
import gc
from test_workers import *
call(kernel := scale(), 100)
workers = measuring_workers()
if os.fork() == 0:
    call(kernel, 300)
    del kernel
    gc.collect()
    os._exit(0)
assert os.wait()[1] == 0
call(kernel, 700)
assert measuring_workers() == workers
del kernel
gc.collect()
assert not measuring_workers()
""")


def test_idle_workers_end() -> None:
    call(kernel := scale(), 100)
    assert measuring_workers()
    give_up = time.monotonic() + 60
    while measuring_workers() and time.monotonic() < give_up:
        time.sleep(0.2)
    assert not measuring_workers()
    call(kernel, 300)
