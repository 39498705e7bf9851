"""Tunes and launches raw HIP and CUDA kernels on PyTorch, CuPy and NumPy arrays."""

from ._kernel import Kernel
from ._native import Error, InputError
from ._options import Options
from ._results import Results, Trial, report
from ._searches import sweep, tune, tuners

__all__ = [
    "Error",
    "InputError",
    "Kernel",
    "Options",
    "Results",
    "Trial",
    "report",
    "sweep",
    "tune",
    "tuners",
]
