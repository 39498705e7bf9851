"""What every call on tensors asks of PyTorch. It is imported only once PyTorch has been."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

TRACING = 2
is_jit_tracing: Callable[[], bool] = torch._C._is_tracing
is_grad_enabled = torch.is_grad_enabled


def is_tracing() -> bool:
    return bool(is_in_torch_dispatch_mode() or is_jit_tracing())


def present_mode() -> int:
    """Returns TRACING where any call needs care, and else whether gradients are recorded."""
    if is_in_torch_dispatch_mode() or is_jit_tracing() or forward_ad._current_level >= 0:
        return TRACING
    return int(is_grad_enabled())


def raise_each_version(tensors: Iterable[Any]) -> None:
    for tensor in tensors:
        if not tensor.is_inference():
            torch.autograd.graph.increment_version(tensor)


raise_versions = torch._C._increment_version if torch.__version__ >= "2.5" else raise_each_version
