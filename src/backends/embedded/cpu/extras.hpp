// What nvcc and hipcc provide without an include, and most kernels do without. A source gets this
// only if it fails to compile with the prelude alone. So it costs other sources no time, and takes
// no name from a source that has its own.
#pragma once

#define __managed__
#define __grid_constant__
#define __maxnreg__(registers)
#define __builtin_assume(holds) static_cast<void>(0)

// The standard library has this word in attributes, where as_standard_cpp() can tell it apart.
#ifdef HIPTUNE_WHOLE_FILE
#define __noinline__ __noinline__
#else
#define __noinline__
#endif

/// HIP's own host API defines a dim3 too, which hip_runtime.hpp gives this name.
struct hiptune_hip_dim3;

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned first = 1, unsigned second = 1, unsigned third = 1)
      : x(first), y(second), z(third) {}
  constexpr dim3(uint3 from) : x(from.x), y(from.y), z(from.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
  /// Only host code calls this, so it needs no definition.
  operator hiptune_hip_dim3() const;
};

// There is one device and one block at a time, so the scope of an atomic makes no difference.
#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd
#define atomicSub_block atomicSub
#define atomicSub_system atomicSub
#define atomicExch_block atomicExch
#define atomicExch_system atomicExch
#define atomicMin_block atomicMin
#define atomicMin_system atomicMin
#define atomicMax_block atomicMax
#define atomicMax_system atomicMax
#define atomicAnd_block atomicAnd
#define atomicAnd_system atomicAnd
#define atomicOr_block atomicOr
#define atomicOr_system atomicOr
#define atomicXor_block atomicXor
#define atomicXor_system atomicXor
#define atomicInc_block atomicInc
#define atomicInc_system atomicInc
#define atomicDec_block atomicDec
#define atomicDec_system atomicDec
#define atomicCAS_block atomicCAS
#define atomicCAS_system atomicCAS
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd

#include "float16_math.hpp"
#include "intrinsics.hpp"
#include "textures.hpp"
#include "unsupported.hpp"
