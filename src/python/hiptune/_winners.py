"""Keeps a kernel's winners, and the rows of its unfinished searches, on disk."""

import fcntl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import _native
from ._description import VARIANT, digest
from ._options import FilePath
from ._results import Results


class Winners:
    def __init__(self, kernel: str, database: FilePath | None) -> None:
        self._kernel = kernel
        self._database = Path(database).absolute() if database else None
        self._cache = _native.cache_folder()
        if self._cache is None:
            self._scratch = tempfile.TemporaryDirectory(prefix="hiptune-")
            self._cache = Path(self._scratch.name)
        self._folder = self._cache / "python"

    def file_for(self, key: dict[str, int]) -> Path:
        return self._database or self._folder / f"{self._kernel}-{key[VARIANT]:x}.json"

    def find(
        self, problem: _native.Problem, key: dict[str, int], target: _native.Target, verified: bool
    ) -> dict[str, Any] | None:
        file = self.file_for(key)
        return _native.find_winner(file, problem, target, verified) if has_content(file) else None

    def priors(self, key: dict[str, int]) -> list[Path]:
        return [self.file_for(key)] if has_content(self.file_for(key)) else []

    def add(self, results: Results, key: dict[str, int]) -> None:
        self.file_for(key).parent.mkdir(parents=True, exist_ok=True)
        results.add_to(self.file_for(key))

    @contextmanager
    def searching(
        self, key: dict[str, int], target: _native.Target, reference: int
    ) -> Iterator[Path]:
        """Yields a search's results file, whose journal stays only if the search is cut short.

        Other processes that need the same search wait here, and then find its winner.
        """
        self._folder.mkdir(parents=True, exist_ok=True)
        stem = f"search-{digest(self._kernel, key, target.name, reference):x}"
        with open(self._folder / f"lock-{digest(self._kernel, target.name):x}", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                yield self._folder / f"{stem}.json"
            except Exception:
                self._remove(stem)
                raise
            self._remove(stem)

    def _remove(self, stem: str) -> None:
        for file in self._folder.glob(f"{stem}*"):
            file.unlink()


def has_content(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0
