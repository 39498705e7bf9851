"""The memory-bound tuners on at least 256 MB, beside the vendor's library, a copy and CLBlast."""

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import parser, run_hiptune, sizes

SQUARE = {"m": 8192, "n": 8192}
TUNERS = {
    "xaxpy": {"n": 2**26},
    "xdot": {"n": 2**26},
    "xger": SQUARE,
    "xgemv": SQUARE,
    "xgemv_t": SQUARE,
    "copy_fast": SQUARE,
    "copy_pad": SQUARE,
    "transpose_fast": SQUARE,
    "transpose_pad": SQUARE,
}
# CLBlast times with the host's clock, which adds this to each kernel.
LAUNCH_MS = 0.008


def clblast_times(folder: Path, tuner: str, precision: str) -> dict[str, float]:
    """The best time of each of a CLBlast tuner's kernels, less the launch."""
    flags = [word for name, size in TUNERS[tuner].items() for word in (f"-{name}", str(size))]
    with tempfile.TemporaryDirectory() as scratch:
        program = folder.resolve() / f"clblast_tuner_{tuner}"
        command = [str(program), "-precision", precision, *flags]
        subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
        files = [json.loads(path.read_text()) for path in Path(scratch).glob("*.json")]
    if not files or any(file["device_type"] != "GPU" for file in files):
        raise SystemExit(f"CLBlast's {tuner} gave no result on a GPU")
    return {
        file["kernel_family"]: min(row["time"] for row in file["results"]) - LAUNCH_MS
        for file in files
    }


def compare_with_clblast(folder: Path, precision: str, own: dict[str, float]) -> None:
    """Its tuners mostly work on the host, and keep the least of their times, so all run at once."""

    def compare(tuner: str) -> None:
        times = clblast_times(folder, tuner, precision)
        # Its dot product is two kernels, and its gemv's last phase is the transposed one.
        winners = {"xgemv_t": times.pop("xgemv_fast_rot")} if tuner == "xgemv" else {}
        winners[tuner] = sum(times.values()) if tuner == "xdot" else min(times.values())
        for name, time in winners.items():
            share = f"{time / own[name]:.1%} of its speed"
            print(f"{name:15}{own[name]:.4f} ms, CLBlast {time:.4f} ms: {share}", flush=True)

    with ThreadPoolExecutor(len(TUNERS)) as pool:
        list(pool.map(compare, TUNERS.keys() - {"xgemv_t"}))


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--precision", default="32")
    flags.add_argument("--clblast", type=Path, help="the folder of CLBlast's tuner programs")
    flags.add_argument("--keep", type=Path, help="a folder for the results files")
    options = flags.parse_args()
    times = {}
    for tuner, size in TUNERS.items():
        keep = options.keep and options.keep / f"hiptune_{tuner}_{options.precision}.json"
        arguments = ("tune", tuner, *sizes(**size), "--precision", options.precision, "--compare")
        run = run_hiptune(options.hiptune, *arguments, keep=keep)
        best = run.results["best"]
        times[tuner] = best["time_ms"]
        compared = (run.results["vendor"] or {}).get("status") == "ok"
        print(
            f"{tuner:15}{best['rate']:6.0f} GB/s,",
            f"{best['rate'] / run.results['copy_gb_per_s']:6.1%} of a copy,",
            f"{run.share_of_vendor:6.1%} of the library;" if compared else "no library routine;",
            run.summary,
            flush=True,
        )
    if options.clblast:
        compare_with_clblast(options.clblast, options.precision, times)


if __name__ == "__main__":
    main()
