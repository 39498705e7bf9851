"""The tuned GEMM beside the vendor's library. Each run is a default one with no compile cache."""

import statistics
from pathlib import Path

from harness import parser, run_hiptune, sizes

LARGE = [(4096, 4096, 4096)]
SHAPES = [
    (256, 256, 256),
    (1024, 1024, 1024),
    (1000, 1000, 1000),
    (2047, 2049, 1023),
    (8192, 64, 4096),
    (64, 8192, 4096),
    (128, 128, 65536),
    (8192, 8192, 128),
]


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--precisions", nargs="+", default=["32", "16", "bf16", "64", "3232"])
    flags.add_argument("--shapes", action="store_true", help="eight shapes, not 4096 cubed")
    flags.add_argument("--keep", type=Path, help="a folder for the results files")
    options = flags.parse_args()
    for precision in options.precisions:
        shares = []
        for m, n, k in SHAPES if options.shapes else LARGE:
            keep = options.keep and options.keep / f"hiptune_xgemm_{precision}_{m}x{n}x{k}.json"
            arguments = (*sizes(m=m, n=n, k=k), "--precision", precision, "--compare", "--no-cache")
            run = run_hiptune(options.hiptune, "tune", "xgemm", *arguments, keep=keep)
            best = run.results["best"]
            shares.append(run.share_of_vendor)
            print(
                f"{precision} {m}x{n}x{k}: {best['rate']:.0f} GFLOPS, {shares[-1]:.1%};",
                run.summary,
                flush=True,
            )
        if options.shapes:
            print(f"{precision}: geometric mean {statistics.geometric_mean(shares):.1%}")


if __name__ == "__main__":
    main()
