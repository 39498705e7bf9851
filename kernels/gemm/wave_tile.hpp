// The sums of one wave, on matrix cores.
//
// A Core multiplies blocks of 16 x kDepth and kDepth x 16. Each lane holds a Fragment of both
// operands, and an Accumulator of kColumns x kRows sums, which lie at column(j) and row(i).
#pragma once

#include "output.hpp"

#if MATRIX_CORE == CORE_MMA
#include "cores/mma.hpp"
#elif GEMM_FLOAT8_CORE
#include "cores/amd_float8.hpp"
#elif MATRIX_CORE == CORE_MFMA
#include "cores/mfma.hpp"
#else
#include "cores/wmma.hpp"
#endif

namespace tiled {

class Sums {
 public:
#if GEMM_FLOAT8_CORE
  using Stored = Operand;
#else
  using Stored = Real;
#endif
  static constexpr int kRun = Core::kRun;
  static constexpr int kChunk = Core::kChunk;

  static __device__ constexpr bool stores_along_k(bool source_along_k) {
    return source_along_k || !Core::kLoadsAcrossK;
  }

  __device__ Sums() : origin_(wave_origin()) {}

  template <class Left, class Right>
  __device__ __forceinline__ void add_slice(const Left& left, const Right& right) {
#pragma unroll
    for (int k = 0; k < TILE_K; k += Core::kDepth) {
      Core::Fragment a[kBlocksM];
#pragma unroll
      for (int i = 0; i < kBlocksM; ++i) a[i] = Core::load(left, origin_.x + i * kSide, k);
#pragma unroll
      for (int j = 0; j < kBlocksN; ++j) {
        const Core::Fragment b = Core::load(right, origin_.y + j * kSide, k);
#pragma unroll
        for (int i = 0; i < kBlocksM; ++i) Core::multiply_add(a[i], b, blocks_[j][i]);
      }
    }
  }

  template <class Update>
  __device__ __forceinline__ void write(const Output<Update>& output) {
    Sum sums[kBlocksN * kColumns][kBlocksM * kRows];
#pragma unroll
    for (int j = 0; j < kBlocksN * kColumns; ++j) {
#pragma unroll
      for (int i = 0; i < kBlocksM * kRows; ++i) {
        sums[j][i] = blocks_[j / kColumns][i / kRows][j % kColumns * kRows + i % kRows];
        // Each operand was read as half its value.
        if (GEMM_FNUZ_CORE) sums[j][i] *= 4;
      }
    }
    output.write(sums, *this);
  }

  __device__ int row(int i) const { return origin_.x + i / kRows * kSide + Core::row(i % kRows); }
  __device__ int column(int j) const {
    return origin_.y + j / kColumns * kSide + Core::column(j % kColumns);
  }

 private:
  static constexpr int kSide = 16;
  static constexpr int kRows = Core::kRows;
  static constexpr int kColumns = Core::kColumns;
  static constexpr int kBlocksM = kWaveM / kSide;
  static constexpr int kBlocksN = kWaveN / kSide;
  static_assert(kWaveM % kSide == 0 && kWaveN % kSide == 0 && TILE_K % Core::kDepth == 0,
                "a wave holds whole blocks");
  static_assert(kRows * kColumns * HIPTUNE_WAVE_SIZE == kSide * kSide,
                "these matrix cores need another wave size");

  int2 origin_;
  Core::Accumulator blocks_[kBlocksN][kBlocksM] = {};
};

}  // namespace tiled
