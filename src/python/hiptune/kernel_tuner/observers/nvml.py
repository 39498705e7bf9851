"""Reports a GPU's energy, power and temperature. It only reads, and sets no clock or limit."""

import ctypes
from collections.abc import Iterable, Mapping
from typing import Any

#: These observables are built-in metrics under another name.
METRICS = {"nvml_energy": "energy", "nvml_power": "power"}


def read_temperature(pci_address: str) -> int:
    nvml = ctypes.CDLL("libnvidia-ml.so.1")
    device, celsius = ctypes.c_void_p(), ctypes.c_uint()
    status = (
        nvml.nvmlInit_v2()
        or nvml.nvmlDeviceGetHandleByPciBusId_v2(pci_address.encode(), ctypes.byref(device))
        or nvml.nvmlDeviceGetTemperature(device, 0, ctypes.byref(celsius))
    )
    if status:
        raise RuntimeError(f"NVML cannot read the temperature: status {status}")
    return celsius.value


class NVMLObserver:
    """Adds the observables to each result. The temperature is that just after the launches."""

    def __init__(self, observables: Iterable[str], device: int = 0, **others: Any) -> None:
        self.observables = list(observables)
        for name in [*self.observables, *(name for name, value in others.items() if value)]:
            if name not in (*METRICS, "temperature"):
                raise NotImplementedError(f"hiptune's NVMLObserver does not support {name}")
        self.needs_energy = any(name in METRICS for name in self.observables)

    def observe(self, metrics: Mapping[str, float], address: str) -> dict[str, float | None]:
        return {
            name: metrics[METRICS[name]] if name in METRICS else read_temperature(address)
            for name in self.observables
        }
