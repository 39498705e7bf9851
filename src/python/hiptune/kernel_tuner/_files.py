"""Writes files as hiptune's commands do."""

import contextlib
import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


def replace_file(file: Path, text: str) -> None:
    """A reader sees the old file or the new one. It keeps its mode, and a link stays a link."""
    target = file.resolve()
    temporary = target.with_name(f"{target.name}.{secrets.token_hex(8)}.tmp")
    try:
        with open(temporary, "x", encoding="utf-8") as stream:
            if target.exists():
                shutil.copymode(target, temporary)
            stream.write(text)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def turn_at(file: Path) -> Iterator[None]:
    """The lock is on the folder, since the file itself is replaced."""
    folder = os.open(file.resolve().parent, os.O_RDONLY)
    try:
        # Some network file systems have no such locks.
        with contextlib.suppress(OSError):
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
