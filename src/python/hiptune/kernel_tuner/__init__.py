"""Kernel Tuner's interface for CUDA and HIP, on hiptune's engine. See docs/kernel-tuner.md."""

from . import file_utils, kernelbuilder, observers, strategies, util
from ._running import run_kernel
from ._tuning import tune_kernel

#: The release of Kernel Tuner whose interface this follows.
__version__ = "1.4.0"

__all__ = [
    "file_utils",
    "kernelbuilder",
    "observers",
    "run_kernel",
    "strategies",
    "tune_kernel",
    "util",
]
