// How the measuring kernels go through a buffer of any type. A complex buffer reaches them as twice
// as many components.
#pragma once

#include "../../../kernels/common/numbers.hpp"
#include "../../include/hiptune/element_table.hpp"
#include "float8.hpp"
#include "records.hpp"

using hiptune_measure::Count;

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

// The kernels that do not run for every row use these, which spares a copy of their code per type.
struct Component {
  double value;
  Count bits;
};

__device__ __attribute__((noinline)) Component load(int type, void* data, Count index) {
  Component component{};
  with_type(type, data, [&](const auto* elements) {
    const auto element = elements[index];
    component.value = static_cast<double>(element);
    memcpy(&component.bits, &element, sizeof(element));
  });
  return component;
}

__device__ __attribute__((noinline)) void store(int type, void* data, Count index, double value) {
  with_type(type, data, [&](auto* elements) { assign(elements[index], value); });
}
