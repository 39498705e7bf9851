"""Runs the built-in tuners and problem files."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _native
from ._options import FilePath, ProblemOptions, SweepOptions, require_known
from ._progress import Progress
from ._results import Results


def tuners() -> list[str]:
    """Returns the names of the built-in tuners."""
    return _native.tuner_names()


def prepare(
    problem: FilePath, flags: Mapping[str, Any] | None, options: Mapping[str, Any]
) -> tuple[_native.Problem, dict[str, Any], Progress]:
    texts = {name: str(value) for name, value in (flags or {}).items()}
    native: dict[str, Any] = dict(options)
    progress = Progress(native.pop("progress", None))
    return _native.Problem.load(os.fspath(problem), texts), native, progress


def tune(
    problem: FilePath, *, flags: Mapping[str, Any] | None = None, **options: Unpack[ProblemOptions]
) -> Results:
    """Tunes a built-in tuner, a problem file or a T1 file.

    `flags` are those that spmv and tensor_transpose have of their own, as in {"matrix": "a.mtx"}.
    """
    require_known(options, ProblemOptions)
    loaded, native, progress = prepare(problem, flags, options)
    with progress.keeping_results():
        _native.tune(loaded, native, progress)
    return progress.runs[-1]


def sweep(
    problem: FilePath,
    shapes: FilePath | Iterable[Mapping[str, int]] = (),
    *,
    flags: Mapping[str, Any] | None = None,
    **options: Unpack[SweepOptions],
) -> list[Results]:
    """Tunes at each shape, which is a dict of sizes or a row of a CSV file, or over `ranges`."""
    require_known(options, SweepOptions)
    loaded, native, progress = prepare(problem, flags, options)
    given = os.fspath(shapes) if isinstance(shapes, str | os.PathLike) else list(map(dict, shapes))
    with progress.keeping_results(as_list=True):
        runs = [Results(run) for run in _native.sweep(loaded, given, native, progress)]
    for note in progress.first_notes:
        warnings.warn(note, stacklevel=2)
    return runs
