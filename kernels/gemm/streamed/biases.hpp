// The bias of each row that a thread holds with wgmma.
#pragma once

#include "../epilogue.hpp"
#include "wgmma_tile.hpp"

namespace tiled {

class Biases {
 public:
  // The main loop hides the wait for them.
  __device__ __forceinline__ void fetch(const Epilogue& epilogue, int first_row, int m) {
    if constexpr (Epilogue::kHasBias) {
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i) {
        const int row =
            first_row + i / 2 * kWgmmaRows + threadIdx.x / 32 % 4 * 16 + i % 2 * 8 + lane() / 4;
        values_[i] = epilogue.bias[min(row, m - 1)];
      }
    }
  }

  // `half` is 0 for a quad's upper row, and 1 for its lower one.
  __device__ __forceinline__ float of(int band, int half) const {
    if (!Epilogue::kHasBias) return 0;
    // Registers cannot be indexed at run time.
    return band == 0 ? widen(values_[half]) : widen(values_[THREAD_M - 2 + half]);
  }

 private:
  static_assert(Sums::kBands <= 2, "of() knows the first band and the last");

  Real values_[THREAD_M];
};

}  // namespace tiled
