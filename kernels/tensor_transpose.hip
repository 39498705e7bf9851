// Permutes a tensor's dimensions. docs/tensor-transpose.md has the parameters.
#include "common/bounds.hpp"
#include "common/line_tile.hpp"
#include "common/real.hpp"
#include "tensor/geometry.hpp"

using namespace tensor;

#if WIDE
using Count = unsigned long long;
#else
using Count = unsigned;
#endif

// Takes the next dimension's coordinate out of `number`.
__device__ __forceinline__ Count take(const Dimension& dimension, Count& number) {
  const Count whole = number;
  number = WIDE ? whole / dimension.extent
                : (whole + __umulhi(whole, dimension.multiplier)) >> dimension.shift;
  return whole - number * static_cast<Count>(dimension.extent);
}

template <bool kInOutput>
__device__ __forceinline__ Count offset_of(const Group& group, Count number) {
  Count offset = 0;
  for (int i = 0; i < group.rank; ++i) {
    const Dimension& dimension = group.dimensions[i];
    offset += take(dimension, number) *
              static_cast<Count>(kInOutput ? dimension.to_stride : dimension.from_stride);
  }
  return offset;
}

// Goes through the output in order, and fetches each element from wherever it lies.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void plain(const Geometry* __restrict__ geometry,
                                               const Real* __restrict__ from,
                                               Real* __restrict__ to) {
  const Group& all = geometry->all;
  const long long first =
      (static_cast<long long>(blockIdx.x) * ITEMS * BLOCK + threadIdx.x) * VECTOR;
  const bool in_runs = all.dimensions[0].from_stride == 1 && all.dimensions[0].extent % VECTOR == 0;
  if (!in_runs || (blockIdx.x + 1LL) * ITEMS * BLOCK * VECTOR > all.volume) {
    for (int i = 0; i < ITEMS * VECTOR; ++i) {
      const long long at =
          (static_cast<long long>(blockIdx.x) * ITEMS * VECTOR + i) * BLOCK + threadIdx.x;
      if (at < all.volume) to[at] = from[offset_of<false>(all, at)];
    }
    return;
  }
  Count numbers[ITEMS];
  Count offsets[ITEMS] = {};
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) numbers[i] = first + i * BLOCK * VECTOR;
  for (int d = 0; d < all.rank; ++d) {
    const Dimension dimension = all.dimensions[d];
#pragma unroll
    for (int i = 0; i < ITEMS; ++i)
      offsets[i] += take(dimension, numbers[i]) * static_cast<Count>(dimension.from_stride);
  }
  Pack<Real, VECTOR> packs[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) packs[i] = load_pack<VECTOR>(from + offsets[i]);
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) store_pack(to + first + i * BLOCK * VECTOR, packs[i]);
}

// A block reads TILE_DOWN lines of TILE_ACROSS neighbours, and turns them in shared memory, so that
// it writes neighbours too. Where the fastest dimension stays so, the lines need no turning.
template <int = 0>
__global__ __launch_bounds__(BLOCK) void blocked(const Geometry* __restrict__ geometry,
                                                 const Real* __restrict__ from,
                                                 Real* __restrict__ to) {
  constexpr int kPacks = TILE_ACROSS * TILE_DOWN / (VECTOR * BLOCK);
  __shared__ Real tile[TILE_DOWN][TILE_ACROSS + 1];
  __shared__ Count from_lines[TILE_DOWN];
  __shared__ Count to_lines[TILE_ACROSS];
  const Group& across = geometry->across;
  const Group& down = geometry->down;
  const Group& rest = geometry->rest;
  const unsigned tiles_across = (across.volume - 1) / TILE_ACROSS + 1;
  const unsigned tiles_down = (down.volume - 1) / TILE_DOWN + 1;
  const unsigned in_plane = blockIdx.x % (tiles_across * tiles_down);
  const unsigned plane = blockIdx.x / (tiles_across * tiles_down);
  const long long x =
      static_cast<long long>(ALONG_OUTPUT ? in_plane / tiles_down : in_plane % tiles_across) *
      TILE_ACROSS;
  const long long y =
      static_cast<long long>(ALONG_OUTPUT ? in_plane % tiles_down : in_plane / tiles_across) *
      TILE_DOWN;
  const long long width = across.volume - x;
  const long long height = down.volume - y;
  for (int i = threadIdx.x; i < TILE_DOWN + TILE_ACROSS; i += BLOCK) {
    if (i < TILE_DOWN) {
      from_lines[i] = offset_of<false>(rest, plane) + offset_of<false>(down, y + i) + x;
    } else {
      to_lines[i - TILE_DOWN] =
          offset_of<true>(rest, plane) + offset_of<true>(across, x + i - TILE_DOWN);
    }
  }
  __syncthreads();

  const bool turns = geometry->all.dimensions[0].from_stride != 1;
  const bool whole_packs = across.volume % VECTOR == 0 && (!turns || down.volume % VECTOR == 0);
  with_bounds(whole_packs, [&](auto bounds) {
    Pack<Real, VECTOR> packs[kPacks] = {};
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      const int2 at = place_of<TILE_ACROSS>(i);
      if (at.x < width && at.y < height)
        bounds.load(packs[i], from + from_lines[at.y] + at.x, width - at.x);
    }
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      const int2 at = place_of<TILE_ACROSS>(i);
      if (turns) {
#pragma unroll
        for (int v = 0; v < VECTOR; ++v) tile[at.y][at.x + v] = packs[i][v];
      } else if (at.x < width && at.y < height) {
        bounds.store(to + to_lines[at.x] + (y + at.y) * across.volume, packs[i], width - at.x);
      }
    }
    if (!turns) return;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      const int2 at = place_of<TILE_DOWN>(i);
      Pack<Real, VECTOR> pack;
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) pack[v] = tile[at.x + v][at.y];
      if (at.x < height && at.y < width)
        bounds.store(to + to_lines[at.y] + y + at.x, pack, height - at.x);
    }
  });
}
