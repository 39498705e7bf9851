// The ring of STAGES slices between the producer and the consumers. Each thread has its own Ring,
// which keeps its place in the common one.
#pragma once

#include "slice.hpp"

namespace tiled {

class Ring {
 public:
  // The slices are in dynamic shared memory, which must have 1,024 bytes to spare for the swizzle's
  // alignment.
  __device__ Ring() {
    extern __shared__ char memory[];
    __shared__ ptx::Barrier barriers[2 * STAGES + kTeams + 1];
    slices_ = static_cast<Slice*>(pinned_shared(memory + -ptx::shared_address(memory) % 1024));
    filled_ = barriers;
    emptied_ = barriers + STAGES;
    turns_ = barriers + 2 * STAGES;
    first_emptied_ = kSharers == 1
                         ? ptx::shared_address(emptied_)
                         : ptx::address_in_block(emptied_, first_sharer() + lane() % kSharers);
  }

  // The consumers call this. Two of their waves share the barriers, while the producer works out
  // its first tile.
  __device__ __forceinline__ void set_up() {
    const unsigned wave = wave_in_block();
    if (wave >= 2 || !ptx::is_elected()) return;
#pragma unroll
    for (int stage = 0; stage < STAGES; ++stage)
      filled_[wave * STAGES + stage].expect(wave == 0 ? 1 : kTeamWaves * kSharers);
    if (kTeams > 1) turns_[wave].expect(kTeamWaves);
    if (kSplitsInCluster && wave == 0) sums_landed().expect(1);
    ptx::Barrier::publish();
  }

  // All threads of the block call this before they use the ring.
  __device__ __forceinline__ void wait_until_set_up() {
    __syncwarp();
    ptx::synchronize_threads(0, kConsumers + kProducers);
    if (kSharers > 1) ptx::meet_in_cluster();
  }

  // Counts the bytes that the other parts of split-K send to this block.
  __device__ ptx::Barrier& sums_landed() const { return turns_[kTeams]; }
  __device__ void* start() const { return slices_; }
  __device__ void* end() const { return slices_ + STAGES; }

  // The producer's wave waits for the next slice to be free. One lane then calls `load` with it and
  // with the barrier at which `bytes` must land.
  template <class Load>
  __device__ __forceinline__ void fill(int bytes, Load load) {
    emptied_[stage_].wait(parity_ ^ 1);
    if (ptx::is_elected()) {
      filled_[stage_].arrive_announcing(bytes);
      load(slices_[stage_], filled_[stage_]);
    }
    advance();
  }

  // A block must outlive its partner's arrivals at its barriers, so its producer ends with this. A
  // meeting of the cluster would not do, since it orders no earlier arrival.
  __device__ __forceinline__ void wait_until_empty() {
#pragma unroll 1
    for (int i = 0; i < STAGES; ++i) {
      emptied_[stage_].wait(parity_ ^ 1);
      advance();
    }
  }

  __device__ __forceinline__ const Slice& take() {
    filled_[stage_].wait(parity_);
    // The shuffle keeps the descriptors in uniform registers, as in wave_in_block().
    const Slice& slice = slices_[__shfl_sync(~0U, stage_, 0)];
    advance();
    return slice;
  }

  // Frees the oldest slice that is still taken. Both blocks of a pair are told, since each may
  // write into it.
  __device__ __forceinline__ void give_back(bool wanted = true) {
    __syncwarp();
    ptx::Barrier::arrive_if<(kSharers > 1)>(wanted && lane() < kSharers,
                                            first_emptied_ + oldest_ * sizeof(ptx::Barrier));
    if (wanted) oldest_ = oldest_ == STAGES - 1 ? 0 : oldest_ + 1;
  }

  // Goes past slices that the other team takes.
  __device__ __forceinline__ void skip(unsigned count) {
    parity_ ^= (stage_ + count) / STAGES % 2;
    oldest_ = stage_ = (stage_ + count) % STAGES;
  }

  // Only one team takes slices at a time, for a barrier's parity cannot tell one lap of the ring
  // from the next but one. `tile` counts the block's tiles.
  __device__ __forceinline__ void wait_for_turn(unsigned tile) {
    if (kTeams > 1 && tile > 0) turns_[tile % kTeams].wait((tile - 1) / kTeams % 2);
  }

  __device__ __forceinline__ void pass_turn(unsigned tile) {
    if (kTeams > 1 && lane() == 0) turns_[(tile + 1) % kTeams].arrive();
  }

 private:
  static constexpr int kTeamWaves = kThreads / 32;

  __device__ __forceinline__ void advance() {
    stage_ = stage_ == STAGES - 1 ? 0 : stage_ + 1;
    parity_ ^= stage_ == 0;
  }

  Slice* slices_;
  ptx::Barrier* filled_;
  ptx::Barrier* emptied_;
  ptx::Barrier* turns_;
  // The address of emptied_ in the block that this lane tells.
  unsigned first_emptied_;
  int stage_ = 0;
  int oldest_ = 0;
  int parity_ = 0;
};

}  // namespace tiled
