"""Turns the arguments that tune_kernel and run_kernel share into a problem."""

import hashlib
import os
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _native
from .._description import as_json
from .._exporters import is_array
from ._arguments import Buffer, scalar_entry
from ._formulas import Parameters, evaluate, plain, product_of

LANGUAGES = ("cuda", "cupy", "nvcuda", "pycuda", "hip")
USUAL_BLOCK_NAMES = ["block_size_x", "block_size_y", "block_size_z"]
USUAL_BLOCK = (256, 1, 1)
GRID_NAMES = ["grid_size_x", "grid_size_y", "grid_size_z"]
#: The problem's launch reads these, and geometry() gives their values in this order.
GEOMETRY = [f"hiptune_{kind}_{axis}" for kind in ("block", "grid") for axis in "xyz"] + [
    "hiptune_shared"
]


def refuse_unsupported(**given: Any) -> None:
    for name, value in given.items():
        if value:
            raise NotImplementedError(f"hiptune.kernel_tuner does not support {name}={value!r:.60}")


def open_device(index: int) -> _native.Device:
    device = _native.Device(None, index)
    if device.target.backend == "cpu":
        warnings.warn("there is no GPU, so the kernel runs on hiptune's cpu backend", stacklevel=2)
    return device


class Setup:
    """`given` holds the caller's arguments by Kernel Tuner's names."""

    def __init__(self, given: Mapping[str, Any], values: Mapping[str, Sequence[Any]]) -> None:
        language = given["lang"] or "cuda"
        refuse_unsupported(
            lang=language.lower() not in LANGUAGES and language,
            texmem_args=given["texmem_args"],
            compiler=given["compiler"],
        )
        self._given = given
        self._values = values
        self._by_plain_value = {name: {plain(v): v for v in own} for name, own in values.items()}
        own_names = list(given["block_size_names"] or [])
        by_lower_case = {name.lower(): name for name in values}
        self.block_names = own_names + [
            name if name in values else by_lower_case.get(name, name)
            for name in USUAL_BLOCK_NAMES[len(own_names) :]
        ]
        #: With `defines`, no parameter is a macro, so the engine gets them under other names.
        self._prefix = "" if given["defines"] is None else "hiptune_parameter_"
        self._scratch = tempfile.TemporaryDirectory(prefix="hiptune-")
        self.buffers: dict[str, Buffer] = {}

    def parameters_in(self, scope: Mapping[str, Any]) -> Parameters:
        """Returns the script's own values for those that the engine names."""
        return {
            name: own[scope.get(self._prefix + name, scope.get(name))]
            for name, own in self._by_plain_value.items()
        }

    def source_hash(self, parameters: Parameters) -> str:
        code = self._defines_for(parameters, text := self._text_for(parameters)) + text
        return hashlib.sha256(repr((code, self._given["compiler_options"])).encode()).hexdigest()[
            :16
        ]

    def block(self, parameters: Parameters) -> list[int]:
        return [
            int(parameters.get(n, usual))
            for n, usual in zip(self.block_names, USUAL_BLOCK, strict=True)
        ]

    def grid(self, parameters: Parameters) -> list[int]:
        size = self._given["problem_size"]
        size = size(parameters) if callable(size) else size
        extents = list(size) if isinstance(size, tuple | list) else [size]
        grid = []
        for extent, axis, name in zip([*extents, 1, 1], "xyz", self.block_names, strict=False):
            rule = self._given[f"grid_div_{axis}"]
            divisor = product_of(parameters.get(name, 1) if rule is None else rule, parameters)
            grid.append(-(-int(evaluate(extent, parameters)) // divisor))
        return grid

    def geometry(self, scope: dict[str, Any]) -> dict[str, int]:
        parameters = self.parameters_in(scope)
        shared = int(evaluate((self._given["smem_args"] or {}).get("size", 0), parameters))
        return dict(
            zip(GEOMETRY, [*self.block(parameters), *self.grid(parameters), shared], strict=True)
        )

    def load_arguments(self, device: _native.Device) -> None:
        for place, argument in enumerate(self._given["arguments"]):
            if is_array(argument) and 0 not in argument.shape:
                self.buffers[f"argument_{place}"] = Buffer(argument, device, f"argument {place}")
        for place, (symbol, array) in enumerate((self._given["cmem_args"] or {}).items()):
            self.buffers[f"constant_{place}"] = Buffer(array, device, f"cmem_args[{symbol!r}]")

    def problem(
        self, first: Parameters, tolerance: Mapping[str, float] | None = None
    ) -> _native.Problem:
        """`first` is any valid configuration."""
        source = self._only_source()
        is_file = is_file_name(source)
        text = self._text_for(first)
        if not self._given["lang"] and "__global__" not in text and "#include" not in text:
            raise NotImplementedError(
                "lang: the source is no CUDA or HIP, which alone are supported"
            )
        generates = callable(source) or self._given["defines"] is not None or "grid_size_" in text
        options = [
            o
            for o in with_values_joined(self._given["compiler_options"] or [])
            if not re.match("-arch|-gencode|--gpu-arch", o)
        ]
        if self._given["defines"] is None:
            fixed = zip(self.block_names, USUAL_BLOCK, strict=True)
            options += [
                "-Dkernel_tuner=1",
                *(f"-D{n}={usual}" for n, usual in fixed if n not in first),
            ]
        name = self._given["kernel_name"]
        keys: dict[str, Any] = {
            "name": re.sub(r"\W.*", "", name),
            "source": str(
                Path(source).absolute() if is_file and not generates else self._write_source(first)
            ),
            "include_paths": [str(Path(source).absolute().parent), os.getcwd()]
            if is_file
            else [os.getcwd()],
            "compiler_options": options,
            "parameters": {
                self._prefix + name: list(own) for name, own in self._by_plain_value.items()
            },
            "arguments": self._arguments(tolerance or {}),
            "launch": {
                "kernel": name,
                "block": GEOMETRY[:3],
                "grid": GEOMETRY[3:6],
                "shared_bytes": GEOMETRY[6],
            },
        }
        problem = _native.Problem.parse(as_json({"format": 1} | keys), Path(keys["name"]))
        # As in Kernel Tuner's own T1 files, only some arrays need have an answer.
        problem.make_lenient()
        problem.set_preparer(self.geometry, GEOMETRY)
        if generates:
            problem.set_generator(lambda scope: self._write_source(self.parameters_in(scope)))
        return problem

    def _arguments(self, tolerance: Mapping[str, float]) -> list[dict[str, Any]]:
        """Any array may be written, since a script gives none a role."""
        entries = []
        for place, argument in enumerate(self._given["arguments"]):
            name = f"argument_{place}"
            if buffer := self.buffers.get(name):
                entry = {"type": buffer.type, "count": buffer.count, "role": "inout"}
                if tolerance:
                    entry["tolerance"] = tolerance
            elif is_array(argument):
                entry = {"type": "null"}
            else:
                entry = scalar_entry(argument, f"argument {place}")
            entries.append({"name": name} | entry)
        for place, symbol in enumerate(self._given["cmem_args"] or {}):
            name = f"constant_{place}"
            buffer = self.buffers[name]
            entries.append(
                {
                    "name": name,
                    "type": buffer.type,
                    "count": buffer.count,
                    "role": "input",
                    "symbol": symbol,
                }
            )
        return entries

    def _only_source(self) -> Any:
        source = self._given["kernel_source"]
        if not isinstance(source, list):
            return source
        refuse_unsupported(kernel_source=len(source) > 1 and source)
        return source[0]

    def _text_for(self, parameters: Parameters) -> str:
        source = self._only_source()
        if is_file_name(source):
            return Path(source).read_text(encoding="utf-8-sig", errors="replace")
        return str(source(parameters) if callable(source) else source)

    def _defines_for(self, parameters: Parameters, text: str) -> str:
        defines = self._given["defines"]
        if defines is None:
            grid = zip(GRID_NAMES, self.grid(parameters), strict=True)
            defines = {name: blocks for name, blocks in grid if name in text}
        lines = []
        for name, rule in defines.items():
            value = str(rule(parameters) if callable(rule) else rule)
            if isinstance(rule, str):
                words = re.split(r"(\w+)", rule)
                value = "".join(str(parameters.get(word, word)) for word in words)
            lines.append(f"#define {name} {value}".replace("\n", "\\\n") + "\n")
        return "".join(lines) + ("#line 1\n" if lines else "")

    def _write_source(self, parameters: Parameters) -> Path:
        text = self._text_for(parameters)
        file = Path(self._scratch.name, "kernel.cu")
        file.write_text(self._defines_for(parameters, text) + text, encoding="utf-8")
        return file


def with_values_joined(options: Sequence[str]) -> list[str]:
    words, joined = iter(options), []
    for word in words:
        if word in ("-D", "-U", "-I"):
            word += next(words, "")
        elif word in ("-arch", "-gencode", "--gpu-architecture", "-std", "--std", "-maxrregcount"):
            word += "=" + next(words, "")
        joined.append(word)
    return joined


def is_file_name(source: Any) -> bool:
    return isinstance(source, os.PathLike) or (
        isinstance(source, str) and not re.search(r"[\n{;]", source)
    )
