"""Kernel Tuner's cache file, which holds one result per configuration."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._files import replace_file, turn_at
from ._formulas import plain
from .util import CompilationFailedConfig, InvalidConfig, Result, RuntimeFailedConfig

ERRORS = {
    kind.__name__: kind for kind in (InvalidConfig, CompilationFailedConfig, RuntimeFailedConfig)
}
#: Writing the file takes at most one part in this many of a search.
SHARE_FOR_SAVING = 20
#: In the file, a row has this key for the code that it measured. Kernel Tuner's own rows lack it.
SOURCE_KEY = "source_hash"


def key_of(values: Iterable[Any]) -> str:
    return ",".join(map(str, values))


def read_cache(file: Path) -> dict[str, Any]:
    text = file.read_text(encoding="utf-8-sig").rstrip()
    # Kernel Tuner closes the braces only at the end of a run.
    if text.endswith((",", "{")):
        text = text.rstrip(",") + "}}"
    try:
        content: dict[str, Any] = json.loads(text)
        for result in content["cache"].values():
            for name in ("__error__", "time"):
                if isinstance(result.get(name), str):
                    result["time"] = result["__error__"] = ERRORS.get(
                        result[name], RuntimeFailedConfig
                    )()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{file} is no cache file of Kernel Tuner's: {error!r}") from None
    return content


class Cache:
    def __init__(self, file: Any, header: Mapping[str, Any]) -> None:
        """An existing file must agree with the header. Without a file, nothing is kept."""
        name = file and os.fspath(file)
        self.file = Path(name if name.endswith(".json") else name + ".json") if name else None
        self.header = json.loads(json.dumps(header, default=plain))
        self._added: dict[str, Result] = {}
        self._next_save = 0.0
        self.results = self._read()

    def _read(self) -> dict[str, Result]:
        if self.file is None or not self.file.exists():
            return {}
        stored = read_cache(self.file)
        results: dict[str, Result] = stored.pop("cache")
        for key in ("device_name", "kernel_name", "problem_size", "tune_params_keys"):
            own, other = (as_list(side.get(key)) for side in (self.header, stored))
            if None not in (own[0], other[0]) and own != other:
                raise ValueError(f"{self.file} has the {key} {stored[key]}, not {self.header[key]}")
        self.header = stored | {
            key: value for key, value in self.header.items() if value is not None
        }
        return results

    def add(self, key: str, result: Result, source_hash: str) -> None:
        self.results[key] = self._added[key] = result | {SOURCE_KEY: source_hash}
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self.file is None:
            return
        start = time.monotonic()
        with turn_at(self.file):
            # Another job may have added rows meanwhile.
            replace_file(self.file, self.text(self.results | self._read() | self._added))
        self._next_save = start + SHARE_FOR_SAVING * (time.monotonic() - start)

    def text(self, results: Mapping[str, Result]) -> str:
        """Kernel Tuner can append to a file only if it ends in just this way."""
        rows = (json.dumps({key: result}, default=plain)[1:-1] for key, result in results.items())
        return json.dumps(self.header)[:-1] + ', "cache": {\n' + ",\n".join(rows) + "}\n}"


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
