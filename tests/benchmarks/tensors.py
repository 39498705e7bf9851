"""The tuned tensor transpose in fp32, beside a copy and PyTorch's permute-and-copy."""

import statistics

from harness import parser, run_hiptune

# The last index is the fastest. Each has 256 MB or more.
CASES = [
    ((8192, 8192), (1, 0)),
    ((1201, 56003), (1, 0)),
    ((384, 384, 464), (2, 1, 0)),
    ((384, 384, 464), (0, 2, 1)),
    ((384, 384, 464), (1, 0, 2)),
    ((64, 96, 112, 112), (0, 2, 3, 1)),
    ((96, 75, 96, 100), (3, 2, 1, 0)),
    ((96, 96, 96, 80), (2, 0, 1, 3)),
    ((48, 28, 28, 48, 40), (4, 3, 2, 1, 0)),
    ((32, 48, 28, 56, 28), (1, 3, 0, 4, 2)),
    ((32, 15, 15, 32, 20, 16), (5, 4, 3, 2, 1, 0)),
    ((16, 32, 15, 24, 15, 32), (3, 2, 0, 5, 1, 4)),
]


def torch_milliseconds(shape: tuple[int, ...], permutation: tuple[int, ...]) -> float:
    import torch

    source = torch.rand(shape, device="cuda").permute(permutation)
    target = torch.empty(source.shape, device="cuda")
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(12)]
    for mark in marks:
        target.copy_(source)
        mark.record()
    torch.cuda.synchronize()
    return float(
        statistics.median(a.elapsed_time(b) for a, b in zip(marks, marks[1:], strict=False))
    )


def main() -> None:
    options = parser(__doc__).parse_args()
    shares = []
    for shape, permutation in CASES:
        words = [",".join(map(str, numbers)) for numbers in (shape, permutation)]
        flags = ("--shape", words[0], "--permutation", words[1], "--layout", "last")
        run = run_hiptune(options.hiptune, "tune", "tensor_transpose", *flags)
        best = run.results["best"]
        own = best["rate"] / run.results["copy_gb_per_s"]
        shares.append((own, own * best["time_ms"] / torch_milliseconds(shape, permutation)))
        print(
            *words,
            f"{own:.1%} of a copy, PyTorch {shares[-1][1]:.1%};",
            run.summary,
            flush=True,
        )
    own, peer = (statistics.geometric_mean(column) for column in zip(*shares, strict=True))
    print(f"geometric mean {own:.1%}, PyTorch {peer:.1%}")


if __name__ == "__main__":
    main()
