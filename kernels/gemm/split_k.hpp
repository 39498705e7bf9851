// Split-K and stream-K through a workspace, whose partial sums a second kernel adds in a fixed
// order.
#pragma once

#include "output.hpp"
#include "stream_k.hpp"

namespace tiled {

// The threads per block of the second kernel, each of which finishes one element of C.
constexpr int kJoinThreads = 128;

// The place of a tile whose number counts through the matrices of a batch.
struct TileOfBatch {
  __device__ TileOfBatch(unsigned tile, Sizes sizes) {
    const unsigned tiles = tiles_in(sizes.m, sizes.n);
    const unsigned own = BATCHED ? tile / tiles : 0;
    matrix = own;
    origin = tile_origin(tile - own * tiles, sizes.m, sizes.n);
  }

  long long matrix;
  int2 origin;
};

// A Part is what one block of the first kernel computes, if it `exists`: a `span` of k for one
// `tile`. The sums go to C if the part `is_whole`, and else to its output().
#if SPLIT_K == STREAM_K

// The grid has a block for each tile, and one more for each that the device runs at once. The
// device's own scheduler gives the tails to the compute units that get no main part.
//
// The workspace holds one whole tile of sums for each part, in the order of their blocks.
class Part {
 public:
  __device__ Part(Sizes sizes, Sum* parts) : span{0, sizes.k}, sizes_(sizes) {
    const unsigned tiles = sizes.batch * tiles_in(sizes.m, sizes.n);
    const LastWave wave(tiles, gridDim.x - tiles, sizes.k, 0);
    if (blockIdx.x < wave.first_tile()) return;
    const unsigned place = blockIdx.x - wave.first_tile();
    exists = place < wave.parts() * wave.tiles();
    if (!exists) return;
    tile = wave.first_tile() + place % wave.tiles();
    span = wave.span(place / wave.tiles());
    is_whole = false;
    sums_ = parts + static_cast<long long>(place) * TILE_M * TILE_N;
  }

  __device__ Output<KeepSum> output(TileOfBatch place) const {
    return {{}, sums_, TILE_M, sizes_.m - place.origin.x, sizes_.n - place.origin.y, {}};
  }

  bool exists = true;
  bool is_whole = true;
  unsigned tile = blockIdx.x;
  Span span;

 private:
  Sizes sizes_;
  Sum* sums_ = nullptr;
};

// The grid covers one tile for each block that the device runs at once.
__device__ __forceinline__ void join_parts(Sizes sizes, Epilogue epilogue, const Sum* parts,
                                           Destination c) {
  constexpr int kTileElements = TILE_M * TILE_N;
  constexpr int kBlocksPerTile = kTileElements / kJoinThreads;
  static_assert(kTileElements % kJoinThreads == 0, "a block stays within one tile");
  const LastWave wave(sizes.batch * tiles_in(sizes.m, sizes.n), gridDim.x / kBlocksPerTile, sizes.k,
                      0);
  const unsigned tile = blockIdx.x / kBlocksPerTile;
  if (tile >= wave.tiles()) return;
  const auto [matrix, origin] = TileOfBatch(wave.first_tile() + tile, sizes);
  const int i = blockIdx.x % kBlocksPerTile * kJoinThreads + threadIdx.x;
  if (i % TILE_M >= sizes.m - origin.x || i / TILE_M >= sizes.n - origin.y) return;
  Sum sum{};
  for (long long part = 0; part < wave.parts(); ++part)
    sum = sum + parts[(part * wave.tiles() + tile) * kTileElements + i];
  const int row = origin.x + i % TILE_M;
  Real& result = *c.at(matrix, row, origin.y + i / TILE_M);
  result = epilogue(sum, result, row);
}

#else

// For each matrix of the batch, the workspace holds SPLIT_K matrices of m x n sums with no gaps.
__device__ __forceinline__ Output<KeepSum> partial_output(Sum* parts, long long part, int m, int n,
                                                          int2 origin) {
  return {{}, parts + part * m * n, m, m, n, origin};
}

// The grid counts the parts of k along y.
class Part {
 public:
  static constexpr bool exists = true;
  static constexpr bool is_whole = false;

  __device__ Part(Sizes sizes, Sum* parts)
      : span(span_of(blockIdx.y, sizes.k)), sizes_(sizes), parts_(parts) {}

  __device__ Output<KeepSum> output(TileOfBatch place) const {
    return partial_output(parts_, place.matrix * SPLIT_K + blockIdx.y, sizes_.m, sizes_.n,
                          place.origin);
  }

  const unsigned tile = blockIdx.x;
  const Span span;

 private:
  Sizes sizes_;
  Sum* parts_;
};

// The grid counts the matrices of a batch along y.
__device__ __forceinline__ void join_parts(Sizes sizes, Epilogue epilogue, const Sum* parts,
                                           Destination c) {
  const long long count = static_cast<long long>(sizes.m) * sizes.n;
  const long long i = static_cast<long long>(blockIdx.x) * kJoinThreads + threadIdx.x;
  if (i >= count) return;
  const long long matrix = BATCHED ? blockIdx.y : 0;
  Sum sum{};
#pragma unroll 32
  for (int part = 0; part < SPLIT_K; ++part)
    sum = sum + parts[(matrix * SPLIT_K + part) * count + i];
  Real& result = *c.at(matrix, i % sizes.m, i / sizes.m);
  result = epilogue(sum, result, i % sizes.m);
}

#endif

}  // namespace tiled
