"""What a few kept GEMM configurations lose at token counts that were never tuned."""

import json
import random
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from harness import Json, parser, sizes

WEIGHT = {"m": 4096, "k": 4096}
SWEPT = sorted({round(2 ** (step / 2)) for step in range(25)})
PROBLEM = ["xgemm", "--precision", "bf16", "--arg", "beta=0", *sizes(transA=112, **WEIGHT)]


def output_of(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True
    ).stdout


def sweep(program: Path, folder: Path, counts: Iterable[int], *flags: object) -> dict[int, float]:
    """Returns the winner's time for each count."""
    listed = ",".join(map(str, counts))
    output_of(program, "sweep", *PROBLEM, "--range", f"n={listed}", "--output", folder, *flags)
    runs = (json.loads(file.read_text())["hiptune"] for file in folder.glob("*.json"))
    return {run["sizes"]["n"]: run["best"]["time_ms"] for run in runs}


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("folder", type=Path, help="a new one, for the results files")
    flags.add_argument("--seed", type=int, default=0, help="draws the 40 unseen counts")
    options = flags.parse_args()
    program, folder = options.hiptune, options.folder
    folder.mkdir(parents=True)
    start = time.perf_counter()
    sweep(program, folder / "swept", SWEPT, "--keep", 12)
    kept = folder / "swept/kept"
    timed = {json.loads(file.read_text())["hiptune"]["sizes"]["n"] for file in kept.glob("*.json")}
    seconds = time.perf_counter() - start
    print(f"{len(SWEPT)} counts and {len(timed) - len(SWEPT)} between them took {seconds:.0f} s")
    output_of(program, "db", "add", database := folder / "kept.json", kept)

    draws = random.Random(options.seed)
    unseen: set[int] = set()
    while len(unseen) < 40:
        unseen |= {round(4096 ** draws.random())} - timed
    counts_of: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for n in sorted(unseen):
        asked = ["--kernel", "xgemm", "--arch", "sm_90", *sizes(n=n, transA=112, **WEIGHT)]
        found: Json = json.loads(output_of(program, "db", "lookup", database, *asked))
        values = (f"--set={name}={value}" for name, value in found["parameters"].items())
        counts_of[tuple(values)].append(n)
    served: dict[int, float] = {}
    for place, (settings, counts) in enumerate(counts_of.items()):
        served |= sweep(program, folder / f"served{place}", counts, "--fixed", *settings)
    own = sweep(program, folder / "own", sorted(unseen), "--database", database)
    shares = {n: own[n] / served[n] for n in sorted(unseen)}
    print(" ".join(f"{n}: {share:.3f}" for n, share in shares.items()))
    print(
        f"of their own winners' speed: {statistics.geometric_mean(shares.values()):.3f} in the "
        f"geometric mean, and {min(shares.values()):.3f} at worst"
    )


if __name__ == "__main__":
    main()
