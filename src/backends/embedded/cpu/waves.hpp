// Barriers, shuffles and votes. Lanes do not run in lockstep: they meet at these calls only.
#pragma once

HIPTUNE_INLINED void __syncthreads() {
  hiptune_cpu::runtime.barrier();
  asm volatile("" ::: "memory");
}

inline int __lane_id() { return hiptune_cpu::runtime.lane; }

namespace hiptune_cpu {

/// The value of lane `source` in this lane's group of `width`, or its own where there is none.
template <class T>
T shuffle(T value, int source, int width, int site) {
  static_assert(sizeof(T) <= 8, "a shuffle moves at most 8 bytes");
  const int from =
      source >= 0 && source < width ? __lane_id() / width * width + source : __lane_id();
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  const Exchange& wave = runtime.exchange(bits, site);
  if (from < warpSize && (wave.lanes >> from & 1) != 0) {
    __builtin_memcpy(&value, &wave.values[from], sizeof(T));
  }
  return value;
}

}  // namespace hiptune_cpu

#define HIPTUNE_SHUFFLE(name, source)                                               \
  template <class T>                                                                \
  T name(T value, int by, int width = warpSize, int site = __builtin_LINE()) {      \
    [[maybe_unused]] const int own = __lane_id() % width;                           \
    return hiptune_cpu::shuffle(value, source, width, site);                        \
  }                                                                                 \
  template <class T>                                                                \
  T name##_sync(unsigned long long /*mask*/, T value, int by, int width = warpSize, \
                int site = __builtin_LINE()) {                                      \
    return name(value, by, width, site);                                            \
  }
HIPTUNE_SHUFFLE(__shfl, (by & (width - 1)))
HIPTUNE_SHUFFLE(__shfl_up, own - by)
HIPTUNE_SHUFFLE(__shfl_down, own + by)
HIPTUNE_SHUFFLE(__shfl_xor, own ^ by)
#undef HIPTUNE_SHUFFLE

inline unsigned long long __ballot(int predicate, int site = __builtin_LINE()) {
  const hiptune_cpu::Exchange& wave = hiptune_cpu::runtime.exchange(predicate != 0, site);
  unsigned long long votes = 0;
  for (int lane = 0; lane < warpSize; ++lane) votes |= (wave.values[lane] & 1) << lane;
  return votes & wave.lanes;
}

inline int __any(int predicate, int site = __builtin_LINE()) {
  return __ballot(predicate, site) != 0;
}
inline int __all(int predicate, int site = __builtin_LINE()) {
  return __ballot(predicate == 0, site) == 0;
}
inline unsigned long long __activemask(int site = __builtin_LINE()) { return __ballot(1, site); }

inline unsigned long long __ballot_sync(unsigned long long mask, int predicate,
                                        int site = __builtin_LINE()) {
  return __ballot(predicate, site) & mask;
}
inline int __any_sync(unsigned long long mask, int predicate, int site = __builtin_LINE()) {
  return __ballot_sync(mask, predicate, site) != 0;
}
inline int __all_sync(unsigned long long mask, int predicate, int site = __builtin_LINE()) {
  return __ballot_sync(mask, predicate == 0, site) == 0;
}
inline void __syncwarp(unsigned long long /*mask*/ = ~0ULL, int site = __builtin_LINE()) {
  __ballot(0, site);
  asm volatile("" ::: "memory");
}
