"""All that depends on Triton's insides. It is tested with Triton 3.6 and 3.9."""

import importlib
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import triton
from triton._C.libtriton import get_cache_invalidating_env_vars
from triton.runtime import _async_compile
from triton.runtime.autotuner import Heuristics
from triton.runtime.cache import triton_key
from triton.runtime.driver import driver
from triton.runtime.jit import JITCallable, JITFunction

IDENTITY = f"Triton {triton.__version__}"
SCALAR_FORMATS = {"i1": "b", "i8": "b", "i16": "h", "i32": "i", "i64": "q", "u1": "B", "u8": "B"}
SCALAR_FORMATS |= {"u16": "H", "u32": "I", "u64": "Q", "fp16": "e", "fp32": "f", "fp64": "d"}
ROUNDING_OF = {"f16": 2**-11, "bf16": 2**-8}
#: Lines of Triton's IR, each with the relative rounding that it brings.
COARSE_ARITHMETIC = {
    r"tt\.dot .*inputPrecision = tf32\b[^:]*: tensor<[\dx]*f32>": 2**-10,
    r"tt\.atomic_rmw fadd.*ptr<f16>": ROUNDING_OF["f16"],
    r"tt\.atomic_rmw fadd.*ptr<bf16>": ROUNDING_OF["bf16"],
}


class Unsupported(Exception):
    """Says why a call must go to Triton's own autotuner."""


@dataclass(frozen=True)
class Argument:
    buffer: str = ""
    value: bytes = b""
    scratch_bytes_per_block: int = 0


@dataclass(frozen=True)
class Compiled:
    code: bytes
    symbol: str
    arguments: list[Argument]
    threads_per_block: int
    shared_bytes: int
    blocks_per_cluster: int
    cooperative: bool
    coarse_rounding: float
    has_atomics: bool
    intermediate_rounding: float


def replace_autotune(decorator: Callable[..., Any]) -> None:
    for module in ("triton", "triton.runtime", "triton.runtime.autotuner"):
        vars(importlib.import_module(module))["autotune"] = decorator


def prints_autotuning() -> bool:
    return bool(triton.knobs.autotuning.print)


def name_of(value: Any) -> str | None:
    """Names a Triton function so that a change to its code changes the name."""
    return f"{value.__name__}_{value.cache_key[:8]}" if isinstance(value, JITCallable) else None


def present_device() -> tuple[bool, int]:
    """Returns whether Triton's kernels run on the host's memory, and the device's number."""
    if (backend := driver.active.get_current_target().backend) not in ("cuda", "hip"):
        raise Unsupported(f"its backend is {backend}")
    return driver.active.get_active_torch_device().type == "cpu", driver.active.get_current_device()


def enter_worker(frozen_driver: Any) -> None:
    driver.set_active(frozen_driver)
    # The application's threads are not in the worker.
    _async_compile.active_mode.set(None)


def intermediate_rounding_in(ir: str) -> float:
    """Looks for sums in 16 bits, and for values that are cut to 16 bits and not only stored."""
    # A reduction adds scalars. Its order follows the number of warps, and its errors pile up.
    sums = re.findall(r"arith\.addf [^:]*: (b?f16)", ir)
    rounding = 4 * max((ROUNDING_OF[kind] for kind in sums), default=0.0)
    narrowed: dict[str, float] = {}
    for line in ir.splitlines():
        results, _, operation = line.partition(" = ")
        names = re.findall(r"%\w+", operation)
        rounding = max([rounding, *(narrowed.get(name, 0) for name in names)])
        # A name may come again in another function or loop.
        cut = re.match(r"arith\.truncf .* to \S*?(b?f16)", operation)
        narrowed[results.strip()] = ROUNDING_OF[cut[1]] if cut else 0
    return rounding


def packed(name: str, kind: Any, value: Any, arrays: Mapping[str, Any]) -> Argument:
    if name in arrays and arrays[name] is value:
        return Argument(buffer=name)
    if kind not in SCALAR_FORMATS:
        raise Unsupported(f"{name} is of the type {kind}, or an array that the call did not pass")
    return Argument(value=struct.pack(SCALAR_FORMATS[kind], value))


