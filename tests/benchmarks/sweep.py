"""A sweep of the fp32 GEMM from 2048 to 4096 cubed, beside a separate run at each size."""

import json
import os
import subprocess
import time
from pathlib import Path

from harness import parser, run_hiptune, sizes

SIZES = range(2048, 4097, 256)


def sweep(program: Path, folder: Path) -> float:
    ranges = [f"--range={name}={SIZES[0]}:{SIZES.step}:{SIZES[-1]}" for name in "mnk"]
    empty_cache = os.environ | {"XDG_CACHE_HOME": str(folder.resolve() / "cache")}
    start = time.perf_counter()
    command = [str(program), "sweep", "xgemm", *ranges, "--output", str(folder)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=empty_cache)
    return time.perf_counter() - start


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("folder", type=Path, help="a new one, for the results files")
    options = flags.parse_args()
    (options.folder / "alone").mkdir(parents=True)
    seconds = sweep(options.hiptune, options.folder / "swept")
    for size in reversed(SIZES):
        name = f"hiptune_xgemm_32_m{size}_n{size}_k{size}.json"
        swept = json.loads((options.folder / "swept" / name).read_text())["hiptune"]
        arguments = ("tune", "xgemm", *sizes(m=size, n=size, k=size), "--no-cache")
        alone = run_hiptune(options.hiptune, *arguments, keep=options.folder / "alone" / name)
        if size == SIZES[-1]:
            print(
                f"the sweep took {seconds:.1f} s, {seconds / alone.seconds:.2f} times the largest"
            )
        print(
            f"{size}: {swept['best']['time_ms'] / alone.results['best']['time_ms'] - 1:+.2%};",
            f"{len(swept['trials'])} rows against {len(alone.results['trials'])}",
            flush=True,
        )


if __name__ == "__main__":
    main()
