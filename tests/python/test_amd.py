"""The amd backend beside another HIP runtime, and on the stand-in, whose IPC fails."""

import os
from pathlib import Path

import pytest

from kernels import in_new_process

BUILD = Path(os.environ.get("HIPTUNE_BUILD", "/nowhere"))
STAND_IN = BUILD / "lib/libhip_stand_in.so"
NEWER_HIP = BUILD / "rocm/lib/libamdhip64.so"


@pytest.mark.skipif(not NEWER_HIP.exists(), reason="there is only one HIP")
def test_the_runtime_that_the_process_has_loaded_is_the_only_one() -> None:
    mapped = in_new_process(f"""
import ctypes
ctypes.CDLL({str(NEWER_HIP)!r})
import hiptune
try:
    hiptune._native.Device("amd", 0)
except hiptune.Error as error:
    assert "undefined symbol" not in str(error), error
print(*(line.split()[-1] for line in open("/proc/self/maps")))""").split()
    assert {file for file in mapped if "libamdhip64" in file} == {str(NEWER_HIP.resolve())}
    assert any("libhiptune_launch_amd" in file for file in mapped)


@pytest.mark.skipif(not STAND_IN.exists(), reason="there is no stand-in")
@pytest.mark.parametrize("setting", ["STAND_IN_MAKES_HANDLES", "NOTHING"])
def test_a_search_goes_through_the_host(setting: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LD_PRELOAD", str(STAND_IN))
    monkeypatch.setenv("XDG_CACHE_HOME", os.environ["XDG_CACHE_HOME"] + "/stand-in")
    monkeypatch.setenv(setting, "1")
    printed = in_new_process("""
from test_kernel_tuner import *
rows, run = tune(verify=lambda answer, results: (results[0] == answer[0]).all(), answer=ANSWER)
import ctypes
print(len(util.passed(rows)), hiptune._native.Device(None, 0).target.backend)
print("the application's last error is", ctypes.CDLL(None).hipGetLastError())""")
    assert printed == "2 amd\nthe application's last error is 0\n"


def test_a_launcher_does_not_take_the_cpu_for_a_gpu_that_fails(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    card = tmp_path / "sys/bus/pci/devices/0000:03:00.0"
    card.mkdir(parents=True)
    (card / "vendor").write_text("0x1002\n")
    (card / "class").write_text("0x120000\n")
    (card / "driver").symlink_to("amdgpu")
    monkeypatch.setenv("HIPTUNE_SYSTEM_ROOT", str(tmp_path))
    printed = in_new_process("""
import hiptune
try:
    hiptune._native.Device(None, 0)
except hiptune.Error as error:
    print(error)""")
    assert "an AMD GPU that cannot be used" in printed
