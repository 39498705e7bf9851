// Which tiles a persistent block computes.
#pragma once

#include "../stream_k.hpp"
#include "roles.hpp"

namespace tiled {

// One tile of one matrix of the batch, over one part of k.
struct Work {
  bool exists;
  int2 origin;
  int matrix;
  int part;
  int first_k;
  int slices;
  // True only if the block has no Work after this one.
  bool is_last;
  // With stream-K: the tile's number within the last wave, and its parts beside the first.
  int cut_tile;
  int other_parts;
};

// Counts in groups of kGroupBlocks blocks, each of which has one tile or a pair of them. Where the
// parts of split-K meet, the grid must be large enough that no block has a second Work.
class Schedule {
 public:
  __device__ explicit Schedule(Sizes sizes)
      : m_((sizes.m - 1) / kClusterM + 1),
        n_((sizes.n - 1) / kClusterN + 1),
        k_(sizes.k),
        count_(tiles_in(m_, n_) * kRounds * (BATCHED ? sizes.batch : 1)) {}

  __device__ __forceinline__ Work first() { return work(); }

  __device__ __forceinline__ Work next() {
    if (kPartsMeet) return {};
    item_ += step_;
    return work();
  }

 private:
  static constexpr unsigned kRounds = kPartsMeet ? 1 : kParts;
  // Storing a tile's sums takes about as long as so many steps of k. Both grow with its area.
  static constexpr unsigned kHandoverSteps = 256;

  static __device__ unsigned groups() { return gridDim.x / kGroupBlocks; }

  __device__ __forceinline__ Work work() {
    Work work = {};
    Span span = {0, k_};
    work.is_last = item_ + step_ >= count_;
    if constexpr (SPLIT_K == STREAM_K) {
      const unsigned left_over = count_ % groups();
      if (left_over > 0) work.is_last = item_ >= count_ - left_over;
      if (item_ >= count_ - left_over) cut(work, span);
    }
    work.exists = item_ < count_;
    const unsigned tiles = tiles_in(m_, n_);
    const unsigned round = BATCHED || kRounds > 1 ? item_ / tiles : 0;
    const int2 corner = tile_origin(work.exists ? item_ - round * tiles : 0, m_, n_);
    work.origin.x = corner.x * kClusterM + blockIdx.x % kClusterM * TILE_M;
    work.origin.y = corner.y * kClusterN + blockIdx.x % kClusterN * TILE_N;
    work.matrix = round / kRounds;
    if constexpr (SPLIT_K > 1) {
      work.part = kPartsMeet ? own_part() : round % kRounds;
      span = span_of(work.part, k_);
    }
    work.first_k = span.first;
    work.slices = (span.steps + (TILE_K - 1U)) / TILE_K;
    return work;
  }

  // A first part waits for the others. The last groups take the first parts, so they wait only for
  // blocks that were started before them, even if the device cannot hold the whole grid.
  __device__ __forceinline__ void cut(Work& work, Span& span) {
    const LastWave wave(count_, groups(), k_, kHandoverSteps);
    if (wave.tiles() == 0) return;
    const unsigned place = groups() - 1 - blockIdx.x / kGroupBlocks;
    const unsigned main_groups = wave.main_parts() * wave.tiles();
    work.part = min(place / wave.tiles(), wave.main_parts());
    if (!is_in_last_wave_) item_ = wave.first_tile() + place - work.part * wave.tiles();
    if (work.part == wave.parts()) item_ = count_;
    is_in_last_wave_ = true;
    step_ = place < main_groups ? wave.tiles() : groups() - main_groups;
    work.is_last = work.part == 0;
    work.cut_tile = item_ - wave.first_tile();
    work.other_parts = wave.parts() - 1;
    span = wave.span(work.part);
  }

  const int m_, n_, k_;
  const unsigned count_;
  unsigned item_ = blockIdx.x / kGroupBlocks;
  unsigned step_ = groups();
  bool is_in_last_wave_ = false;
};

}  // namespace tiled
