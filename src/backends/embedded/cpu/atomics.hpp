// A fiber is never interrupted, so plain reads and writes are atomic.
#pragma once

#define HIPTUNE_ATOMIC(name, updated)                                          \
  template <class T>                                                           \
  HIPTUNE_UNWATCHED T name(T* at, typename hiptune_cpu::Same<T>::Type value) { \
    HIPTUNE_REPORT(at, sizeof(T), atomic);                                     \
    const T old = *at;                                                         \
    *at = updated;                                                             \
    return old;                                                                \
  }
HIPTUNE_ATOMIC(atomicAdd, old + value)
HIPTUNE_ATOMIC(atomicSub, old - value)
HIPTUNE_ATOMIC(atomicExch, value)
HIPTUNE_ATOMIC(atomicMin, value < old ? value : old)
HIPTUNE_ATOMIC(atomicMax, value > old ? value : old)
HIPTUNE_ATOMIC(atomicAnd, (old & value))
HIPTUNE_ATOMIC(atomicOr, old | value)
HIPTUNE_ATOMIC(atomicXor, old ^ value)
HIPTUNE_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
HIPTUNE_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef HIPTUNE_ATOMIC

template <class T>
HIPTUNE_UNWATCHED T atomicCAS(T* at, typename hiptune_cpu::Same<T>::Type expected,
                              typename hiptune_cpu::Same<T>::Type value) {
  HIPTUNE_REPORT(at, sizeof(T), atomic);
  const T old = *at;
  if (old == expected) *at = value;
  return old;
}

inline void __threadfence() { asm volatile("" ::: "memory"); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
