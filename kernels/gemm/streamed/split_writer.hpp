// Finishes a tile whose SPLIT_K parts run side by side. The blocks share the work of adding up and
// writing it, quad by quad. streamed.hpp describes the interface.
//
// A PartSum adds the parts in a fixed order:
//   start       Prepares for it, before the main loop.
//   add_up      Gives a thread the whole sums of every SPLIT_K-th of its quads.
//   first_quad  Says which of them is the first.
#pragma once

#include "../output.hpp"
#include "biases.hpp"

#if MATRIX_CORE == CORE_WGMMA_WORKSPACE
#include "workspace_sum.hpp"
#else
#include "cluster_sum.hpp"
#endif

namespace tiled {

class SplitWriter {
 public:
  __device__ SplitWriter(Epilogue epilogue, Sizes sizes, Destination c, void* workspace)
      : epilogue_(epilogue), sizes_(sizes), c_(c), part_sum_(workspace) {}

  __device__ void prefetch_old(const Work& /*work*/) const {}
  __device__ void load_old(Ring& /*ring*/, const Work& /*work*/) const {}
  __device__ int old_slices(const Work& /*work*/) const { return 0; }

  __device__ __forceinline__ void start(Ring& ring, const Work& work) {
    part_sum_.start(ring);
    biases_.fetch(epilogue_, work.origin.x + Sums::first_band() * kWgmmaRows, sizes_.m);
  }

  __device__ void continue_writing(Ring& /*ring*/) {}
  __device__ void add_old(Ring& /*ring*/, const Work& /*work*/, Sums& /*sums*/) {}

  __device__ __forceinline__ void write(Ring& ring, const Work& work, Sums& sums) {
    Pairs olds[kOwnQuads] = {};
    if (epilogue_.reads()) {
#pragma unroll
      for (int i = 0; i < kOwnQuads; ++i) {
        if (const Pairs* const run = run_of(work, i)) olds[i] = *run;
      }
    }
    Quad own[kOwnQuads];
    part_sum_.add_up(ring, sums, own);
#pragma unroll
    for (int i = 0; i < kOwnQuads; ++i) {
#pragma unroll
      for (float& sum : own[i].items) sum *= epilogue_.alpha;
    }
    if (epilogue_.reads()) {
#pragma unroll
      for (int i = 0; i < kOwnQuads; ++i) {
        const auto old = same_bits<Pack<Real, 4>>(transposed(traded(olds[i])));
#pragma unroll
        for (int j = 0; j < 4; ++j) own[i][j] += epilogue_.beta * widen(old[j]);
      }
    }
#pragma unroll
    for (int i = 0; i < kOwnQuads; ++i) {
      const Pairs results = traded(transposed(rounded(own[i], band_of(i))));
      if (Pairs* const run = run_of(work, i)) *run = results;
    }
  }

  __device__ void finish(Ring& /*ring*/) {}

 private:
  // Four elements of C.
  using Pairs = Pack<unsigned, 2>;

  static __device__ int quad_of(int own) { return PartSum::first_quad() + own * SPLIT_K; }
  static __device__ int band_of(int own) {
    return Sums::kBands > 1 && quad_of(own) >= Sums::kQuadsPerBand;
  }

  // These two turn a wave's quads into runs of four rows, with which it moves whole sectors. Each
  // is its own inverse.
  static __device__ __forceinline__ Pairs transposed(Pairs pairs) {
    return {{ptx::transposed(pairs[0]), ptx::transposed(pairs[1])}};
  }
  static __device__ __forceinline__ Pairs traded(Pairs pairs) {
    const bool is_odd = lane() % 2 != 0;
    const unsigned got = __shfl_xor_sync(~0U, is_odd ? pairs[0] : pairs[1], 1);
    return {{is_odd ? got : pairs[0], is_odd ? pairs[1] : got}};
  }

  // Returns null for a run outside C. Its columns' length is a multiple of 8, so no run is cut.
  __device__ __forceinline__ Pairs* run_of(const Work& work, int own) const {
    const int band = band_of(own);
    const int row = work.origin.x + (first_band_ + band) * kWgmmaRows + threadIdx.x / 32 % 4 * 16 +
                    lane() % 2 * 8 + lane() % 4 / 2 * 4;
    const int column = work.origin.y + (quad_of(own) - band * Sums::kQuadsPerBand) * 8 + lane() / 4;
    const bool exists = quad_of(own) < Sums::kQuads && row < sizes_.m && column < sizes_.n;
    return exists ? reinterpret_cast<Pairs*>(c_.at(work.matrix, row, column)) : nullptr;
  }

  __device__ __forceinline__ Pairs rounded(const Quad& quad, int band) const {
    Pairs pairs;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float bias = biases_.of(band, half);
      pairs[half] = ptx::rounded_pair(Real{}, activate(quad[2 * half] + bias),
                                      activate(quad[2 * half + 1] + bias));
    }
    return pairs;
  }

  const Epilogue epilogue_;
  const Sizes sizes_;
  const Destination c_;
  const int first_band_ = Sums::first_band();
  PartSum part_sum_;
  Biases biases_;
};

}  // namespace tiled
