"""What `hiptune record` adds to a CUDA program of 10,000 short launches."""

import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import parser

SOURCE = r"""
#include <chrono>
#include <cstdio>
__global__ void step(float* x) { x[threadIdx.x] += 1; }
int main() {
  float* x;
  if (cudaMalloc(&x, 1024) != cudaSuccess) return 1;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 10000; ++i) step<<<1, 256>>>(x);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%f ", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
"""
# This leaves out the replay, which follows once the program has ended.
TIMED = ["bash", "-c", "TIMEFORMAT=%R; { time ./main; } 2>&1"]
ROUNDS = 5


def seconds(command: list[str], folder: str) -> list[float]:
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return [float(word) for word in done.stdout.split()]


def main() -> None:
    program = str(parser(__doc__).parse_args().hiptune.resolve())
    plain, recorded = [], []
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "main.cu").write_text(SOURCE)
        subprocess.run(["nvcc", "-arch=native", "main.cu", "-o", "main"], cwd=folder, check=True)
        for i in range(ROUNDS):
            plain.append(seconds(TIMED, folder))
            recorded.append(seconds([program, "record", "--output", f".{i}", "--", *TIMED], folder))
    for column, name in enumerate(["The launches", "The whole program"]):
        alone, watched = (
            statistics.median(row[column] for row in rows) for rows in (plain, recorded)
        )
        print(f"{name}: {alone:.3f} s, and {watched:.3f} s recorded: {watched / alone:.2f} times")


if __name__ == "__main__":
    main()
