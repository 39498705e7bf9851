"""A drop-in for triton.autotune that checks results, survives faults and compiles in parallel."""

from ._autotuner import Autotuner
from ._decorator import autotune, install

__all__ = ["Autotuner", "autotune", "install"]
