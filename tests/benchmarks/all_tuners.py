"""How long `hiptune tune all` takes, and how far its winners lie behind those of long runs."""

import json
import subprocess
import time
from pathlib import Path

from harness import Json, parser, run_hiptune

LONGER = 10


def gap(program: Path, tuner: str, short: Json) -> float:
    """Tunes ten times as long, and then times both winners in one run."""
    # A search that covered its space can only spend the time on more samples.
    more = (
        ("--iters", 15 * LONGER, "--strategy", "exhaustive")
        if short["stopped"] == "exhausted"
        else ("--time-limit", LONGER * short["seconds"]["wall"])
    )
    # Values that were inherited, or that the problem fixes, stay as they were.
    fixed = [
        f"--set={name}={values[0]}"
        for name, values in short["parameters"].items()
        if len(values) == 1
    ]
    long = run_hiptune(program, "tune", tuner, "--seed", 1, *fixed, *more).results
    winners = [results["best"]["parameters"] for results in (short, long)]
    if winners[0] == winners[1]:
        return 0
    both = [f"--set={name}={value},{winners[1][name]}" for name, value in winners[0].items()]
    trials = run_hiptune(
        program, "tune", tuner, *both, "--strategy", "exhaustive", "--iters", 51
    ).passed
    times = [next(t["time_ms"] for t in trials if t["parameters"] == winner) for winner in winners]
    return float(times[0] / times[1] - 1)


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("folder", type=Path, help="for the results files")
    flags.add_argument("--short", action="store_true", help="leave out the long runs")
    options = flags.parse_args()
    command = [options.hiptune, "tune", "all", "--no-cache", "--fresh", "--output", options.folder]
    start = time.perf_counter()
    table = subprocess.check_output(command, text=True).split("\n\n")[-1]
    print(f"{table}took {time.perf_counter() - start:.1f} s", flush=True)
    for path in [] if options.short else sorted(options.folder.glob("hiptune_*_32.json")):
        file = json.loads(path.read_text())
        behind = gap(options.hiptune, file["kernel_family"], file["hiptune"])
        print(f"{file['kernel_family']:15}{behind:+.2%}", flush=True)


if __name__ == "__main__":
    main()
