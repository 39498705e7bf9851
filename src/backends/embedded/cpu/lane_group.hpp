// The operations on some lanes of a wave, from which cooperative groups are built.
#pragma once

namespace hiptune_cpu {

inline unsigned rank_in_extent(Index index, Index extent) {
  return (index.z * extent.y + index.y) * extent.x + index.x;
}
inline unsigned count_in_extent(Index extent) { return extent.x * extent.y * extent.z; }

/// Exchanges with all of `lanes`. The scheduler lets the earliest line go first, which can be too
/// early where some lanes are still in a branch. A group knows its members, so it then waits again,
/// behind all other operations.
inline const Exchange& exchange_among(unsigned long long lanes, unsigned long long value,
                                      int site) {
  constexpr int kAfterAllLines = 1 << 30;
  const Exchange& wave = runtime.exchange(value, site);
  return (wave.lanes & lanes) == lanes ? wave : runtime.exchange(value, kAfterAllLines);
}

/// Some lanes of one wave, ranked in their order. Each `site` is the caller's line, as in
/// waves.hpp.
class LaneGroup {
 public:
  explicit LaneGroup(unsigned long long lanes, unsigned parts = 1, unsigned part = 0)
      : lanes_(lanes), parts_(parts), part_(part) {}

  unsigned size() const { return __popcll(lanes_); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return rank_of(runtime.lane); }
  unsigned meta_group_size() const { return parts_; }
  unsigned meta_group_rank() const { return part_; }
  bool is_valid() const { return true; }

  void sync(int site = __builtin_LINE()) const {
    exchange_among(lanes_, 0, site);
    __threadfence();
  }

  template <class Value>
  Value shfl(Value value, unsigned rank, int site = __builtin_LINE()) const {
    return value_of(value, rank % size(), site);
  }
  template <class Value>
  Value shfl_up(Value value, unsigned by, int site = __builtin_LINE()) const {
    return value_of(value, thread_rank() - by, site);
  }
  template <class Value>
  Value shfl_down(Value value, unsigned by, int site = __builtin_LINE()) const {
    return value_of(value, thread_rank() + by, site);
  }
  template <class Value>
  Value shfl_xor(Value value, unsigned bits, int site = __builtin_LINE()) const {
    return value_of(value, thread_rank() ^ bits, site);
  }

  unsigned long long ballot(int predicate, int site = __builtin_LINE()) const {
    return as_ranks(lanes_with(predicate != 0, true, site));
  }
  int any(int predicate, int site = __builtin_LINE()) const { return ballot(predicate, site) != 0; }
  int all(int predicate, int site = __builtin_LINE()) const { return !any(predicate == 0, site); }
  template <class Value>
  unsigned long long match_any(Value value, int site = __builtin_LINE()) const {
    return as_ranks(lanes_with(value, value, site));
  }
  template <class Value>
  unsigned long long match_all(Value value, int& all_equal, int site = __builtin_LINE()) const {
    const unsigned long long equal = match_any(value, site);
    all_equal = equal == as_ranks(lanes_);
    return all_equal != 0 ? equal : 0;
  }

  /// Returns the lanes whose `own` value has the bits of this lane's `wanted`.
  template <class Value>
  unsigned long long lanes_with(Value own, Value wanted, int site) const {
    static_assert(sizeof(Value) <= 8, "a match compares at most 8 bytes");
    unsigned long long bits[2] = {};
    __builtin_memcpy(&bits[0], &own, sizeof(Value));
    __builtin_memcpy(&bits[1], &wanted, sizeof(Value));
    const Exchange& wave = exchange_among(lanes_, bits[0], site);
    unsigned long long found = 0;
    for (int lane = 0; lane < warpSize; ++lane)
      found |= (wave.values[lane] == bits[1] ? 1ULL : 0) << lane;
    return found & wave.lanes & lanes_;
  }

  /// Returns the run of `count` members that this lane belongs to.
  LaneGroup tile(unsigned count) const {
    const unsigned part = thread_rank() / count;
    unsigned long long members = 0;
    for (int lane = 0; lane < warpSize; ++lane)
      members |= (rank_of(lane) / count == part ? 1ULL : 0) << lane;
    return LaneGroup(members & lanes_, (size() + count - 1) / count, part);
  }

 private:
  unsigned rank_of(int lane) const { return __popcll(lanes_ & ((1ULL << lane) - 1)); }

  unsigned long long as_ranks(unsigned long long lanes) const {
    unsigned long long ranks = 0;
    for (; lanes != 0; lanes &= lanes - 1) ranks |= 1ULL << rank_of(__builtin_ctzll(lanes));
    return ranks;
  }

  /// Returns the value of the member `rank`, or this lane's own where there is none.
  template <class Value>
  Value value_of(Value value, unsigned rank, int site) const {
    unsigned long long from_rank = rank < size() ? lanes_ : 1ULL << runtime.lane;
    for (unsigned i = 0; rank < size() && i < rank; ++i) from_rank &= from_rank - 1;
    const int source = __builtin_ctzll(from_rank);
    unsigned long long words[(sizeof(Value) + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof(Value));
    for (unsigned long long& word : words) {
      const Exchange& wave = exchange_among(lanes_, word, site);
      if ((wave.lanes >> source & 1) != 0) word = wave.values[source];
    }
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(Value));
    return value;
  }

  unsigned long long lanes_;
  unsigned parts_;
  unsigned part_;
};

}  // namespace hiptune_cpu
