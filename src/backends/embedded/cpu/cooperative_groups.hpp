// Cooperative groups within a block, in place of CUDA's and HIP's headers.
#pragma once

#include "lane_group.hpp"
#include "unsupported.hpp"

namespace cooperative_groups {

/// Stands for the block, or for some lanes of a wave.
class thread_group {
 public:
  thread_group(const hiptune_cpu::LaneGroup& lanes) : lanes_(lanes), is_block_(false) {}

  unsigned size() const {
    return is_block_ ? hiptune_cpu::count_in_extent(blockDim) : lanes_.size();
  }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const {
    return is_block_ ? hiptune_cpu::rank_in_extent(threadIdx, blockDim) : lanes_.thread_rank();
  }
  bool is_valid() const { return true; }
  HIPTUNE_INLINED void sync(int site = __builtin_LINE()) const {
    if (is_block_) {
      __syncthreads();
    } else {
      lanes_.sync(site);
    }
  }

  hiptune_cpu::LaneGroup tile(unsigned count) const {
    if (!is_block_) return lanes_.tile(count);
    if (count > warpSize) __trap();
    const unsigned part = thread_rank() / count;
    const unsigned members = min(count, size() - part * count);
    return hiptune_cpu::LaneGroup(~0ULL >> (64 - members) << part * count % warpSize,
                                  (size() + count - 1) / count, part);
  }

 protected:
  thread_group() : lanes_(0), is_block_(true) {}

 private:
  hiptune_cpu::LaneGroup lanes_;
  bool is_block_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group() {}

  static unsigned size() { return hiptune_cpu::count_in_extent(blockDim); }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return hiptune_cpu::rank_in_extent(threadIdx, blockDim); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  static HIPTUNE_INLINED void sync(int /*site*/ = 0) { __syncthreads(); }
};

/// A thread can learn its place in the grid, but cannot wait for other blocks.
class grid_group {
 public:
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() { return hiptune_cpu::rank_in_extent(blockIdx, gridDim); }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static dim3 block_index() { return blockIdx; }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  /// As on a GPU, this says whether sync() may be called.
  static bool is_valid() { return false; }
  static void sync(int /*site*/ = 0) { hiptune_cpu_lacks_grid_sync(); }
};

/// this_cluster() does not link, so these members need no definitions.
class cluster_group {
 public:
  static unsigned size();
  static unsigned num_threads();
  static unsigned num_blocks();
  static unsigned thread_rank();
  static unsigned block_rank();
  static dim3 dim_blocks();
  static dim3 block_index();
  static void sync(int site = 0);
  template <class Value>
  static Value* map_shared_rank(Value* address, int rank);
};

class coalesced_group : public hiptune_cpu::LaneGroup {
 public:
  coalesced_group(const LaneGroup& lanes) : LaneGroup(lanes) {}
};

template <unsigned kSize, class Parent = void>
class thread_block_tile : public hiptune_cpu::LaneGroup {
 public:
  explicit thread_block_tile(const LaneGroup& lanes) : LaneGroup(lanes) {}
  template <class OtherParent>
  thread_block_tile(const thread_block_tile<kSize, OtherParent>& other) : LaneGroup(other) {}

  static constexpr unsigned size() { return kSize; }
  static constexpr unsigned num_threads() { return kSize; }
};

/// CUDA needs this memory for tiles that are wider than a wave.
template <unsigned kMaxBlockSize = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
template <unsigned kMaxBlockSize>
thread_block this_thread_block(block_tile_memory<kMaxBlockSize>& /*memory*/) {
  return {};
}
inline grid_group this_grid() { return {}; }
inline cluster_group this_cluster() { hiptune_cpu_lacks_clusters(); }
inline coalesced_group coalesced_threads(int site = __builtin_LINE()) {
  return hiptune_cpu::LaneGroup(__activemask(site));
}

template <unsigned kSize, class Parent>
thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  if constexpr (kSize > warpSize) hiptune_cpu_lacks_wide_tiles();
  return thread_block_tile<kSize, Parent>(parent.tile(kSize));
}
template <class Parent>
coalesced_group tiled_partition(const Parent& parent, unsigned size) {
  return parent.tile(size);
}
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label>
coalesced_group labeled_partition(const hiptune_cpu::LaneGroup& parent, Label label,
                                  int site = __builtin_LINE()) {
  return hiptune_cpu::LaneGroup(parent.lanes_with(label, label, site));
}
inline coalesced_group binary_partition(const hiptune_cpu::LaneGroup& parent, bool side,
                                        int site = __builtin_LINE()) {
  return labeled_partition(parent, side, site);
}

template <class Group>
HIPTUNE_INLINED void sync(const Group& group, int site = __builtin_LINE()) {
  group.sync(site);
}
template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
auto group_size(const Group& group) {
  return group.size();
}

#define HIPTUNE_OPERATION(name, formula)                         \
  template <class Value>                                         \
  struct name {                                                  \
    Value operator()(Value a, Value b) const { return formula; } \
  };
HIPTUNE_OPERATION(plus, a + b)
HIPTUNE_OPERATION(less, b < a ? b : a)
HIPTUNE_OPERATION(greater, a < b ? b : a)
HIPTUNE_OPERATION(bit_and, (a & b))
HIPTUNE_OPERATION(bit_or, a | b)
HIPTUNE_OPERATION(bit_xor, a ^ b)
#undef HIPTUNE_OPERATION

template <class Value, class Operation = plus<Value>>
Value inclusive_scan(const hiptune_cpu::LaneGroup& group, Value value, Operation operation = {},
                     int site = __builtin_LINE()) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    const Value earlier = group.shfl_up(value, step, site);
    if (group.thread_rank() >= step) value = operation(earlier, value);
  }
  return value;
}

template <class Value, class Operation = plus<Value>>
Value exclusive_scan(const hiptune_cpu::LaneGroup& group, Value value, Operation operation = {},
                     int site = __builtin_LINE()) {
  const Value earlier = group.shfl_up(inclusive_scan(group, value, operation, site), 1, site);
  return group.thread_rank() == 0 ? Value{} : earlier;
}

template <class Value, class Operation>
Value reduce(const hiptune_cpu::LaneGroup& group, Value value, Operation operation,
             int site = __builtin_LINE()) {
  return group.shfl(inclusive_scan(group, value, operation, site), group.size() - 1, site);
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

/// Each thread copies its share at once, so the copy is whole only after wait().
template <class Group>
void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t i = group.thread_rank(); i < bytes; i += group.size())
    static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
}
template <class Group, class Value>
void memcpy_async(const Group& group, Value* to, size_t room, const Value* from, size_t count) {
  memcpy_async(group, to, from, min(room, count) * sizeof(Value));
}
template <class Group>
HIPTUNE_INLINED void wait(const Group& group, int site = __builtin_LINE()) {
  group.sync(site);
}
template <unsigned kPending, class Group>
HIPTUNE_INLINED void wait_prior(const Group& group, int site = __builtin_LINE()) {
  group.sync(site);
}

}  // namespace cooperative_groups