class WatchedArguments(dict[str, Any]):
    """Notes the names of the numbers that are read."""

    def __init__(self, named: Mapping[str, Any], read: set[str]) -> None:
        super().__init__(named)
        self._read = read

    def __getitem__(self, name: str) -> Any:
        if isinstance(value := super().__getitem__(name), int | float):
            self._read.add(name)
        return value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class JitKernel:
    """A function under triton.jit, with the heuristics between it and the autotuner."""

    def __init__(self, wrapped: Any) -> None:
        self._heuristics: list[tuple[str, Callable[[dict[str, Any]], Any]]] = []
        while type(wrapped) is Heuristics:
            self._heuristics += wrapped.values.items()
            wrapped = wrapped.fn
        if not isinstance(wrapped, JITFunction) or type(wrapped).run is not JITFunction.run:
            raise Unsupported(f"it is a {type(wrapped).__name__}, and no plain triton.jit function")
        if tuple(map(int, triton.__version__.split(".")[:2])) < (3, 6):
            raise Unsupported(f"{IDENTITY} is older than 3.6")
        self._function = wrapped
        self.derived = [name for name, _ in self._heuristics]
        self.read_by_heuristics: set[str] = set()
        self.name: str = wrapped.__name__
        self.names: list[str] = wrapped.arg_names
        self.variables = [one.name for one in wrapped.params if not one.is_constexpr]
        self.unspecialized = {one.name for one in wrapped.params if one.do_not_specialize}
        self._defaults = {one.name: one.default for one in wrapped.params if one.has_default}

    def source(self) -> str:
        """Returns its text, a hash of all that it calls and reads, and the compiler's settings."""
        if self._function.pre_run_hooks:
            raise Unsupported("it has a pre_run_hook")
        settings = sorted(get_cache_invalidating_env_vars().items())
        return f"{self._function.src}\n# {self._function.cache_key} {settings}"

    def with_heuristics(self, named: Mapping[str, Any]) -> dict[str, Any]:
        whole = dict(named)
        for name, heuristic in self._heuristics:
            whole[name] = heuristic(WatchedArguments(whole, self.read_by_heuristics))
        return whole

    def bound(self, named: Mapping[str, Any]) -> dict[str, Any]:
        """Returns what a grid function gets."""
        whole = {**self._defaults, **named}
        if missing := [name for name in self.names if name not in whole]:
            raise Unsupported(f"the call lacks {', '.join(missing)}")
        return {name: whole[name] for name in self.names}

    def prepare_for_forks(self, named: Mapping[str, Any]) -> Any:
        """Returns a driver for the workers, which answers without touching the device.

        What Triton does once in each process, such as imports and hashing its own files, is done
        here. A worker would repeat it, or wait for ever on a thread that was in the midst of it.
        """
        device, target = driver.active.get_current_device(), driver.active.get_current_target()
        *_, backend, bind = self._function.device_caches[device]
        bind(**self.bound(named))
        importlib.import_module("triton.compiler.code_generator")
        triton_key()
        backend.hash()
        return SimpleNamespace(
            get_current_device=lambda: device,
            get_current_stream=lambda _device: 0,
            get_current_target=lambda: target,
        )

    def compile(self, named: Mapping[str, Any], arrays: Mapping[str, Any]) -> Compiled:
        """Compiles as a launch would, so that a launch finds the code in Triton's cache."""
        kernel = self._function.run(**{**named, "warmup": True})
        facts, ir, values = kernel.metadata, kernel.asm["source"], self.bound(named)
        if "tt.int_to_ptr" in ir:
            raise Unsupported("it reads addresses from memory, which a copy would not follow")
        if facts.profile_scratch_size or facts.instrumentation_mode:
            raise Unsupported("it is instrumented")
        arguments = [
            packed(name, kind, values[name], arrays)
            for name, kind in kernel.src.signature.items()
            if kind != "constexpr"
        ]
        null = Argument(value=bytes(8))
        scratch = getattr(facts, "global_scratch_size", 0)
        roundings = (size for line, size in COARSE_ARITHMETIC.items() if re.search(line, ir))
        return Compiled(
            code=kernel.kernel,
            symbol=kernel.name,
            arguments=[*arguments, Argument("", b"", scratch) if scratch else null, null],
            threads_per_block=facts.num_warps * facts.target.warp_size,
            shared_bytes=facts.shared,
            blocks_per_cluster=facts.num_ctas,
            cooperative=bool(facts.launch_cooperative_grid),
            coarse_rounding=max(roundings, default=0.0),
            has_atomics="tt.atomic_" in ir or "tt.descriptor_reduce" in ir,
            intermediate_rounding=intermediate_rounding_in(ir),
        )
