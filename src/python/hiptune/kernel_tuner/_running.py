"""Launches one configuration in the caller's own process."""

from collections.abc import Mapping, Sequence
from typing import Any

from .. import _native
from ._formulas import Parameters
from ._setup import Setup, open_device


class LoadedKernel:
    """One configuration, with its arguments on the device."""

    def __init__(self, given: Mapping[str, Any], parameters: Parameters) -> None:
        self.setup = Setup(given, {name: [value] for name, value in parameters.items()})
        self._device = open_device(given["device"])
        self.setup.load_arguments(self._device)
        buffers = self.setup.buffers
        options = {"when_untuned": "use_default", "signature": list(buffers), "alignment": 1}
        launcher = _native.Launcher(self.setup.problem(parameters), self._device, options)
        self._pointers = tuple(buffer.memory.as_bytes() for buffer in buffers.values())
        self._dispatcher = _native.Dispatcher()
        self._dispatcher.add(self._pointers, launcher, [])

    def launch(self) -> None:
        self._dispatcher.launch(self._pointers, 0, True)
        self._device.synchronize(0)


def run_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    params: Parameters,
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Any = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: int | None = None,
) -> list[Any]:
    """Launches the kernel once, on copies, and returns all its arguments as they are afterwards."""
    kernel = LoadedKernel(dict(locals()), dict(params))
    kernel.launch()
    buffers = kernel.setup.buffers
    return [
        buffers[name].read() if (name := f"argument_{place}") in buffers else argument
        for place, argument in enumerate(arguments)
    ]
