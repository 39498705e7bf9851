"""xconvgemm at its default sizes beside cuDNN, both in fp32 with no TF32 and a cold cache."""

import statistics

from harness import parser, run_hiptune

ROUNDS = 21


def cudnn_milliseconds(size: dict[str, int]) -> float:
    """By CUPTI: the sum over the kernels of one call, with the best algorithm that cuDNN finds."""
    import torch
    from torch.profiler import ProfilerActivity, profile

    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    images, weights = (
        torch.rand(size[count], size["channels"], size[high], size[wide], device="cuda") * 2 - 1
        for count, high, wide in (
            ("batch_num", "height", "width"),
            ("num_kernels", "kernelh", "kernelw"),
        )
    )
    flush = torch.zeros(2**25, device="cuda")
    torch.conv2d(images, weights)
    times = []
    for _ in range(ROUNDS):
        flush.sum().item()
        with profile(activities=[ProfilerActivity.CUDA]) as profiler:
            torch.conv2d(images, weights)
            torch.cuda.synchronize()
        on_device = [
            e for e in profiler.events() if e.device_type == torch.autograd.DeviceType.CUDA
        ]
        times.append(sum(event.time_range.elapsed_us() for event in on_device) / 1e3)
    return float(statistics.median(times))


def main() -> None:
    results = run_hiptune(parser(__doc__).parse_args().hiptune, "tune", "xconvgemm").results
    own, peer = results["best"]["time_ms"], cudnn_milliseconds(results["sizes"])
    print(f"xconvgemm {own:.4f} ms, cuDNN {peer:.4f} ms: {peer / own:.1%} of its speed")


if __name__ == "__main__":
    main()
