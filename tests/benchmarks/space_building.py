"""The time to build the spaces of T1 problem files: hiptune beside Kernel Tuner, both in-process.

Kernel Tuner executes the files' expressions, so give it only files that you trust.
"""

import json
import statistics
import subprocess
import time
from pathlib import Path

from harness import parser

REPEATS = 5


def main() -> None:
    from kernel_tuner.searchspace import Searchspace

    flags = parser(__doc__)
    flags.add_argument("files", type=Path, nargs="+")
    options = flags.parse_args()
    for file in options.files:
        space = json.loads(file.read_text())["ConfigurationSpace"]
        texts = {entry["Name"]: entry["Values"] for entry in space["TuningParameters"]}
        constraints = [entry["Expression"] for entry in space["Conditions"]]
        values = {name: eval(text) for name, text in texts.items()}
        ours, theirs = [], []
        for _ in range(REPEATS):
            count, seconds = subprocess.check_output(
                options.hiptune.with_name("benchmark_space_building"),
                input=json.dumps({"parameters": texts, "constraints": constraints}),
                text=True,
            ).split()
            ours.append(float(seconds))
            start = time.perf_counter()
            size = Searchspace(values, list(constraints), max_threads=1024).size
            theirs.append(time.perf_counter() - start)
            if size != int(count):
                raise SystemExit(f"{file}: {count} configurations, but Kernel Tuner has {size}")
        own, peer = statistics.median(ours), statistics.median(theirs)
        print(
            f"{file.stem}: {size} configurations in {1e3 * own:.1f} ms, "
            f"Kernel Tuner {1e3 * peer:.0f} ms: {own / peer:.3f} of its time"
        )


if __name__ == "__main__":
    main()
