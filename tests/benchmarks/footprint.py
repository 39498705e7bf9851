"""Memory over 10,000 configurations, and the first row of a space of 8 to the 12th."""

import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ROOT, Json, parser


def megabytes(process: int | str, field: str) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def workers_of(process: int) -> dict[str, float]:
    """The resident memory of the largest worker of each role."""
    largest: dict[str, float] = {}
    for child in subprocess.check_output(["pgrep", "-P", str(process)], text=True).split():
        role = Path(f"/proc/{child}/comm").read_text().strip()
        largest[role] = max(largest.get(role, 0), round(megabytes(child, "VmRSS")))
    return largest


def watch(program: Path, changes: Json, budget: int, report_at: set[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        problem = {**json.loads((ROOT / "tests/cases/scale.json").read_text()), **changes}
        shutil.copy(ROOT / "tests/cases/scale.hip", folder)
        Path(folder, "problem.json").write_text(json.dumps(problem))
        command = [str(program), "tune", "problem.json", "--no-cache", "--budget", str(budget)]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as tuner:
            assert tuner.stdout
            rows = (line for line in tuner.stdout if "results match" in line)
            for count, _ in enumerate(rows, 1):
                if count in report_at:
                    print(
                        f"row {count} after {time.perf_counter() - start:.1f} s: coordinator "
                        f"{megabytes(tuner.pid, 'VmRSS'):.0f} MB, {workers_of(tuner.pid)}",
                        flush=True,
                    )
        if tuner.returncode != 0:
            raise SystemExit("the run failed")


def main() -> None:
    options = parser(__doc__).parse_args()
    eights = {f"P{i}": list(range(1, 9)) for i in range(11)}
    huge = {
        "parameters": {"BLOCK": [64], "ITEMS": list(range(1, 9)), **eights},
        "constraints": ["P0 * P1 <= 32", "sum([P1, P2, P3, P4, P5, P6, P7]) % 3 != ITEMS"]
        + ["P7 + P8 + P9 > P10"],
    }
    print("12 parameters of 8 values, all tied by constraints")
    watch(options.hiptune, huge, 200, {1, 100})
    # Each has its own block size or stride, so that each is compiled, loaded and timed.
    distinct = {
        "parameters": {"BLOCK": "list(range(1, 1025))", "ITEMS": "list(range(1, 17))"},
        "constraints": [],
    }
    print("10,000 configurations")
    watch(options.hiptune, distinct, 10_200, {1000, 5000, 10_000})


if __name__ == "__main__":
    main()
