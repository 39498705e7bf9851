"""Configurations a second: one process, and four ranks of which three only compile."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness import parser, sizes


def rate(*launcher: str) -> float:
    flags = ["--strategy", "random", "--budget", "300", "--no-cache", "--output", "out.json"]
    with tempfile.TemporaryDirectory() as folder:
        command = [*launcher, *sizes(m=2048, n=2048, k=2048), *flags]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        results = json.loads(Path(folder, "out.json").read_text())["hiptune"]
    return float(len(results["trials"]) / results["seconds"]["wall"])


def main() -> None:
    tune = (str(parser(__doc__).parse_args().hiptune.resolve()), "tune", "xgemm")
    ranks = rate("mpirun", "-n", "4", "--bind-to", "none", "--oversubscribe", *tune, "--mpi")
    alone = rate(*tune)
    print(f"{alone:.1f} a second alone, {ranks:.1f} under mpirun: {ranks / alone:.1%}")


if __name__ == "__main__":
    main()
