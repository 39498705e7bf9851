"""The GEMM on the shapes of language models, beside cuBLAS, cuBLASLt and PyTorch on sm_90.

Each case is tuned with all checks on, and its share of cuBLAS comes from that run's final round.
The winner is then timed again, in turn with cuBLASLt's first eight suggestions, or for GELU with
PyTorch's linear and gelu.
"""

import statistics
from dataclasses import dataclass, replace
from pathlib import Path

import gemm_rivals
import torch
from gemm_launcher import launcher
from gemm_rivals import Configuration
from harness import Json, parser, run_hiptune, sizes


@dataclass(frozen=True)
class Case:
    tuner: str
    precision: str
    m: int
    n: int
    k: int
    transposes_a: bool = False
    beta: float = 0
    batch: int = 1
    has_gelu: bool = False

    @property
    def sizes(self) -> dict[str, int]:
        named = {"m": self.m, "n": self.n, "k": self.k, "transA": 111 + self.transposes_a}
        if self.tuner != "xgemm":
            named |= {"batch": self.batch, "epilogue": 4 if self.has_gelu else 1}
        return named

    @property
    def name(self) -> str:
        batch = f"{self.batch}x" if self.batch > 1 else ""
        return f"{self.tuner}_{self.precision}_{batch}{self.m}x{self.n}x{self.k}"


MODELS = [
    Case("xgemm", "bf16", 6144, 333, 4096, transposes_a=True),
    Case("xgemm", "bf16", 28672, 4096, 4096, transposes_a=True),
    Case("xgemm", "bf16", 14336, 1, 4096, transposes_a=True),
    Case("xgemm", "bf16", 4096, 16, 14336, transposes_a=True),
    Case("xgemm", "16", 4096, 4096, 4096),
    Case("xgemm", "16", 1000, 1000, 1000, beta=2),
]
SUITES = {
    "models": MODELS,
    "precisions": [
        Case("xgemm", "bf16", 4096, 4096, 4096, transposes_a=True),
        Case("xgemm", "64", 4096, 4096, 4096),
        Case("xgemm_fp8", "bf16", 4096, 4096, 4096, transposes_a=True),
    ],
    "gelu": [
        replace(case, tuner="xgemm_fused", transposes_a=True, beta=0, has_gelu=True)
        for case in MODELS
    ],
    "batch": [Case("xgemm_fused", "bf16", 1024, 1024, 128, transposes_a=True, batch=32)],
}


def rivals_of(
    case: Case, winner: Configuration, given: Json
) -> dict[str, list[gemm_rivals.Enqueue]]:
    if case.has_gelu:
        return {"PyTorch": [gemm_rivals.linear_then_gelu(winner, given)]}
    rivals = {"cuBLASLt": gemm_rivals.cublaslt_suggestions(winner, given)}
    if case.tuner == "xgemm_fp8":
        rivals["cuBLASLt with fast accumulation"] = gemm_rivals.cublaslt_suggestions(
            winner, given, fast_accumulation=True
        )
    return rivals


def winner_of(case: Case, results: Json) -> Configuration:
    parameters = results["best"]["parameters"]
    return Configuration(case.tuner, case.precision, results["device"], case.sizes, parameters)


def shares_of_rivals(
    case: Case, winner: Configuration, code: bytes, rounds: int = 21
) -> dict[str, float]:
    """The winner's speed over that of each rival's fastest kernel."""
    given: Json = gemm_rivals.random_tensors(winner) | {"alpha": 1.0, "beta": case.beta}
    ours = launcher(winner, code, given)
    rivals = rivals_of(case, winner, given)
    old = given["c"].clone()

    def result_of(enqueue: gemm_rivals.Enqueue) -> torch.Tensor:
        given["c"].copy_(old)
        returned = enqueue()
        return (given["c"] if returned is None else returned).double()

    # A rival that computed something else would make the ratio meaningless.
    own = result_of(ours)
    for name, kernels in rivals.items():
        for kernel in kernels:
            if not (result_of(kernel) - own).norm() < 0.01 * own.norm():
                raise SystemExit(f"{case.name}: {name} has another result")

    entrants = [ours, *(kernel for kernels in rivals.values() for kernel in kernels)]
    times = iter(gemm_rivals.median_milliseconds(entrants, lambda: given["c"].copy_(old), rounds))
    own_time = next(times)
    return {name: min(next(times) for _ in kernels) / own_time for name, kernels in rivals.items()}


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    flags.add_argument("--time-limit", type=float, default=60, help="seconds for each search")
    flags.add_argument("--keep", type=Path, help="a folder for the results files")
    options = flags.parse_args()
    print(torch.cuda.get_device_name())
    for suite in options.suites:
        all_shares = []
        for case in SUITES[suite]:
            run = run_hiptune(
                options.hiptune,
                *("tune", case.tuner, "--precision", case.precision, *sizes(**case.sizes)),
                *("--arg", f"beta={case.beta}", "--time-limit", options.time_limit),
                *(["--compare"] if case.tuner == "xgemm" else []),
                keep=options.keep and options.keep / f"hiptune_{case.name}.json",
            )
            shares = {"cuBLAS": run.share_of_vendor} if case.tuner == "xgemm" else {}
            winner = winner_of(case, run.results)
            shares |= shares_of_rivals(case, winner, winner.code())
            all_shares.append(shares)
            listed = ", ".join(f"{share:.3f} of {name}" for name, share in shares.items())
            microseconds = 1000 * run.results["best"]["time_ms"]
            print(f"{case.name}: {microseconds:.1f} us, {listed}; {run.summary}", flush=True)
        for name in all_shares[0]:
            if all(name in shares for shares in all_shares):
                mean = statistics.geometric_mean(shares[name] for shares in all_shares)
                print(f"{suite}: geometric mean {mean:.3f} of {name}", flush=True)


if __name__ == "__main__":
    main()
