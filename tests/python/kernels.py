"""The kernels that the tests share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import hiptune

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


def narrow_sum(reference: Callable[..., Any]) -> hiptune.Kernel:
    return hiptune.Kernel(NARROW, "add", block=32, grid=1, outputs="y", reference=reference)
