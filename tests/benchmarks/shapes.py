"""A sweep of 64 bf16 GEMM shapes of a language model, beside thorough runs on a few of them."""

import json
import os
import random
import statistics
import subprocess
import time
from pathlib import Path

from harness import parser, run_hiptune, sizes

# These are the weight matrices of an 8B model, whole and split over two devices, as m and k.
WEIGHTS = [
    (6144, 4096),
    (4096, 4096),
    (28672, 4096),
    (4096, 14336),
    (3072, 4096),
    (4096, 2048),
    (14336, 4096),
    (4096, 7168),
]
TOKENS = [1, 8, 32, 128, 256, 512, 1024, 4096]
SHAPES = [(m, n, k) for m, k in WEIGHTS for n in TOKENS]
PROBLEM = ["xgemm", "--precision", "bf16", "--size", "transA=112", "--arg", "beta=0"]


def sweep(program: Path, folder: Path) -> float:
    listing = folder / "shapes.csv"
    listing.write_text("m,n,k\n" + "".join(f"{m},{n},{k}\n" for m, n, k in SHAPES))
    empty_cache = os.environ | {"XDG_CACHE_HOME": str(folder.resolve() / "cache")}
    command = [str(program), "sweep", *PROBLEM, "--shapes", str(listing), "--output", str(folder)]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=empty_cache)
    return time.perf_counter() - start


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("folder", type=Path, help="a new one, for the results files")
    flags.add_argument("--seed", type=int, default=0, help="draws the shapes that are compared")
    flags.add_argument("--compared", type=int, default=len(TOKENS), help="one per token count")
    options = flags.parse_args()
    options.folder.mkdir(parents=True)
    print(f"{len(SHAPES)} shapes took {sweep(options.hiptune, options.folder):.1f} s", flush=True)
    ratios = []
    weights = random.Random(options.seed).sample(WEIGHTS, options.compared)
    for (m, k), n in zip(weights, TOKENS, strict=False):
        file = options.folder / f"hiptune_xgemm_bf16_m{m}_n{n}_k{k}.json"
        swept = json.loads(file.read_text())["hiptune"]
        alone = run_hiptune(
            options.hiptune, "tune", *PROBLEM, *sizes(m=m, n=n, k=k), "--effort", "thorough"
        )
        ratios.append(swept["best"]["time_ms"] / alone.results["best"]["time_ms"])
        print(f"{m} x {n} x {k}: {ratios[-1] - 1:+.2%} against {alone.summary}", flush=True)
    if ratios:
        print(f"on average: {statistics.mean(ratios) - 1:+.2%}")


if __name__ == "__main__":
    main()
