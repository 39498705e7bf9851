"""A raw kernel that tunes itself on the arguments that it is called with."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

from . import _native
from ._description import Description, Formula, formulas, is_collection
from ._exporters import library_of
from ._identity import identity_of
from ._launchers import Launchers
from ._loaded import Loaded
from ._options import FilePath, Options, require_known
from ._progress import Progress
from ._reference import ReferenceFunction
from ._results import Results

WhenUntuned = Literal["use_nearest", "use_default", "tune_now", "tune_in_background"]


def names_of(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def launcher_options(
    options: Mapping[str, Any],
    when_untuned: str,
    key: str | Iterable[str] | None,
    alignment: int | Mapping[str, int],
    database: FilePath | None,
) -> dict[str, Any]:
    require_known(options, Options)
    if when_untuned not in get_args(WhenUntuned):
        raise _native.InputError(
            f"when_untuned: {when_untuned!r} is none of {', '.join(get_args(WhenUntuned))}"
        )
    return {
        **options,
        "when_untuned": when_untuned,
        "key": None if key is None else [str(part) for part in formulas("key", key)],
        "alignment": 1 if isinstance(alignment, Mapping) else alignment,
        "alignments": dict(alignment) if isinstance(alignment, Mapping) else {},
        "database": os.path.abspath(database) if database else None,
    }


@dataclass(frozen=True)
class Definition:
    """All that a copy of a kernel needs."""

    described: Description | Loaded
    reference: ReferenceFunction | None
    backward: Callable[..., Any] | None
    launcher_options: dict[str, Any]
    search_options: Options


class Kernel:
    """Launches a HIP or CUDA kernel on arrays, in a configuration that has passed for the call.

    docs/python.md describes the arguments. Any thread may call it.
    """

    def __init__(
        self,
        source: FilePath,
        name: str,
        *,
        parameters: Mapping[str, Any] | None = None,
        constraints: str | Iterable[str] = (),
        block: Formula | Iterable[Formula],
        grid: Formula | Iterable[Formula],
        shared_bytes: Formula = 0,
        outputs: str | Iterable[str] = (),
        inouts: str | Iterable[str] = (),
        workspaces: str | Iterable[str] = (),
        key: str | Iterable[str] | None = None,
        reference: ReferenceFunction | None = None,
        backward: Callable[..., Any] | None = None,
        ranges: Mapping[str, Sequence[float]] | None = None,
        tolerance: Mapping[str, float | Mapping[str, float]] | None = None,
        arguments: Iterable[str] | None = None,
        compiler_options: Iterable[str] = (),
        include_paths: Iterable[FilePath] = (),
        alignment: int | Mapping[str, int] = 1,
        when_untuned: WhenUntuned = "tune_now",
        database: FilePath | None = None,
        **options: Unpack[Options],
    ) -> None:
        is_text = isinstance(source, str) and ("\n" in source or "{" in source)
        description = Description(
            source=str(source) if is_text else Path(source).absolute(),
            kernel=name,
            parameters={
                parameter: list(values) if is_collection(values) else values
                for parameter, values in (parameters or {}).items()
            },
            constraints=formulas("constraints", constraints),
            launch={
                "block": formulas("block", block),
                "grid": formulas("grid", grid),
                "shared_bytes": formulas("shared_bytes", [shared_bytes])[0],
            },
            build={
                "compiler_options": list(names_of(compiler_options)),
                "include_paths": [os.path.abspath(folder) for folder in include_paths],
            },
            argument_names=None if arguments is None else tuple(arguments),
            outputs=names_of(outputs),
            inouts=names_of(inouts),
            workspaces=names_of(workspaces),
            ranges=dict(ranges or {}),
            tolerance=dict(tolerance or {}),
        )
        own = launcher_options(options, when_untuned, key, alignment, database)
        self.__setstate__(Definition(description, reference, backward, own, options))

    @classmethod
    def load(
        cls,
        problem: FilePath,
        *,
        precision: str | int | None = None,
        signature: Iterable[str] = (),
        sizes: Mapping[str, int] | None = None,
        scalars: Mapping[str, float] | None = None,
        key: str | Iterable[str] | None = None,
        backward: Callable[..., Any] | None = None,
        alignment: int | Mapping[str, int] = 1,
        when_untuned: WhenUntuned | None = None,
        database: FilePath | None = None,
        **options: Unpack[Options],
    ) -> "Kernel":
        """Returns a built-in tuner or a problem file as a kernel.

        The arrays' types choose the precision. A built-in tuner comes with records, so its
        `when_untuned` is "use_nearest" by default.
        """
        name = os.fspath(problem)
        loaded = Loaded(
            name if name in _native.tuner_names() else os.path.abspath(name),
            {
                "precision": precision,
                "signature": list(signature),
                "sizes": dict(sizes or {}),
                "scalars": dict(scalars or {}),
            },
        )
        policy = when_untuned or ("use_nearest" if loaded.problem.has_records() else "tune_now")
        own = launcher_options(options, policy, key, alignment, database) | loaded.options
        kernel = cls.__new__(cls)
        kernel.__setstate__(Definition(loaded, None, backward, own, options))
        return kernel

    def __getstate__(self) -> Definition:
        return self._definition

    def __setstate__(self, definition: Definition) -> None:
        self._definition = definition
        self._signature = definition.described.signature()
        self._check_names()
        self._launchers = Launchers(
            definition.described, definition.reference, definition.launcher_options
        )
        self._launch = self._launchers.dispatcher.launch
        self._torch: Any = None
        self._is_compiling: Any = bool
        if "torch" in sys.modules:
            self.custom_op()

    def __call__(self, /, *arguments: Any, stream: Any = None, **named: Any) -> None:
        """Queues the kernel on the current stream of the arrays' library, or on this stream."""
        if named:
            arguments = self._signature.in_order(arguments, named)
        values = self._signature.flatten(arguments) if self._signature.has_structs else arguments
        if self._is_compiling():
            self._torch.call(values, stream, is_traced=True)
            return
        try:
            if not self._launch(values, stream, False):
                self._call_with_care(self._values_of(arguments), stream)
        except KeyboardInterrupt as interrupt:
            setattr(interrupt, "results", self.results)  # noqa: B010
            raise

    def tune(self, /, *arguments: Any, **options: Unpack[Options]) -> Results:
        """Searches now, even if there is a winner already, and changes no argument.

        Later calls use the winner. The kernel's own arguments may be given by name too.
        """
        given: dict[str, Any] = dict(options)
        rest = [parameter.name for parameter in self._signature.parameters[len(arguments) :]]
        named = {name: given.pop(name) for name in rest if name in given}
        require_known(given, Options)
        values = self._values_of(self._signature.in_order(arguments, named))
        given = {**self._definition.search_options, **given}
        progress = Progress(given.pop("progress", None))
        try:
            with progress.keeping_results():
                self._launchers.for_call(self._signature, values).tune(values, given, progress)
        finally:
            self._launchers.progress.runs = progress.runs
        return progress.runs[-1]

    @property
    def results(self) -> Results | None:
        """This is the latest search that a call has waited for, even if it was cut short."""
        runs = self._launchers.progress.runs
        return runs[-1] if runs else None

    @property
    def checks(self) -> int:
        """Counts the checks that this process has made outside of searches."""
        return sum(launcher.checks() for launcher in list(self._launchers.by_kind.values()))

    def configuration(self, /, *arguments: Any, **named: Any) -> dict[str, Any]:
        """Returns the parameters that such a call runs with, after any search or check for it."""
        values = self._values_of(self._signature.in_order(arguments, named))
        return self._launchers.for_call(self._signature, values).choose(values)

    def wait_for_tuning(self) -> None:
        """Returns once no search is running in the background."""
        for launcher in list(self._launchers.by_kind.values()):
            launcher.wait_for_tuning()

    def custom_op(self) -> Any:
        """Returns the kernel as a PyTorch op.

        A compiled function can simply call the kernel. This is needed beforehand only if PyTorch
        was imported after the kernel was made, and the kernel has not been called since.
        """
        if self._torch is None:
            import torch

            from ._torch_kernel import TorchKernel

            own = self._definition
            self._torch = TorchKernel(
                self._signature, own.described, own.backward, self._launch_now
            )
            self._is_compiling = torch.compiler.is_dynamo_compiling
        return self._torch.op

    def __repr__(self) -> str:
        return f"<hiptune.Kernel {self._signature.title}>"

    def _identity_for_hiptune(self) -> str:
        """Stands for the kernel where another one's reference or backward calls it."""
        return identity_of(repr(self._definition.described))

    def _check_names(self) -> None:
        if isinstance(self._definition.described, Description):
            self._definition.described.check_names(self._signature)
        for name in self._definition.launcher_options["alignments"]:
            if name.partition(".")[0] not in (one.name for one in self._signature.parameters):
                raise _native.InputError(
                    f"{self._signature.title}: alignment has {name!r}, which is no argument"
                )

    def _values_of(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        if (signature := self._signature.completed_by(arguments)) is not self._signature:
            self._signature, self._torch, self._is_compiling = signature, None, bool
            self._check_names()
        return signature.flatten(arguments)

    def _call_with_care(self, values: tuple[Any, ...], stream: Any) -> None:
        if any(library_of(value) == "torch" for value in values):
            self.custom_op()
            self._torch.call_eagerly(values, stream)
        else:
            self._launch_now(values, stream)

    def _launch_now(self, values: tuple[Any, ...], stream: Any) -> None:
        if not self._launch(values, stream, True):
            self._launchers.for_call(self._signature, values)
            if not self._launch(values, stream, True):
                raise TypeError(f"{self._signature.title}: an argument changes whenever it is read")
