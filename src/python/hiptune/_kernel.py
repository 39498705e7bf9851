"""A raw kernel that tunes itself on the arguments that it is called with."""

import functools
import os
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from . import _native, _torch_op
from ._call import Call, Parameter
from ._description import (
    VARIANT,
    Description,
    Formula,
    formulas,
    is_collection,
    names_in,
    with_plain_names,
)
from ._options import FilePath, Options, require_known
from ._progress import Progress
from ._reference import Reference, ReferenceFunction, identity_of
from ._results import Results
from ._winners import Winners


@functools.cache
def open_device(backend: str, index: int) -> _native.Device:
    return _native.Device(backend, index)


def names_of(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def in_python_words(message: str) -> str:
    return message.replace("'fill'", "`ranges`").replace(
        "write to an input", "write to an array that is not among `outputs`"
    )


class Kernel:
    """Launches a HIP or CUDA kernel on arrays, and tunes it at the first call with a new key.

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
        key: str | Iterable[str] | None = None,
        reference: ReferenceFunction | None = None,
        ranges: Mapping[str, Sequence[float]] | None = None,
        tolerance: Mapping[str, float] | None = None,
        arguments: Iterable[str] | None = None,
        compiler_options: Iterable[str] = (),
        include_paths: Iterable[FilePath] = (),
        alignment: int = 16,
        database: FilePath | None = None,
        **options: Unpack[Options],
    ) -> None:
        require_known(options, Options)
        folders = [os.path.abspath(folder) for folder in include_paths]
        if isinstance(source, str) and ("\n" in source or "{" in source):
            self._scratch = tempfile.TemporaryDirectory(prefix="hiptune-")
            text, source = source, Path(self._scratch.name, "kernel.hip")
            source.write_text(text, encoding="utf-8")
        self._description = Description(
            source=Path(source).absolute(),
            kernel=name,
            parameters={
                parameter: list(values) if is_collection(values) else with_plain_names(values)
                for parameter, values in (parameters or {}).items()
            },
            constraints=formulas(constraints),
            launch={
                "block": formulas(block),
                "grid": formulas(grid),
                "shared_bytes": with_plain_names(shared_bytes),
            },
            build={"compiler_options": list(names_of(compiler_options)), "include_paths": folders},
            outputs=names_of(outputs),
            inouts=names_of(inouts),
            ranges=dict(ranges or {}),
            tolerance=dict(tolerance or {}),
            key=None if key is None else formulas(key),
        )
        self._signature = self._read_signature(arguments)
        self._title = f"{name}({', '.join(parameter.name for parameter in self._signature)})"
        self._check_names()
        self._reference = reference
        self._alignment = alignment
        self._options = options
        self._winners = Winners(self._description.name, database)
        self._lock = threading.RLock()
        self._chosen: dict[Any, dict[str, Any]] = {}
        # Launchers are never dropped, since captured graphs refer to their code.
        self._launchers: dict[Any, _native.Launcher] = {}
        self._dispatcher = _native.Dispatcher("".join(map(self._mode_of, self._signature)))
        self._launch = self._dispatcher.launch
        #: This is the latest search of this process, even if it was interrupted or failed.
        self.results: Results | None = None
        self._op: Any = None
        self._is_compiling: Any = bool
        if "torch" in sys.modules:
            self.custom_op()

    def __call__(self, *arguments: Any, stream: int | None = None, **named: Any) -> None:
        """Queues the kernel on the current stream of the arrays' library, or on this stream."""
        if named:
            arguments = self._in_order(arguments, named)
        if self._is_compiling():
            self._op(*arguments)
        elif not self._launch(arguments, stream):
            self._launch_first(arguments, stream)

    def tune(self, *arguments: Any, **options: Unpack[Options]) -> Results:
        """Searches now, even if there is a winner already, and changes no argument.

        Later calls use the winner. The kernel's own arguments may be given by name too.
        """
        given: dict[str, Any] = dict(options)
        named = {
            p.name: given.pop(p.name) for p in self._signature[len(arguments) :] if p.name in given
        }
        require_known(given, Options)
        call = self._read(self._in_order(arguments, named))
        with self._lock:
            key = self._key_of(call, is_exact=False)
            with self._searching(call, key) as output:
                results = self._search(call, key, output, given, stream=None)
            self._chosen.clear()
            self._dispatcher.clear()
            return results

    def configuration(self, *arguments: Any, **named: Any) -> dict[str, Any]:
        """Returns the parameters that such a call runs with, and tunes first if it must."""
        with self._lock:
            return dict(self._choose(self._read(self._in_order(arguments, named)), stream=None))

    def custom_op(self) -> Any:
        """Returns the kernel as a PyTorch op.

        A compiled function can simply call the kernel. This is needed beforehand only if PyTorch
        was imported after the kernel was made.
        """
        if self._op is None:
            import torch

            written = self._description.written
            self._op = _torch_op.register_op(self._signature, written, self._launch_eagerly)
            self._is_compiling = torch.compiler.is_dynamo_compiling
        return self._op

    def __repr__(self) -> str:
        return f"<hiptune.Kernel {self._title}>"

    def _read_signature(self, names: Iterable[str] | None) -> list[Parameter]:
        if names is not None:
            return [Parameter(name) for name in names]
        declared = self._description.signature()
        if declared is None:
            raise _native.InputError(
                f"{self._description.kernel}: the source has not exactly one plain definition "
                "of this kernel, so list its parameters' names in `arguments`"
            )
        return [Parameter(*parameter) for parameter in declared]

    def _check_names(self) -> None:
        own = self._description
        by_name = {parameter.name: parameter for parameter in self._signature}
        for option, names in (
            ("outputs", own.outputs),
            ("inouts", own.inouts),
            ("ranges", own.ranges),
        ):
            for name in names:
                if name not in by_name:
                    raise _native.InputError(
                        f"{self._title}: {option} has {name!r}, which is no argument"
                    )
                if option != "ranges" and by_name[name].points_to_const:
                    raise _native.InputError(
                        f"{self._title}: {option} has {name}, which points to const"
                    )
        if not own.written:
            raise _native.InputError(f"{self._title}: name the arrays that it writes in `outputs`")

    def _mode_of(self, parameter: Parameter) -> str:
        """Says whether the dispatcher takes a scalar as real, or an integer as part of its key."""
        if parameter.type and "int" not in parameter.type:
            return "r"
        own = self._description
        matters = own.key is None or parameter.name in own.names_read() | names_in(own.key)
        return "k" if matters else "-"

    def _in_order(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        rest = [parameter.name for parameter in self._signature[len(arguments) :]]
        if named and sorted(rest) != sorted(named):
            raise TypeError(f"{self._title} needs {rest} by name here, but got {list(named)}")
        return arguments + tuple(named[name] for name in rest if named)

    def _read(self, arguments: tuple[Any, ...]) -> Call:
        call = Call(
            self._title, self._signature, self._description.written, arguments, self._dispatcher
        )
        for name, array in call.arrays.items():
            if array.address % self._alignment:
                raise ValueError(
                    f"{self._title}: {name} is not aligned to {self._alignment} bytes. If the "
                    "kernel needs no more than its elements' own alignment, give `alignment=1`"
                )
        return call

    def _launch_eagerly(self, *arguments: Any) -> None:
        if not self._launch(arguments, None):
            self._launch_first(arguments, None)

    def _launch_first(self, arguments: tuple[Any, ...], stream: int | None) -> None:
        call = self._read(arguments)
        with self._lock:
            configuration = self._choose(call, stream)
            sizes = self._description.sizes_of(call)
            further = [name for name in sizes if name not in call.scalars]
            launcher = self._launcher_for(call, configuration, sizes, further)
            self._dispatcher.add(arguments, launcher, [sizes[name] for name in further])
            self._launch(arguments, stream)

    def _launcher_for(
        self, call: Call, configuration: dict[str, Any], sizes: dict[str, int], further: list[str]
    ) -> _native.Launcher:
        own = self._description
        passed = {
            name: one.type
            for name in call.values
            if (one := (call.arrays | call.scalars).get(name))
        }
        identity = repr(
            (
                call.first_array.place,
                configuration,
                passed,
                list(sizes),
                own.constants_of(call, sizes),
            )
        )
        if identity not in self._launchers:
            self._launchers[identity] = _native.Launcher(
                own.for_launching(call, configuration, sizes),
                self._device_of(call),
                [*passed, *further],
                self._alignment,
                {"compiler": self._options.get("compiler")},
            )
        return self._launchers[identity]

    def _device_of(self, call: Call) -> _native.Device:
        return open_device(call.first_array.backend, call.first_array.device)

    def _key_of(self, call: Call, is_exact: bool) -> dict[str, int]:
        return self._description.key_of(call, is_exact, self._options.get("objective"))

    def _choose(self, call: Call, stream: int | None) -> dict[str, Any]:
        own = self._description
        configuration = self._winner_for(call, self._key_of(call, is_exact=False), stream)
        if own.key is not None and own.constraints:
            # The winner of a bucket may break a constraint at another of its sizes.
            problem = own.for_launching(call, configuration, own.sizes_of(call))
            if not problem.has_configurations(self._device_of(call).target):
                return self._winner_for(call, self._key_of(call, is_exact=True), stream)
        return configuration

    def _winner_for(self, call: Call, key: dict[str, int], stream: int | None) -> dict[str, Any]:
        target = self._device_of(call).target
        identity = (target.name, *key.items())
        if identity in self._chosen:
            return self._chosen[identity]
        problem = self._description.for_tuning(call, key, ())
        find = functools.partial(
            self._winners.find, problem, key, target, self._reference is not None
        )
        winner = find()
        if winner is None:
            with self._searching(call, key) as output:
                winner = find() or self._require_winner(self._search(call, key, output, {}, stream))
        self._chosen[identity] = winner
        return winner

    def _require_winner(self, results: Results) -> dict[str, Any]:
        if results.best is not None:
            return results.best.parameters
        example = next((t for t in results.trials if t.status != "pruned"), results.trials[0])
        raise _native.Error(
            f"{self._title}: none of {len(results.trials)} configurations passed, and the kernel's "
            f"`results` has them all. For example, {example.parameters}: "
            f"{in_python_words(example.message)}\n{example.log}".rstrip()
        )

    def _searching(self, call: Call, key: dict[str, int]) -> Any:
        return self._winners.searching(
            key, self._device_of(call).target, identity_of(self._reference)
        )

    def _search(
        self,
        call: Call,
        key: dict[str, int],
        output: Path,
        options: dict[str, Any],
        stream: int | None,
    ) -> Results:
        own = self._description
        device = self._device_of(call)
        if stream is None:
            stream = self._dispatcher.current_stream(call.first_array.value)
        if device.is_capturing(stream):
            sizes = {name: value for name, value in key.items() if name != VARIANT}
            raise _native.Error(
                f"{self._title}: call it once with {sizes} before capturing a graph"
            )
        device.synchronize(stream)
        # Without a reference nothing tells which outputs are read, so all keep their content.
        updated: Sequence[str] = own.outputs
        reference = None
        if self._reference:
            reference = Reference(self._reference, call, own.written, device, self._dispatcher)
            updated = reference.outputs_read(own.outputs)
        problem = own.for_tuning(call, key, updated)
        if reference:
            copies = {name: memory.as_data() for name, memory in reference.memory.items()}
            problem.set_callback(True, copies, reference)
        snapshot = {}
        for name, array in call.arrays.items():
            if name not in own.outputs or name in updated:
                snapshot[name] = device.allocate(array.nbytes)
                snapshot[name].copy_from(array.address, stream)
        options = (
            dict(self._options)
            | options
            | {
                "backend": device.target.backend,
                "device": device.index,
                "contents": {name: memory.as_data() for name, memory in snapshot.items()},
                "output": output,
                "priors": self._winners.priors(key),
            }
        )
        results = self._run(problem, options, reference)
        if results.best is not None:
            self._winners.add(results, key)
        for warning in results.warnings:
            warnings.warn(f"{own.name}: {in_python_words(warning)}", stacklevel=2)
        return results

    def _run(
        self, problem: _native.Problem, options: dict[str, Any], reference: Reference | None
    ) -> Results:
        progress = Progress(options.pop("progress", None))
        try:
            with progress.keeping_results():
                _native.tune(problem, options, progress)
        except _native.Error as error:
            raise error from (reference.error if reference else None)
        finally:
            self.results = progress.runs[-1] if progress.runs else None
        return progress.runs[-1]
