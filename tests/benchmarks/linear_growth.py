"""Time and memory of `db add` and of reading a matrix, at one size and at ten times that."""

import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ROOT, parser


def write_results(path: Path, count: int) -> None:
    file = json.loads((ROOT / "tests/formats/results-1.json").read_text())
    trial = file["hiptune"]["trials"][0]
    file["hiptune"]["trials"] = "TRIALS"
    head, tail = json.dumps(file).split('"TRIALS"')
    with path.open("w") as text:
        for i in range(count):
            own = trial | {"parameters": {"MODE": i}, "time_ms": 1 + random.random()}
            text.write(("," if i else head + "[") + json.dumps(own))
        text.write("]" + tail)


def write_matrix(path: Path, count: int) -> None:
    rows = count // 10
    with path.open("w") as text:
        text.write(f"%%MatrixMarket matrix coordinate real general\n{rows} {rows} {count}\n")
        for _ in range(count):
            text.write(f"{random.randint(1, rows)} {random.randint(1, rows)} {random.random()}\n")


def cost(*command: object) -> str:
    start = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit("the command failed")
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    hiptune = parser(__doc__).parse_args().hiptune
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for count in (10**5, 10**6):
            write_results(path, count)
            print(count, "trials:", cost(hiptune, "db", "add", f"{path}.db", path, "--allow-cpu"))
        for count in (10**6, 10**7):
            write_matrix(path, count)
            flags = ("--matrix", path, "--arch", "sm_90")
            print(count, "entries:", cost(hiptune, "space", "spmv", *flags))


if __name__ == "__main__":
    main()
