"""The kernels that the tests share."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hiptune
import numpy

CASES = Path(__file__).resolve().parents[1] / "cases"

# FAULT 1 is wrong, 2 is wrong only on large values, 3 crashes, and 4 writes to its input.
SCALE = """
typedef float real;
__global__ void scale(real* __restrict__ y, const real* x, unsigned int n, float alpha) {
  const unsigned i = blockIdx.x * BLOCK + threadIdx.x;
  if (i >= n) return;
  y[i] = alpha * (FAULT == 2 ? fminf(x[i], 50) : x[i]) + (FAULT == 1 && i == 7);
  if (FAULT == 3) *(volatile float*)(size_t)(8 * i + 8) = 1;
  if (FAULT == 4) const_cast<real*>(x)[i] = 0;
}
"""

# It adds bfloat16 numbers and 8-bit floats, both held as their bits.
NARROW = """
__global__ void add(float* y, const unsigned short* wide, const unsigned char* tiny) {
  const int i = threadIdx.x, exponent = tiny[i] >> 3 & 15, fraction = tiny[i] & 7;
  const float magnitude = exponent > 0 ? ldexpf(8 + fraction, exponent - 10) : ldexpf(fraction, -9);
  y[i] = __uint_as_float(unsigned(wide[i]) << 16) + (tiny[i] & 128 ? -magnitude : magnitude);
}
"""


def scale(faults: tuple[int, ...] = (0,), **changes: Any) -> hiptune.Kernel:
    usual: dict[str, Any] = {
        "parameters": {"BLOCK": [32], "FAULT": faults},
        "block": "BLOCK",
        "grid": "ceil_div(n, BLOCK)",
        "outputs": ["y"],
        "reference": lambda x, alpha, **_: {"y": alpha * x},
    }
    return hiptune.Kernel(SCALE, "scale", **usual | changes)


def mix(fault: int, source: Path = CASES / "evidence/mix.hip", **changes: Any) -> hiptune.Kernel:
    usual: dict[str, Any] = {
        "parameters": {"FAULT": [0, fault]},
        "block": 64,
        "grid": "ceil_div(n, 64)",
        "outputs": "y",
        "key": [],
        "reference": lambda x, negates, alpha, **_: (-alpha if negates == 1 else alpha) * x,
        "statistic": "min",
        "iters": 3,
    }
    return hiptune.Kernel(source, "mix", **usual | changes)


def vectors(n: int = 100) -> tuple[Any, Any]:
    return numpy.zeros(n, "float32"), numpy.random.default_rng(n).random(n, "float32")


def by_value(results: hiptune.Results, parameter: str) -> list[hiptune.Trial]:
    return sorted(results.trials, key=lambda trial: trial.parameters[parameter])


def in_new_process(script: str) -> str:
    """Returns what the script prints. It may import the tests' modules."""
    path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    return subprocess.check_output(
        [sys.executable, "-B", "-c", script], env=os.environ | {"PYTHONPATH": path}, text=True
    )


def narrow_sum(reference: Callable[..., Any]) -> hiptune.Kernel:
    return hiptune.Kernel(NARROW, "add", block=32, grid=1, outputs="y", reference=reference)
