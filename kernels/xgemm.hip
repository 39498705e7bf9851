// C = alpha * A * B + beta * C, column-major, for any m, n and k.
//
// A block computes TILE_M x TILE_N elements of C, in steps of TILE_K through shared memory. A
// thread holds THREAD_M x THREAD_N of them in registers.
#include "common/pack.hpp"
#include "common/real.hpp"

constexpr int kThreadsM = TILE_M / THREAD_M;
constexpr int kThreadsN = TILE_N / THREAD_N;
constexpr int kThreads = kThreadsM * kThreadsN;
// A thread's rows and columns come in runs of one wide shared-memory load.
constexpr int kRun = 4;
constexpr int kLanesN = HIPTUNE_WAVE_SIZE / LANES_M;
constexpr int kWavesM = kThreadsM / LANES_M;

static_assert(kThreadsM % LANES_M == 0 && kThreadsN % kLanesN == 0, "waves must tile the block");
static_assert(THREAD_M % kRun == 0 && THREAD_N % kRun == 0, "a thread holds whole runs");

// One operand's slice in shared memory, as [k][row of A or column of B].
template <int kExtent, bool kAlongK>
struct alignas(16) SharedTile {
  // An operand that lies along k is transposed on the way in; the padding spreads those stores
  // over the banks.
  Sum at[TILE_K][kExtent + (kAlongK ? kRun : 0)];
};

// Moves one operand's slices from global memory, through registers, to shared memory.
template <int kExtent, bool kAlongK>
class TileMover {
 public:
  __device__ TileMover(const Real* matrix, int leading, int origin, int extent)
      : leading_(leading),
        extent_left_(extent - origin),
        along_(threadIdx.x % kPacksAlong * VECTOR),
        across_(threadIdx.x / kPacksAlong),
        whole_(extent_left_ >= kExtent && leading % VECTOR == 0),
        next_(matrix + origin * (kAlongK ? leading_ : 1) + along_ + across_ * leading_) {}

  __device__ __forceinline__ void fetch(int k_left) {
    if (whole_ && k_left >= TILE_K) {
#pragma unroll
      for (int i = 0; i < kPacks; ++i) staged_[i] = load_pack<VECTOR>(next_ + i * kStep * leading_);
    } else {
      fetch_edge((kAlongK ? k_left : extent_left_) - along_,
                 (kAlongK ? extent_left_ : k_left) - across_);
    }
    next_ += TILE_K * (kAlongK ? 1 : leading_);
  }

  __device__ __forceinline__ void store(SharedTile<kExtent, kAlongK>& tile) const {
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) {
        const int along = along_ + v;
        const int across = across_ + i * kStep;
        (kAlongK ? tile.at[along][across] : tile.at[across][along]) = convert<Sum>(staged_[i][v]);
      }
    }
  }

 private:
  static constexpr int kPacksAlong = (kAlongK ? TILE_K : kExtent) / VECTOR;
  static constexpr int kStep = kThreads / kPacksAlong;
  static constexpr int kPacks = kExtent * TILE_K / (VECTOR * kThreads);
  static_assert(kStep > 0 && kPacks > 0, "every thread moves whole packs");

  __device__ __forceinline__ void fetch_edge(int along_left, int across_left) {
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
#pragma unroll
      for (int v = 0; v < VECTOR; ++v) {
        const bool inside = v < along_left && i * kStep < across_left;
        staged_[i][v] = inside ? next_[i * kStep * leading_ + v] : Real{};
      }
    }
  }

  const long long leading_;
  const int extent_left_;
  const int along_;   // this thread's place in the contiguous direction
  const int across_;  // and in the strided one
  const bool whole_;
  const Real* next_;
  Pack<Real, VECTOR> staged_[kPacks];
};

// The elements of C that one thread sums. Its runs lie a wave's width apart, so that neighbouring
// lanes read neighbouring words.
class ThreadTile {
 public:
  __device__ ThreadTile() {
    const int wave = threadIdx.x / HIPTUNE_WAVE_SIZE;
    const int lane = threadIdx.x % HIPTUNE_WAVE_SIZE;
    row_ = wave % kWavesM * LANES_M * THREAD_M + lane % LANES_M * kRun;
    column_ = wave / kWavesM * kLanesN * THREAD_N + lane / LANES_M * kRun;
  }

