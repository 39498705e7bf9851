"""Runs clang-tidy over all that a build folder compiles.

Nearly all of its time goes to library headers, so the files of a folder that share their flags are
checked as one text. Their private names must therefore differ.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def batches(build: Path) -> list[tuple[list[Path], list[str]]]:
    grouped: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if build in file.parents:
            continue
        words = shlex.split(entry["command"])
        flags = words[1 : words.index("-o")]
        stands_alone = "int main(" in file.read_text() or file.name == "main.cpp"
        grouped[file if stands_alone else file.parent, tuple(flags)].append(file)
    return [(files, list(flags)) for (_, flags), files in grouped.items()]


def check(files: list[Path], flags: list[str]) -> bool:
    included = [word for file in files[1:] for word in ("-include", str(file))]
    command = [
        "clang-tidy",
        "--quiet",
        "--checks=-bugprone-suspicious-include",
        f"--header-filter={ROOT}/(src|tests)/",
        str(files[0]),
    ]
    run = subprocess.run([*command, "--", *flags, *included], capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> None:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda batch: check(*batch), batches(Path(sys.argv[1]))))
    sys.exit(0 if verdicts and all(verdicts) else 1)


if __name__ == "__main__":
    main()
