// Writes tiles through shared memory and TMA, which also cuts them off at the edges of C.
// streamed.hpp describes the interface.
//
// The old values of C arrive through the ring, after the tile's last slice. Where registers allow,
// the rounded results wait in them, and leave a chunk at a time during the next tile's main loop.
#pragma once

#include "biases.hpp"
#include "chunks.hpp"
#include "ring.hpp"

namespace tiled {

class TmaWriter {
 public:
  static_assert(TILE_M / kWgmmaRows * kChunksPerBand * sizeof(Chunk) <= STAGES * sizeof(Slice),
                "a rounded tile fits the ring");

  // C is the map's matrices from `first_matrix` on.
  __device__ TmaWriter(Epilogue epilogue, const TensorMap& c, int m, int first_matrix = 0)
      : epilogue_(epilogue), c_(c), m_(m), first_matrix_(first_matrix) {}

  __device__ __forceinline__ void prefetch_old(const Work& work) const {
    if (!ptx::is_elected()) return;
    ptx::prefetch_map(c_);
    // A wait for C would hold up the block's next tile. Before the last, a prefetch only slows TMA.
    if (work.is_last || old_slices(work) == 0) return;
#pragma unroll 1
    for (int row = 0; row < TILE_M; row += kWgmmaRows) {
#pragma unroll 1
      for (int column = 0; column < TILE_N; column += kBoxColumns)
        ptx::prefetch_box(c_, moved(corner_of(work), row, column));
    }
  }

  // A slice takes one chunk of each band.
  __device__ __forceinline__ void load_old(Ring& ring, const Work& work) const {
#pragma unroll 1
    for (int i = 0; i < old_slices(work); ++i) {
      ring.fill(TILE_M * columns_of(i) * sizeof(Real), [&](Slice& slice, ptx::Barrier& landed) {
#pragma unroll 1
        for (int band = 0; band < TILE_M / kWgmmaRows; ++band) {
#pragma unroll 1
          for (int column = 0; column < columns_of(i); column += kBoxColumns) {
            ptx::load_box<3, false>(
                chunks_in(slice)[band].columns + column, c_,
                moved(corner_of(work), band * kWgmmaRows, first_column_of(i) + column), landed);
          }
        }
      });
    }
  }

  __device__ int old_slices(const Work& work) const {
    return epilogue_.reads() && work.part == 0 ? kChunksPerBand : 0;
  }

  __device__ __forceinline__ void start(Ring& /*ring*/, const Work& work) {
    biases_.fetch(epilogue_, work.origin.x + first_band_ * kWgmmaRows, m_);
  }

  __device__ __forceinline__ void continue_writing(Ring& ring) {
    if (Sums::kLeavesRoomForResults && __builtin_expect(next_chunk_ < kChunksPerGroup, false))
      store_next_chunk(ring);
  }

  __device__ __forceinline__ void add_old(Ring& ring, const Work& work, Sums& sums) {
    factor_ = epilogue_.alpha;
    if (old_slices(work) == 0) return;
    for_constants<kChunksPerBand>([&](auto i) {
      Chunk* const chunks = chunks_in(ring.take()) + first_band_;
#pragma unroll
      for (int band = 0; band < Sums::kBands; ++band) {
#pragma unroll
        for (int column = 0; column < columns_of(i); column += 8) {
          const auto old =
              same_bits<Pack<Real, 4>>(ptx::load_two_transposed(chunks[band].lane_line(column)));
          float* const quad = &sums.values[band][(first_column_of(i) + column) / 2];
#pragma unroll
          for (int j = 0; j < 4; ++j) quad[j] = factor_ * quad[j] + epilogue_.beta * widen(old[j]);
        }
      }
      ptx::fence_before_tma();
      ring.give_back();
    });
    factor_ = 1;
  }

  __device__ __forceinline__ void write(Ring& ring, const Work& work, Sums& sums) {
    // A main loop of few slices leaves some of the last tile's chunks.
    store_remaining_chunks(ring);
    // After a block's last tile the ring is free, and has room for all chunks at once.
    is_ring_free_ = work.is_last;
    if (is_ring_free_) synchronize_team();
    corner_ = moved(corner_of(work), first_band_ * kWgmmaRows, 0);
    for_constants<kChunksPerGroup>([&](auto chunk) {
      round_chunk(chunk, sums);
      if (!Sums::kLeavesRoomForResults) store_chunk(ring, chunk);
    });
    next_chunk_ = 0;
  }

