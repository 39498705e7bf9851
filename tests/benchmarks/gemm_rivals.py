"""cuBLASLt and PyTorch on a GEMM's tensors, and a way to time them beside our kernel."""

import ctypes
import statistics
from collections.abc import Callable
from typing import Any

import gemm_launcher
import torch
from gemm_launcher import call
from harness import Json

Enqueue = Callable[[], Any]
REAL_TYPES = {"16": torch.float16, "bf16": torch.bfloat16, "32": torch.float32, "64": torch.float64}

# These numbers are those of library_types.h, cublas_api.h and cublasLt.h.
TYPE_CODES = {
    torch.float32: 0,
    torch.float64: 1,
    torch.float16: 2,
    torch.bfloat16: 14,
    torch.float8_e4m3fn: 28,
}
COMPUTE_32F, COMPUTE_64F = 68, 70
TRANS_A, TRANS_B, A_SCALE, B_SCALE, FAST_ACCUMULATION = 3, 4, 17, 18, 25
BATCH_COUNT, BATCH_STRIDE = 5, 6
MOST_WORKSPACE_BYTES = 1
SUGGESTION_BYTES = 96

SUGGESTIONS = 8
WORKSPACE_BYTES = 64 << 20


class Configuration(gemm_launcher.Configuration):
    """Also sees what its tuner's file takes from those that it extends."""

    def __init__(
        self, tuner: str, precision: str, device: Json, sizes: Json, parameters: Json
    ) -> None:
        super().__init__(tuner, precision, device, sizes, parameters)
        if "extends" in self.file:
            stem = self.file["extends"].removesuffix(".json")
            base = Configuration(stem, precision, device, sizes, parameters).file
            self.names = base["sizes"] | self.names
            self.file = base | self.file | {"name": tuner}
            for key in ("sizes", "definitions"):
                self.file[key] = base[key] | self.file[key]
            # The launcher takes the first argument of a name.
            self.file["arguments"] += base["arguments"]


