"""Runs the user's reference for a launcher, on copies of the buffers that stay on the device."""

import contextlib
import copy
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from . import _native
from ._call import Call
from ._signature import Signature, nested

ReferenceFunction = Callable[..., Any]


@contextlib.contextmanager
def in_default_modes() -> Iterator[None]:
    """Leaves the caller's autocast and gradient mode, which would change what a reference gives."""
    with contextlib.ExitStack() as modes:
        if torch := sys.modules.get("torch"):
            modes.enter_context(torch.inference_mode(False))
            modes.enter_context(torch.enable_grad())
            for device in ("cpu", "cuda"):
                if torch.is_autocast_enabled(device):
                    modes.enter_context(torch.autocast(device, enabled=False))
        yield


def detached(result: Any) -> Any:
    return result.detach() if hasattr(result, "detach") else result


def copy_of(result: Any) -> Any:
    return result.clone() if hasattr(result, "clone") else copy.copy(result)


class Reference:
    def __init__(
        self,
        function: ReferenceFunction,
        signature: Signature,
        results: Sequence[str],
        device: _native.Device,
    ) -> None:
        self._function = function
        self._signature = signature
        self._results = results
        self._device = device

    def __call__(
        self, values: tuple[Any, ...], memory: Mapping[str, _native.Memory], is_first: bool
    ) -> str:
        """Returns why the function failed, as it may on data that it was never meant for.

        The first run is on the call's own data, and an exception from that is the caller's.
        """
        call = Call(self._signature, (), values)
        try:
            with in_default_modes():
                copies = {name: array.alike_in(memory[name]) for name, array in call.arrays.items()}
                returned = self._function(**nested(call.values | copies))
                if returned is not None:
                    self._store(returned, copies)
        except Exception as error:
            if is_first:
                raise
            return f"{type(error).__name__}: {error}"
        finally:
            self._device.synchronize(_native.current_stream(call.first_array.value))
        return ""

    def _store(self, returned: Any, copies: Mapping[str, Any]) -> None:
        names = [name for name in self._results if name in copies]
        if not isinstance(returned, Mapping) and len(names) == 1:
            returned = {names[0]: returned}
        if not isinstance(returned, Mapping) or set(returned) != set(names):
            got = (
                list(returned) if isinstance(returned, Mapping) else f"a {type(returned).__name__}"
            )
            raise TypeError(f"the reference must return a dict of {names}, not {got}")
        store_results(returned, copies)


def store_results(results: Mapping[str, Any], copies: Mapping[str, Any]) -> None:
    # A result may be another output's own copy, so all are read before any is overwritten.
    staged = {name: shaped(name, one, tuple(copies[name].shape)) for name, one in results.items()}
    if len(staged) > 1:
        staged = {name: copy_of(result) for name, result in staged.items()}
    for name, result in staged.items():
        detached(copies[name])[...] = result


def shaped(name: str, result: Any, wanted: tuple[int, ...]) -> Any:
    shape = tuple(getattr(result, "shape", ()))
    if math.prod(shape) != math.prod(wanted):
        raise ValueError(f"the reference gives {name} the shape {shape}, not {wanted}")
    return detached(result).reshape(wanted) if shape else detached(result)
