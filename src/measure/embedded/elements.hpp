// How the measuring kernels go through a buffer of any type. A complex buffer reaches them as twice
// as many components.
#pragma once

#include "../../../kernels/common/numbers.hpp"
#include "../../include/hiptune/element_table.hpp"
#include "float8.hpp"
#include "records.hpp"

using hiptune_measure::Count;

// Unrolling would double the time that these kernels take to compile.
#define ROLLED _Pragma("unroll 1")

struct alignas(16) Words {
  Count low, high;
};

#define ENUMERATOR(name, ...) type_##name,
enum { HIPTUNE_ELEMENT_TYPES(ENUMERATOR) };

// The host passes a complex type's component, so those rows get no code.
#define CALL_WITH(name, Storage, bytes, components, ...)                 \
  if constexpr (components == 1) {                                       \
    static_assert(sizeof(Storage) == bytes);                             \
    if (type == type_##name) return action(static_cast<Storage*>(data)); \
  }

template <class Action>
__device__ __forceinline__ void with_type(int type, void* data,
                                          Action action){HIPTUNE_ELEMENT_TYPES(CALL_WITH)}

__device__ inline Count first_index() {
  return Count(blockIdx.x) * blockDim.x + threadIdx.x;
}
__device__ inline Count stride() { return Count(gridDim.x) * blockDim.x; }
__device__ inline bool is_finite(double x) { return fabs(x) <= 1.7976931348623157e308; }

// Scrambles a counter, so that any element can be made without those before it.
__device__ inline Count scramble(Count x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ x >> 29) * 0xd6e8feb86659fd93ULL;
  return x ^ x >> 32;
}

__device__ inline double unit_random(Count seed, Count index) {
  return static_cast<double>(scramble(scramble(seed) + index) >> 11) * 0x1p-53;
}

template <class T>
__device__ void assign(T& element, double value) {
  element = static_cast<T>(value);
}

struct Component {
  double value;
  Count bits;
};

template <class T>
__device__ __forceinline__ Component component_of(T element) {
  Count bits = 0;
  memcpy(&bits, &element, sizeof(element));
  return {static_cast<double>(element), bits};
}

__device__ __attribute__((noinline)) Component load_any(int type, void* data, Count index) {
  Component component{};
  with_type(type, data, [&](const auto* elements) { component = component_of(elements[index]); });
  return component;
}

__device__ __attribute__((noinline)) void store_any(int type, void* data, Count index,
                                                    double value) {
  with_type(type, data, [&](auto* elements) { assign(elements[index], value); });
}

// A first search waits for these kernels to compile, so only the commonest types are inlined.
__device__ __forceinline__ Component load(int type, void* data, Count index) {
  return type == type_float32    ? component_of(static_cast<float*>(data)[index])
         : type == type_bfloat16 ? component_of(static_cast<BFloat16*>(data)[index])
         : type == type_float16  ? component_of(static_cast<Half*>(data)[index])
                                 : load_any(type, data, index);
}

__device__ __forceinline__ void store(int type, void* data, Count index, double value) {
  if (type == type_float32) {
    assign(static_cast<float*>(data)[index], value);
  } else if (type == type_bfloat16) {
    assign(static_cast<BFloat16*>(data)[index], value);
  } else if (type == type_float16) {
    assign(static_cast<Half*>(data)[index], value);
  } else {
    store_any(type, data, index, value);
  }
}

// Joins the parts of a block's threads in a fixed order. The block's size is a power of two.
template <class Part>
__device__ __forceinline__ void join_block(const Part& own, Part* of_blocks) {
  __shared__ Part parts[hiptune_measure::kBlock];
  parts[threadIdx.x] = own;
  ROLLED for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) parts[threadIdx.x].join(parts[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) of_blocks[blockIdx.x] = parts[0];
}
