"""Runs the GEMM winners in these results files under compute-sanitizer's memcheck and racecheck."""

import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import parser, sizes

# Small enough for racecheck, with whole tiles, edges, and more steps of k than any ring has stages.
SIZES = sizes(m=520, n=528, k=1096)


def verdict(program: Path, path: Path, tool: str) -> str:
    file = json.loads(path.read_text())
    winner = [f"--set={key}={value}" for key, value in file["hiptune"]["best"]["parameters"].items()]
    quickly = "--iters 1 --warmup 0 --timer host --cache warm --timeout 120 --threads 1".split()
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(
            ["compute-sanitizer", "--tool", tool, "--target-processes", "all"]
            + ["--kernel-name", "kns=xgemm", "--kernel-name-exclude", "kns=reference"]
            + [str(program.resolve()), "tune", "xgemm", "--precision", file["precision"]]
            + [*SIZES, *winner, *quickly],
            cwd=folder,
            capture_output=True,
            text=True,
        )
    clean = re.search(r"SUMMARY: 0 (errors|hazards)", run.stdout) and "results match" in run.stdout
    return f"{path.name} {tool}: " + ("clean" if clean else run.stdout[-1500:] + run.stderr)


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("files", nargs="+", type=Path)
    options = flags.parse_args()
    jobs = [(path, tool) for path in options.files for tool in ("memcheck", "racecheck")]
    with ThreadPoolExecutor(10) as pool:
        for line in pool.map(lambda job: verdict(options.hiptune, *job), jobs):
            print(line, flush=True)


if __name__ == "__main__":
    main()
