"""Runs the GEMM winners in these results files under compute-sanitizer's memcheck and racecheck."""

import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Json, parser, sizes

CORE_WGMMA_SWAPPED, CORE_WGMMA, CORE_WGMMA_WORKSPACE = 5, 6, 9
STREAM_K = 0


def small_sizes(winner: Json) -> list[str]:
    """Whole tiles, edges, a ring that wraps, and for persistent blocks more tiles than blocks."""
    core, parts = winner["MATRIX_CORE"], winner["SPLIT_K"]
    splits_in_cluster = core == CORE_WGMMA and parts > 1
    splits_in_pairs = splits_in_cluster and winner["CLUSTER"] != 1
    tiles = 70 * winner["MIN_BLOCKS"] if core >= CORE_WGMMA_SWAPPED and not splits_in_cluster else 1
    m, n = winner["TILE_M"] + 8, tiles * winner["TILE_N"] + 8
    slices = (winner["STAGES"] + 1) * min(parts, 2)
    if parts == STREAM_K:
        # On 132 compute units, a whole wave and then main parts with tails.
        m, n, slices = 8 * winner["TILE_M"] - 8, 22 * winner["TILE_N"] - 8, 12
    elif winner["CLUSTER"] < 0 or core == CORE_WGMMA_WORKSPACE or splits_in_pairs:
        # With a longer k, these are valid only for a grid that just fills the device.
        n, slices = 2 * winner["TILE_N"] + 8, 192 // winner["TILE_K"]
    return sizes(
        m=m,
        n=n,
        k=slices * winner["TILE_K"] + 16,
        transA=111 + winner["TRANS_A"],
        transB=111 + winner["TRANS_B"],
        **({"epilogue": winner["EPILOGUE"]} if "EPILOGUE" in winner else {}),
    )


def verdict(program: Path, path: Path, tool: str) -> str:
    file = json.loads(path.read_text())
    winner = file["hiptune"]["best"]["parameters"]
    values = [f"--set={name}={value}" for name, value in winner.items()]
    quickly = ["--iters=1", "--warmup=0", "--timer=host", "--cache=warm", "--timeout=120"]
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(
            ["compute-sanitizer", "--tool", tool, "--target-processes", "all"]
            + ["--kernel-name", "kns=xgemm", "--kernel-name-exclude", "kns=reference"]
            + [str(program.resolve()), "tune", file["kernel_family"]]
            + ["--precision", file["precision"], "--arg", "beta=2"]
            + [*small_sizes(winner), *values, *quickly, "--threads=1"],
            cwd=folder,
            capture_output=True,
            text=True,
        )
    clean = re.search(r"SUMMARY: 0 (errors|hazards)", run.stdout) and "results match" in run.stdout
    return f"{path.name} {tool}: " + ("clean" if clean else run.stdout[-1500:] + run.stderr)


def kernel_of(file: Json) -> str:
    return str((file["kernel_family"], file["precision"], file["hiptune"]["best"]["parameters"]))


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("files", nargs="+", type=Path)
    options = flags.parse_args()
    # Many shapes have the same winner.
    distinct = {kernel_of(json.loads(path.read_text())): path for path in options.files}
    print(f"{len(distinct)} distinct winners in {len(options.files)} files", flush=True)
    jobs = [(path, tool) for path in distinct.values() for tool in ("memcheck", "racecheck")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line in pool.map(lambda job: verdict(options.hiptune, *job), jobs):
            print(line, flush=True)


if __name__ == "__main__":
    main()