  __device__ __forceinline__ void add_product(const Sum* a_row, const Sum* b_row) {
    Pack<Sum, kRun> a[THREAD_M / kRun];
    Pack<Sum, kRun> b[THREAD_N / kRun];
#pragma unroll
    for (int i = 0; i < THREAD_M / kRun; ++i) a[i] = load_pack<kRun>(a_row + row(i * kRun));
#pragma unroll
    for (int j = 0; j < THREAD_N / kRun; ++j) b[j] = load_pack<kRun>(b_row + column(j * kRun));
#pragma unroll
    for (int j = 0; j < THREAD_N; ++j) {
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i) {
        sums_[j][i] = multiply_add(a[i / kRun][i % kRun], b[j / kRun][j % kRun], sums_[j][i]);
      }
    }
  }

  __device__ __forceinline__ void write(Real alpha, Real beta, Real* c, long long leading,
                                        int rows_left, int columns_left) {
    const bool whole = rows_left >= TILE_M && leading % kRun == 0;
    // Unrolled, this loop would take longer to compile than all the rest. Registers cannot be
    // indexed, so each pass writes the first column and moves the others up.
#pragma unroll 1
    for (int j = 0; j < THREAD_N && column(j) < columns_left; ++j) {
      write_column(alpha, beta, c + column(j) * leading, whole, rows_left);
#pragma unroll
      for (int i = 0; i < (THREAD_N - 1) * THREAD_M; ++i) {
        sums_[i / THREAD_M][i % THREAD_M] = sums_[i / THREAD_M + 1][i % THREAD_M];
      }
    }
  }

 private:
  __device__ __forceinline__ void write_column(Real alpha, Real beta, Real* c, bool whole,
                                               int rows_left) const {
    if (whole) {
      Pack<Real, kRun> runs[THREAD_M / kRun];
#pragma unroll
      for (int i = 0; i < THREAD_M; i += kRun) runs[i / kRun] = load_pack<kRun>(c + row(i));
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i) {
        Real& out = runs[i / kRun][i % kRun];
        out = blend(alpha, sums_[0][i], beta, out);
      }
#pragma unroll
      for (int i = 0; i < THREAD_M; i += kRun) store_pack(c + row(i), runs[i / kRun]);
      return;
    }
#pragma unroll
    for (int i = 0; i < THREAD_M; ++i) {
      if (row(i) < rows_left) c[row(i)] = blend(alpha, sums_[0][i], beta, c[row(i)]);
    }
  }

  __device__ int row(int i) const { return row_ + i / kRun * LANES_M * kRun + i % kRun; }
  __device__ int column(int j) const { return column_ + j / kRun * kLanesN * kRun + j % kRun; }

  int row_;
  int column_;
  Sum sums_[THREAD_N][THREAD_M] = {};
};

// Blocks that run together cover a band of GROUP tile rows, and so share A and B in the cache.
__device__ __forceinline__ int2 tile_origin(int m, int n) {
  const unsigned tiles_m = (m - 1) / TILE_M + 1;
  const unsigned band_tiles = GROUP * ((n - 1) / TILE_N + 1);
  const unsigned first = blockIdx.x / band_tiles * GROUP;
  const unsigned height = tiles_m - first < GROUP ? tiles_m - first : GROUP;
  const unsigned place = blockIdx.x % band_tiles;
  return make_int2((first + place % height) * TILE_M, place / height * TILE_N);
}

extern "C" __global__ __launch_bounds__(kThreads, MIN_BLOCKS) void xgemm(int m, int n, int k,
                                                                         Real alpha, Real beta,
                                                                         const Real* __restrict__ a,
                                                                         const Real* __restrict__ b,
                                                                         Real* __restrict__ c) {
  __shared__ SharedTile<TILE_M, false> a_tiles[STAGES];
  __shared__ SharedTile<TILE_N, true> b_tiles[STAGES];
  const int2 origin = tile_origin(m, n);
  TileMover<TILE_M, false> a_mover(a, m, origin.x, m);
  TileMover<TILE_N, true> b_mover(b, k, origin.y, n);
  ThreadTile sums;

  // The first pass only fetches. Later ones fetch the next slice while they multiply this one.
  int stage = 0;
#pragma unroll 1
  for (int k_left = k; k_left > -TILE_K; k_left -= TILE_K) {
    a_mover.fetch(k_left);
    b_mover.fetch(k_left);
    if (k_left != k) {
      constexpr int kUnroll = UNROLL;
#pragma unroll kUnroll
      for (int i = 0; i < TILE_K; ++i) sums.add_product(a_tiles[stage].at[i], b_tiles[stage].at[i]);
    }
    if (STAGES == 1) __syncthreads();
    stage = (stage + 1) % STAGES;
    a_mover.store(a_tiles[stage]);
    b_mover.store(b_tiles[stage]);
    __syncthreads();
  }
  sums.write(alpha, beta, c + origin.x + static_cast<long long>(origin.y) * m, m, m - origin.x,
             n - origin.y);
}
