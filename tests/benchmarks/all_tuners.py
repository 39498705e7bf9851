"""How long `hiptune tune all` takes, and how far its winners lie behind those of long runs."""

import json
import os
import subprocess
import time
from pathlib import Path

from harness import Json, parser, run_hiptune

LONGER = 10


def gap(program: Path, tuner: str, short: Json) -> str:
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
    spent = ", ".join(
        f"{len(results['trials'])} rows in {results['seconds']['wall']:.1f} s"
        for results in (short, long)
    )
    if winners[0] == winners[1]:
        return f"the same winner; {spent}"
    both = [f"--set={name}={value},{winners[1][name]}" for name, value in winners[0].items()]
    trials = run_hiptune(
        program, "tune", tuner, *both, "--strategy", "exhaustive", "--iters", 51
    ).passed
    times = [next(t["time_ms"] for t in trials if t["parameters"] == winner) for winner in winners]
    return f"{times[0] / times[1] - 1:+.2%}; {spent}"


def tune_all(program: Path, folder: Path) -> None:
    start = time.perf_counter()
    output = subprocess.check_output([program, "tune", "all", "--output", folder], text=True)
    print(output.split("\n\n")[-1] + f"took {time.perf_counter() - start:.1f} s", flush=True)


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument(
        "folder", type=Path, help="for the results files; if it exists, they are used"
    )
    flags.add_argument("--tuners", nargs="*", help="those that get a long run; default: all")
    options = flags.parse_args()
    # It starts empty, and only the long runs gain by it.
    os.environ["XDG_CACHE_HOME"] = str(options.folder.resolve() / "cache")
    if not options.folder.exists():
        tune_all(options.hiptune, options.folder)
    for path in sorted(options.folder.glob("hiptune_*_32.json")):
        file = json.loads(path.read_text())
        tuner = file["kernel_family"]
        if options.tuners is None or tuner in options.tuners:
            print(f"{tuner:15}{gap(options.hiptune, tuner, file['hiptune'])}", flush=True)


if __name__ == "__main__":
    main()
