// Follows implicit.hpp, whose text cannot change, since stored journals hold its hash.
#pragma once

#ifdef __HIPCC_RTC__
#undef __shfl_sync
#undef __shfl_up_sync
#undef __shfl_down_sync
#undef __shfl_xor_sync
#undef __ballot_sync
#undef __any_sync
#undef __all_sync
// ROCm has its own from version 7 on.
#if HIP_VERSION_MAJOR < 7 || defined(HIP_DISABLE_WARP_SYNC_BUILTINS)
// All lanes of an AMD wave run together, so a mask says only whose votes count. Code with a narrow
// one was written for waves of 32, unless a shuffle gives its width.
template <bool kIsWide>
struct hiptune_mask {
  static_assert(kIsWide || HIPTUNE_WAVE_SIZE == 32, "a wave of 64 needs a mask of 64 bits");
};
#define HIPTUNE_WIDE(mask) \
  (void)hiptune_mask<sizeof(mask) == 8> {}
#define HIPTUNE_FOURTH(a, b, c, d, ...) d
#define HIPTUNE_WITH_WIDTH(mask) (void)0
#define HIPTUNE_SHUFFLE(shuffle, mask, ...) \
  (HIPTUNE_FOURTH(__VA_ARGS__, HIPTUNE_WITH_WIDTH, HIPTUNE_WIDE, )(mask), shuffle(__VA_ARGS__))
#define __shfl_sync(...) HIPTUNE_SHUFFLE(__shfl, __VA_ARGS__)
#define __shfl_up_sync(...) HIPTUNE_SHUFFLE(__shfl_up, __VA_ARGS__)
#define __shfl_down_sync(...) HIPTUNE_SHUFFLE(__shfl_down, __VA_ARGS__)
#define __shfl_xor_sync(...) HIPTUNE_SHUFFLE(__shfl_xor, __VA_ARGS__)
#define __ballot_sync(mask, predicate) (HIPTUNE_WIDE(mask), __ballot(predicate) & (mask))
#define __any_sync(mask, predicate) static_cast<int>(__ballot_sync(mask, predicate) != 0)
#define __all_sync(mask, predicate) static_cast<int>(__ballot_sync(mask, !(predicate)) == 0)
#endif
#endif

// g++ refuses to compile a call through a pointer to a function that must be inlined.
#ifdef HIPTUNE_CPU
#undef __forceinline__
#define __forceinline__ inline
#endif
