"""These tests run against the installed wheel. Some files need PyTorch, and some tests a GPU."""

import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def cache_home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Links to the folders of compiled code that the other suites have filled."""
    home = tmp_path_factory.mktemp("cache")
    (home / "hiptune").mkdir()
    for shard in Path(os.environ.get("HIPTUNE_BUILD", home)).glob("test-cache/hiptune/*"):
        (home / "hiptune" / shard.name).symlink_to(shard)
    return home


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, cache_home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The tests share compiled code, but no winners."""
    for folder in ("winners", "python"):
        shutil.rmtree(cache_home / "hiptune" / folder, ignore_errors=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_home))
    monkeypatch.chdir(tmp_path)