def random_tensors(configuration: Configuration) -> Json:
    """The tuner's buffers with no gaps, uniform in [-1, 1). A row here is a column there."""

    def uniform(kind: torch.dtype, *shape: int) -> Any:
        return (2 * torch.rand(*shape, device="cuda") - 1).to(kind)

    m, n, k = (configuration[name] for name in "mnk")
    batch = configuration.get("batch", 1)
    real = REAL_TYPES[configuration.precision]
    is_fp8 = configuration.file["name"] == "xgemm_fp8"
    operand = torch.float8_e4m3fn if is_fp8 else real
    tensors = {
        "a": uniform(operand, batch, *((m, k) if configuration["TRANS_A"] else (k, m))),
        "b": uniform(operand, batch, *((k, n) if configuration["TRANS_B"] else (n, k))),
        "c": uniform(real, batch, n, m),
        "bias": uniform(real, m),
        "parts": torch.empty(configuration["workspace_bytes"] // 4 + 1, device="cuda"),
    }
    if is_fp8:
        # cuBLASLt wants each scale aligned to 16 bytes, so it gets copies.
        tensors["scales"] = torch.tensor([0.75, 0.625], device="cuda")
        tensors["a_scale"], tensors["b_scale"] = (scale.clone() for scale in tensors["scales"])
    return tensors


def as_linear(configuration: Configuration, given: Json) -> tuple[Any, Any]:
    """B and A as the input and the weight of torch's linear."""
    a, b = given["a"], given["b"]
    return b.mT if configuration["TRANS_B"] else b, a if configuration["TRANS_A"] else a.mT


def linear_then_gelu(configuration: Configuration, given: Json) -> Enqueue:
    inputs, weight = (tensor[0] for tensor in as_linear(configuration, given))
    functions = torch.nn.functional
    return lambda: functions.gelu(functions.linear(inputs, weight, given["bias"]))


def cublaslt(function: str, *arguments: object) -> None:
    call("libcublasLt.so.13", f"cublasLt{function}", *arguments)


def created(kind: str, *arguments: object) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    cublaslt(f"{kind}Create", ctypes.byref(handle), *arguments)
    return handle


def set_attribute(kind: str, handle: ctypes.c_void_p, attribute: int, value: Any) -> None:
    size = ctypes.c_size_t(ctypes.sizeof(value))
    cublaslt(f"{kind}SetAttribute", handle, attribute, ctypes.byref(value), size)


def address(tensor: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def layout_of(tensor: Any) -> ctypes.c_void_p:
    batch, columns, rows = tensor.shape
    sides = map(ctypes.c_int64, (rows, columns, rows))
    layout = created("MatrixLayout", TYPE_CODES[tensor.dtype], *sides)
    set_attribute("MatrixLayout", layout, BATCH_COUNT, ctypes.c_int32(batch))
    set_attribute("MatrixLayout", layout, BATCH_STRIDE, ctypes.c_int64(rows * columns))
    return layout


def cublaslt_suggestions(
    configuration: Configuration, given: Json, fast_accumulation: bool = False
) -> list[Enqueue]:
    """The first suggestions of its heuristic for the product, with no bias or activation."""
    is_double = configuration.precision == "64"
    product = created("MatmulDesc", *((COMPUTE_64F, 1) if is_double else (COMPUTE_32F, 0)))
    set_attribute("MatmulDesc", product, TRANS_A, ctypes.c_int32(configuration["TRANS_A"]))
    set_attribute("MatmulDesc", product, TRANS_B, ctypes.c_int32(configuration["TRANS_B"]))
    if "scales" in given:
        set_attribute("MatmulDesc", product, A_SCALE, address(given["a_scale"]))
        set_attribute("MatmulDesc", product, B_SCALE, address(given["b_scale"]))
        set_attribute("MatmulDesc", product, FAST_ACCUMULATION, ctypes.c_int8(fast_accumulation))
    workspace = torch.empty(WORKSPACE_BYTES, dtype=torch.uint8, device="cuda")
    workspace_bytes = ctypes.c_size_t(WORKSPACE_BYTES)
    preference = created("MatmulPreference")
    set_attribute("MatmulPreference", preference, MOST_WORKSPACE_BYTES, workspace_bytes)

    handle = created("")
    a, b, c = ((address(given[name]), layout_of(given[name])) for name in "abc")
    found = ctypes.create_string_buffer(SUGGESTIONS * SUGGESTION_BYTES)
    count = ctypes.c_int()
    layouts = (a[1], b[1], c[1], c[1])
    wanted = (preference, SUGGESTIONS, found, ctypes.byref(count))
    cublaslt("MatmulAlgoGetHeuristic", handle, product, *layouts, *wanted)
    scalar = ctypes.c_double if is_double else ctypes.c_float
    alpha, beta = (ctypes.byref(scalar(given[name])) for name in ("alpha", "beta"))

    def suggestion(number: int) -> Enqueue:
        algorithm = ctypes.byref(found, number * SUGGESTION_BYTES)
        operands = (alpha, *a, *b, beta, *c, *c)
        return lambda: cublaslt(
            "Matmul",
            handle,
            product,
            *operands,
            algorithm,
            address(workspace),
            workspace_bytes,
            None,
        )

    return [suggestion(number) for number in range(count.value)]


def median_milliseconds(entrants: list[Enqueue], restore: Enqueue, rounds: int) -> list[float]:
    """Times them in turn by hiptune's method: with a cold cache, and behind a gate."""
    # About a millisecond, in which Python must enqueue the slowest entrant.
    gate_cycles = 2_000_000
    cache_bytes = torch.cuda.get_device_properties().L2_cache_size
    zeros = torch.zeros(2 * cache_bytes // 4, device="cuda")
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    samples: list[list[float]] = [[] for _ in entrants]
    for turn in range(rounds + 1):
        order = list(range(len(entrants)))[:: 1 if turn % 2 else -1]
        first = turn // 2 % len(order)
        for i in order[first:] + order[:first]:
            restore()
            zeros.sum()
            torch.cuda._sleep(gate_cycles)
            start.record()
            entrants[i]()
            stop.record()
            stop.synchronize()
            samples[i].append(start.elapsed_time(stop))
    # The first round loads the kernels.
    return [statistics.median(times[1:]) for times in samples]
