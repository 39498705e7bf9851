"""A sweep of the fp32 GEMM from 2048 to 4096 cubed, beside a separate run at each size."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import parser, run_hiptune, sizes

SIZES = range(2048, 4097, 256)


def main() -> None:
    hiptune = parser(__doc__).parse_args().hiptune
    with tempfile.TemporaryDirectory() as folder:
        ranges = [f"--range={name}={SIZES[0]}:{SIZES.step}:{SIZES[-1]}" for name in "mnk"]
        command = [hiptune, "sweep", "xgemm", *ranges, "--output", folder]
        start = time.perf_counter()
        empty_cache = os.environ | {"XDG_CACHE_HOME": folder}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=empty_cache)
        seconds = time.perf_counter() - start
        files = [json.loads(path.read_text())["hiptune"] for path in Path(folder).glob("*.json")]
    swept = {file["sizes"]["m"]: file["best"]["time_ms"] for file in files}
    for size in reversed(SIZES):
        alone = run_hiptune(hiptune, "tune", "xgemm", *sizes(m=size, n=size, k=size), "--no-cache")
        if size == SIZES[-1]:
            print(
                f"the sweep took {seconds:.1f} s, {seconds / alone.seconds:.2f} times the largest"
            )
        print(f"{size}: {swept[size] / alone.results['best']['time_ms'] - 1:+.2%}", flush=True)


if __name__ == "__main__":
    main()
