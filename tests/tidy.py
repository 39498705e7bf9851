"""Runs clang-tidy over all that a build folder compiles, the longest first."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# From version 22 on it leaves the libraries' headers alone, and takes a third of the time.
PROGRAM = shutil.which("clang-tidy-22") or "clang-tidy"
# Huge pages make it a few percent faster.
ENVIRONMENT = {**os.environ, "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

GENERATED = {"embedded.cpp", "precompiled.cpp", "cmake_pch.hxx.cxx"}


def units(build: Path) -> list[tuple[Path, list[str]]]:
    """Each file once, though several programs may compile it with other macros."""
    found: dict[tuple[Path, bool], list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = words[1 : words.index("-o")]
        # clang cannot read GCC's precompiled header, and without it a missing include shows.
        if "-include" in flags:
            del flags[flags.index("-include") : flags.index("-include") + 2]
        if Path(entry["file"]).name not in GENERATED and "nanobind-static" not in entry["command"]:
            found[Path(entry["file"]), "-DHIPTUNE_NVIDIA" in flags] = flags
    pairs = [(file, flags) for (file, _), flags in found.items()]
    return sorted(pairs, key=lambda unit: build not in unit[0].parents)


def check(file: Path, flags: list[str]) -> bool:
    command = [
        PROGRAM,
        "--quiet",
        f"--config-file={ROOT}/.clang-tidy",
        "--checks=-bugprone-suspicious-include",
        f"--header-filter={ROOT}/(src|tests|docs)/|/layers/",
        # GCC 12's stable_sort draws this warning from later clangs. The build itself has it on.
        "--extra-arg=-Wno-deprecated-declarations",
        str(file),
    ]
    run = subprocess.run([*command, "--", *flags], capture_output=True, text=True, env=ENVIRONMENT)
    if run.returncode != 0:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda unit: check(*unit), units(Path(sys.argv[1]))))
    sys.exit(0 if verdicts and all(verdicts) else 1)


if __name__ == "__main__":
    main()
