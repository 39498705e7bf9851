"""What the GPU benchmarks share: running hiptune, and reading its results."""

import argparse
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Json = dict[str, Any]


@dataclass
class Run:
    """One whole hiptune process."""

    seconds: float
    results: Json

    @property
    def passed(self) -> list[Json]:
        return [trial for trial in self.results["trials"] if trial["status"] == "ok"]

    @property
    def share_of_vendor(self) -> float:
        return float(self.results["vendor"]["time_ms"] / self.results["best"]["time_ms"])

    @property
    def summary(self) -> str:
        """How many passed, in what time, and the winner's values."""
        winner = " ".join(map(str, self.results["best"]["parameters"].values()))
        tried = len(self.results["trials"])
        return f"{len(self.passed)} of {tried} in {self.seconds:.1f} s: {winner}"


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--hiptune", type=Path, default=ROOT / "build/bin/hiptune")
    return flags


def run_hiptune(
    program: Path, *arguments: object, keep: Path | None = None, launcher: Sequence[str] = ()
) -> Run:
    """Runs it with no journal to resume, and refuses times that are not a GPU's."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "results.json"
        command = [*launcher, str(program), *map(str, arguments), "--output", str(output)]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        text = output.read_text()
    results = json.loads(text)["hiptune"]
    if results["device"]["backend"] == "cpu":
        raise SystemExit("this benchmark needs a GPU")
    if keep:
        keep.write_text(text)
    return Run(seconds, results)


def sizes(**named: int) -> list[str]:
    return [word for name, size in named.items() for word in ("--size", f"{name}={size}")]


def kernel_source(name: str, macros: Json) -> str:
    """A kernel file as one text, for tools other than hiptune."""

    def spliced(path: Path) -> str:
        text = path.read_text().replace("#pragma once", "")
        text = re.sub(r'#include "(.*)"', lambda m: spliced((path.parent / m[1]).resolve()), text)
        guard = "ONCE_" + re.sub(r"\W", "_", str(path.relative_to(ROOT)))
        return f"#ifndef {guard}\n#define {guard}\n{text}\n#endif"

    macros = {"HIPTUNE_WAVE_SIZE": 32, "PRECISION": 32, **macros}
    head = "".join(f"#define {macro} {value}\n" for macro, value in macros.items())
    return head + spliced(ROOT / "kernels" / name)


# For other tools to launch, an fp32 xgemm must be one kernel.
ONE_KERNEL = ["--set", "SPLIT_K=1"]


def gemm_launch(parameters: Json, size: int) -> tuple[int, int, int]:
    """Its blocks, threads a block and shared bytes, where its tiles divide the size."""
    m, n, k = (parameters[f"TILE_{side}"] for side in "MNK")
    threads = m * n // (parameters["THREAD_M"] * parameters["THREAD_N"])
    return size * size // (m * n), threads, parameters["STAGES"] * k * (m + n + 8) * 4
