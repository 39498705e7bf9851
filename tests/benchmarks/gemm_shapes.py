"""The 16-bit GEMM beside cuBLAS and cuBLASLt on sm_90, with default flags, A transposed and beta 0.

`hard` tunes each of six shapes that suit no round tile, `others` six more of those kinds, and
`grid` sweeps fp16 shapes that are drawn from 1,000. With the default seed, the shipped database has
none of these. A share of cuBLAS comes from the run's final round. The winner is then timed again,
in turn with cuBLASLt's first eight suggestions.
"""

import itertools
import json
import random
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gemm_language_models import Case, shares_of_rivals, winner_of
from harness import Json, parser, run_hiptune, sizes

SIDES = [64, 128, 256, 512, 1024, 2048, 4096, 8192, 12288, 16384]
LISTS = {
    "hard": [
        ("bf16", 3584, 3000, 18944),
        ("bf16", 3584, 640, 18944),
        ("bf16", 256, 2048, 7168),
        ("16", 256, 512, 16384),
        ("16", 1152, 6561, 4304),
        ("bf16", 384, 197, 384),
    ],
    "others": [
        ("bf16", 5120, 900, 13824),
        ("bf16", 4096, 2500, 11008),
        ("bf16", 384, 1536, 8192),
        ("16", 128, 1024, 12288),
        ("16", 1280, 5329, 5120),
        ("bf16", 768, 197, 768),
    ],
}


def case_of(precision: str, m: int, n: int, k: int) -> Case:
    return Case("xgemm", precision, m, n, k, transposes_a=True)


def tune_each(program: Path, cases: list[Case], folder: Path) -> None:
    for case in cases:
        run_hiptune(
            program,
            *("tune", "xgemm", "--precision", case.precision, *sizes(**case.sizes)),
            *("--arg", "beta=0", "--compare"),
            keep=folder / f"hiptune_{case.name}.json",
        )


def sweep(program: Path, shapes: list[tuple[int, ...]], folder: Path) -> None:
    table = folder / "shapes.csv"
    table.write_text("m,n,k,transA\n" + "".join(f"{m},{n},{k},112\n" for m, n, k in shapes))
    command = [program, "sweep", "xgemm", "--precision", "16", "--shapes", table]
    command += ["--arg", "beta=0", "--compare", "--output", folder]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def report(suite: str, folder: Path, rounds: int) -> None:
    runs: dict[Case, Json] = {}
    for path in sorted(folder.glob("hiptune_xgemm_*.json")):
        file = json.loads(path.read_text())
        results = file["hiptune"]
        runs[case_of(file["precision"], *(results["sizes"][side] for side in "mnk"))] = results
    winners = [winner_of(case, results) for case, results in runs.items()]
    shares: dict[Case, dict[str, float]] = {}
    with ThreadPoolExecutor() as pool:
        codes = list(pool.map(lambda winner: winner.code(), winners))
    for (case, results), winner, code in zip(runs.items(), winners, codes, strict=True):
        time = results["best"]["time_ms"]
        shares[case] = {"cuBLAS": results["vendor"]["time_ms"] / time}
        shares[case] |= shares_of_rivals(case, winner, code, rounds)
        listed = ", ".join(f"{share:.3f} of {name}" for name, share in shares[case].items())
        values = " ".join(map(str, winner.parameters.values()))
        print(f"{case.name}: {1000 * time:.1f} us, {listed}; {values}", flush=True)
    large = [case for case in shares if min(case.m, case.n, case.k) >= 4096]
    for title, cases in ((suite, list(shares)), (f"{suite}, all sides from 4096 on", large)):
        for name in ("cuBLAS", "cuBLASLt") if cases else ():
            own = [shares[case][name] for case in cases]
            mean = statistics.geometric_mean(own)
            print(f"{title}: {len(own)} shapes, {mean:.3f} of {name}, least {min(own):.3f}")


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--suites", nargs="+", choices=[*LISTS, "grid"], default=[*LISTS, "grid"])
    flags.add_argument("--seed", type=int, default=0, help="draws the grid's shapes")
    flags.add_argument("--count", type=int, default=100, help="of the grid's shapes")
    flags.add_argument("--rounds", type=int, default=21, help="beside cuBLASLt")
    flags.add_argument("--keep", type=Path, help="a folder for the results files")
    options = flags.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for suite in options.suites:
            folder = (options.keep or Path(scratch)) / suite
            folder.mkdir(parents=True)
            if suite == "grid":
                grid = list(itertools.product(SIDES, repeat=3))
                drawn = random.Random(options.seed).sample(grid, options.count)
                sweep(options.hiptune, drawn, folder)
            else:
                tune_each(options.hiptune, [case_of(*shape) for shape in LISTS[suite]], folder)
            report(suite, folder, options.rounds)


if __name__ == "__main__":
    main()
