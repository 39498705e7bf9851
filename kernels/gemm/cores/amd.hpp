// What AMD's matrix builtins take.
#pragma once

#include "../shape.hpp"

#ifdef HIPTUNE_CPU
#include "../../../src/backends/embedded/cpu/amd_matrix_cores.hpp"
#endif

namespace tiled {

template <class T, int kCount>
struct Registers {
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));
};

// The builtins take bf16 as plain 16-bit integers.
#if PRECISION == 16
using Element = _Float16;
#elif PRECISION == 1608
using Element = short;
#else
using Element = Real;
#endif

// 16 bytes. As a vector type they stay one load, which ROCm 5 splits for a struct.
constexpr int kChunkElements = 16 / sizeof(Real);
using Chunk = Registers<Element, kChunkElements>::Type;

__device__ __forceinline__ Chunk load_chunk(const Real* from) {
  return *reinterpret_cast<const Chunk*>(from);
}

// The elements of `from`, starting with number `first`.
template <int kCount, class From>
__device__ __forceinline__ auto as_operand(const From& from, int first = 0) {
  typename Registers<Element, kCount>::Type operand;
  __builtin_memcpy(&operand, reinterpret_cast<const Element*>(&from) + first, sizeof(operand));
  return operand;
}

}  // namespace tiled
