"""Triton as the compiler of a problem. The engine calls it on the thread that makes the call."""

import contextvars
import gc
import os
import tempfile
import traceback
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _insides
from ._call import Launch, TritonCall

present_call: contextvars.ContextVar[TritonCall] = contextvars.ContextVar("present_call")


def log_of(error: BaseException) -> str:
    """The first line has the cause, which Triton puts after an excerpt of the source."""
    root = error
    while root.__cause__:
        root = root.__cause__
    cause = (str(root).strip() or type(root).__name__).splitlines()[-1]
    return f"error: {cause}\n{''.join(traceback.format_exception_only(error))}"


@dataclass(frozen=True)
class TritonCompiler:
    variant: str
    identity: str = _insides.IDENTITY

    def plan(self, parameters: dict[str, Any]) -> Launch:
        call = present_call.get()
        return call.launch_of(call.space.values_of(parameters))

    def fork(self, scratch: Path) -> int:
        call = present_call.get()
        frozen_driver = call.kernel.prepare_for_forks(next(iter(call.jobs.values())))
        with warnings.catch_warnings():
            # Python and JAX warn of a fork among threads. A worker that is stuck is replaced.
            warnings.filterwarnings("ignore", message=".*fork")
            child = os.fork()
        if child == 0:
            # Collecting one of the application's objects could free memory on the device.
            gc.freeze()
            tempfile.tempdir = str(scratch)
            _insides.enter_worker(frozen_driver)
        return child

    def compile(self, job: str) -> _insides.Compiled | str:
        try:
            return present_call.get().compile(job)
        except Exception as error:
            return log_of(error)
