"""Stand-ins for Kernel Tuner's observers of registers and of energy."""

from .nvml import NVMLObserver
from .register import RegisterObserver

__all__ = ["NVMLObserver", "RegisterObserver"]
