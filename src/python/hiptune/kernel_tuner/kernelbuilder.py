"""One configuration of a kernel as a Python function."""

import inspect
from collections.abc import Sequence
from typing import Any

from ._formulas import Parameters
from ._running import LoadedKernel, run_kernel
from ._setup import refuse_unsupported


class PythonKernel:
    """A call copies the `inputs` to the device, and returns a list of the `outputs`.

    An output that is an array on the device is updated in place.
    """

    def __init__(
        self,
        kernel_name: str,
        kernel_string: Any,
        problem_size: Any,
        arguments: Sequence[Any],
        params: Parameters | None = None,
        inputs: Sequence[bool] | None = None,
        outputs: Sequence[bool] | None = None,
        *,
        results_file: Any = None,
        verbose: bool = True,
        **others: Any,
    ) -> None:
        refuse_unsupported(results_file=results_file)
        bound = inspect.signature(run_kernel).bind(
            kernel_name, kernel_string, problem_size, arguments, params or {}, **others
        )
        bound.apply_defaults()
        self._given = bound.arguments
        self._inputs = inputs or [True] * len(arguments)
        self._outputs = outputs or [True] * len(arguments)
        self._kernel = LoadedKernel(self._given, self._given["params"])

    def __call__(self, *arguments: Any) -> list[Any]:
        return self.run_kernel(arguments)

    def run_kernel(self, args: Sequence[Any]) -> list[Any]:
        buffers = [self._kernel.setup.buffers.get(f"argument_{i}") for i in range(len(args))]
        earlier = self._given["arguments"]
        if any(not buffer and a != b for buffer, a, b in zip(buffers, args, earlier, strict=True)):
            # The scalars are part of what was loaded.
            self._given["arguments"] = args
            self._kernel = LoadedKernel(self._given, self._given["params"])
            return self.run_kernel(args)
        for buffer, argument, is_input in zip(buffers, args, self._inputs, strict=True):
            if buffer and is_input:
                buffer.write(argument)
        self._kernel.launch()
        wanted = zip(buffers, args, self._outputs, strict=True)
        return [
            buffer.read_like(argument)
            for buffer, argument, is_output in wanted
            if buffer and is_output
        ]
