"""A Triton driver for machines without a GPU. Its kernels are modules of the cpu backend.

Triton compiles for sm_70 as far as LLVM's IR. The stand-in takes the place of the last two stages.
"""

import ctypes
import functools
import os
import platform
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import triton
from triton._C.libtriton import amd, llvm
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend

from .translation import for_host

HERE = Path(__file__).parent
C_TYPES = {"i32": ctypes.c_int32, "i64": ctypes.c_int64, "u1": ctypes.c_uint8}
C_TYPES_OF_REALS = {"fp32": ctypes.c_float, "fp64": ctypes.c_double}


@functools.cache
def runner() -> Path:
    made = Path(triton.knobs.cache.dir, "runner.o")
    if not made.exists():
        made.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-std=c++17", "-O1", "-fPIC", "-fno-exceptions", f"-I{HERE.parents[2] / 'src'}"]
        subprocess.run(["g++", *flags, "-c", HERE / "runner.cpp", "-o", made], check=True)
    return made


def translate(ir: str, metadata: dict[str, Any]) -> str:
    metadata["name"] = "stand_in_entry"
    return for_host(ir)


def link(ir: str, _metadata: dict[str, Any]) -> bytes:
    # After these come whether to fuse, whether to make an object, and in 3.9 one more switch.
    target: Any = (f"{platform.machine()}-pc-linux-gnu", "", "", [])
    switches = (False, True) if triton.__version__.startswith("3.6") else (False, True, False)
    with tempfile.TemporaryDirectory() as folder:
        (kernel := Path(folder, "kernel.o")).write_bytes(
            llvm.translate_to_asm(ir, *target, *switches)
        )
        module = Path(folder, "kernel.so")
        flags = ["-shared", "-s", "-Wl,-Bsymbolic,--no-undefined"]
        subprocess.run(["gcc", *flags, kernel, runner(), "-lm", "-o", module], check=True)
        return module.read_bytes()


def load_binary(_name: str, code: bytes, _shared: int, _device: int) -> tuple[Any, ...]:
    # The loader tells modules apart by their paths, so each keeps a file of its own.
    with tempfile.NamedTemporaryFile(dir=triton.knobs.cache.dir, delete=False) as file:
        file.write(code)
    # Its launches hold the GIL, since a module runs one block at a time.
    module = ctypes.PyDLL(file.name)
    return module, module.stand_in_launch, 0, 0, 1024


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._types = list(source.signature.values())
        self._threads = 32 * metadata.num_warps

    def __call__(self, *given: Any) -> None:
        grid, function, values = given[:3], given[4], given[9:]
        arguments: list[Any] = []
        for kind, value in zip(self._types, values, strict=True):
            for one_kind, one in (
                zip(kind, value, strict=True) if isinstance(kind, tuple) else [(kind, value)]
            ):
                if one_kind.startswith("*"):
                    arguments.append(ctypes.c_void_p(one.data_ptr()))
                elif one_kind != "constexpr":
                    arguments.append({**C_TYPES, **C_TYPES_OF_REALS}[one_kind](one))
        arguments += [ctypes.c_void_p(), ctypes.c_void_p()]
        addresses = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        function((ctypes.c_uint * 3)(*grid), self._threads, addresses)


def run_once(call: Any, quantiles: list[float]) -> list[float]:
    call()
    return [1.0 for _ in quantiles]


def driver_for(target: Any) -> Any:
    return SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda _device: 0,
        get_current_target=lambda: target,
        get_active_torch_device=lambda: SimpleNamespace(type="cpu"),
        get_benchmarker=lambda: run_once,
        launcher_cls=Launcher,
        utils=SimpleNamespace(
            load_binary=load_binary,
            unload_module=lambda _module: None,
            get_device_properties=lambda _device: {"max_shared_mem": 65_536},
        ),
    )


def activate() -> None:
    assert "TRITON_CACHE_DIR" in os.environ, "its modules must stay out of the usual cache"
    add_stages = CUDABackend.add_stages

    def add_own_stages(backend: Any, stages: dict[str, Any], *others: Any) -> None:
        add_stages(backend, stages, *others)
        if backend.target.arch == 70:
            stages.update(ptx=translate, cubin=link)

    CUDABackend.add_stages = add_own_stages
    triton.runtime.driver.set_active(driver_for(GPUTarget("cuda", 70, 32)))
    # Triton 3.9 registers the host's code generator only when AMD's linker starts.
    llvm.init_targets()
    amd.link_hsaco(str(runner()), str(runner().with_suffix(f".{os.getpid()}.so")))
