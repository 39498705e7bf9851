"""The tuned sparse product beside the faster of cuSPARSE's CSR algorithms, on six matrices."""

import statistics
from pathlib import Path

from harness import parser, run_hiptune

KINDS = ["stencil5", "stencil27", "uniform", "power_law", "blocks", "band"]


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--kinds", nargs="+", default=KINDS)
    flags.add_argument("--keep", type=Path, help="a folder for the results files")
    options = flags.parse_args()
    shares = []
    for kind in options.kinds:
        keep = options.keep and options.keep / f"hiptune_spmv_32_{kind}.json"
        run = run_hiptune(
            options.hiptune, "tune", "spmv", "--generate", kind, "--compare", keep=keep
        )
        best = run.results["best"]
        shares.append(run.share_of_vendor)
        print(
            f"{kind:10}{best['rate']:5.0f} GFLOPS, {shares[-1]:.2f} times cuSPARSE;",
            run.summary,
            flush=True,
        )
    print(f"geometric mean {statistics.geometric_mean(shares):.2f}, least {min(shares):.2f}")


if __name__ == "__main__":
    main()