  __device__ __forceinline__ void finish(Ring& ring) {
    store_remaining_chunks(ring);
    if (wave_ % 4 == 0 && ptx::is_elected()) ptx::wait_for_store_sources<0>();
  }

 protected:
  __device__ __forceinline__ void store_remaining_chunks(Ring& ring) {
#pragma unroll 1
    while (Sums::kLeavesRoomForResults && next_chunk_ < kChunksPerGroup) store_next_chunk(ring);
  }

 private:
  static __device__ Chunk* chunks_in(const Slice& slice) {
    return reinterpret_cast<Chunk*>(const_cast<Slice*>(&slice));
  }
  static __device__ int3 moved(int3 corner, int rows, int columns) {
    return make_int3(corner.x + rows, corner.y + columns, corner.z);
  }
  __device__ int3 corner_of(const Work& work) const {
    return make_int3(work.origin.x, work.origin.y, first_matrix_ + work.matrix);
  }

  template <int kChunk>
  __device__ __forceinline__ void round_chunk(Constant<kChunk> chunk, const Sums& sums) {
    const int band = chunk / kChunksPerBand;
#pragma unroll
    for (int i = 0; i < columns_of(chunk) / 4; ++i) {
      const float* const pair = &sums.values[band][first_column_of(chunk) / 2 + 2 * i];
      const float bias = biases_.of(band, i % 2);
      results_[chunk][i] = ptx::rounded_pair(Real{}, activate(factor_ * pair[0] + bias),
                                             activate(factor_ * pair[1] + bias));
    }
  }

  // Registers cannot be indexed at run time, so each chunk has its own copy of the code.
  __device__ __forceinline__ void store_next_chunk(Ring& ring) {
    Chunk& buffer = free_buffer(ring, next_chunk_);
    for_constants<kChunksPerGroup>([&](auto chunk) {
      if (chunk == next_chunk_) stage(chunk, buffer);
    });
    send(next_chunk_++, buffer);
  }

  template <int kChunk>
  __device__ __forceinline__ void store_chunk(Ring& ring, Constant<kChunk> chunk) {
    Chunk& buffer = free_buffer(ring, chunk);
    stage(chunk, buffer);
    send(chunk, buffer);
  }

  __device__ __forceinline__ Chunk& free_buffer(Ring& ring, int chunk) {
    if (is_ring_free_)
      return static_cast<Chunk*>(ring.start())[first_band_ * kChunksPerBand + chunk];
    if (wave_ % 4 == 0 && ptx::is_elected()) ptx::wait_for_store_sources<kChunkBuffers - 1>();
    synchronize_group();
    buffer_ = buffer_ == kChunkBuffers - 1 ? 0 : buffer_ + 1;
    return static_cast<Chunk*>(ring.end())[wave_ / 4 * kChunkBuffers + buffer_];
  }

  template <int kChunk>
  __device__ __forceinline__ void stage(Constant<kChunk> chunk, Chunk& buffer) const {
#pragma unroll
    for (int column = 0; column < columns_of(chunk); column += 8) {
      ptx::store_two_transposed(buffer.lane_line(column), results_[chunk][column / 4],
                                results_[chunk][column / 4 + 1]);
    }
  }

  __device__ __forceinline__ void send(int chunk, const Chunk& buffer) const {
    ptx::fence_before_tma();
    synchronize_group();
    if (wave_ % 4 != 0 || !ptx::is_elected()) return;
    const int3 corner = moved(corner_, chunk / kChunksPerBand * kWgmmaRows, first_column_of(chunk));
#pragma unroll 1
    for (int column = 0; column < columns_of(chunk); column += kBoxColumns)
      ptx::store_box(c_, moved(corner, 0, column), buffer.columns + column);
    ptx::end_store_group();
  }

  __device__ void synchronize_group() const {
    __syncwarp();
    ptx::synchronize_threads(kTeamBarrier + 1 + wave_ / 4, kGroupThreads);
  }

  const Epilogue epilogue_;
  const TensorMap& c_;
  const int m_;
  const int first_matrix_;
  const int wave_ = wave_in_block();
  const int first_band_ = Sums::first_band();

  // What the sums have yet to be multiplied by.
  float factor_;
  Biases biases_;

  // The rounded tile that is being written.
  unsigned results_[kChunksPerGroup][kChunkColumns / 4];
  int3 corner_;
  int next_chunk_ = kChunksPerGroup;
  int buffer_ = 0;
  bool is_ring_free_ = false;
};

}  // namespace tiled
