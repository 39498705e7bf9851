// In place of <cuda_runtime.h> in a whole file. The device's side is ours. The host's side is the
// toolkit's where that is installed, since its libraries' headers build on it.
#pragma once

#include "host_api.hpp"

// The toolkit's headers check these guards, and then leave the vector types to us.
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__

// CUDA 13 added these.
#define HIPTUNE_WIDE_VECTOR(name, Element, bytes) \
  struct alignas(bytes) name {                    \
    Element x, y, z, w;                           \
  };                                              \
  constexpr name make_##name(Element x, Element y, Element z, Element w) { return {x, y, z, w}; }
#define HIPTUNE_WIDE_VECTORS(name, Element)     \
  HIPTUNE_WIDE_VECTOR(name##4_16a, Element, 16) \
  HIPTUNE_WIDE_VECTOR(name##4_32a, Element, 32)
HIPTUNE_WIDE_VECTORS(long, long)
HIPTUNE_WIDE_VECTORS(ulong, unsigned long)
HIPTUNE_WIDE_VECTORS(longlong, long long)
HIPTUNE_WIDE_VECTORS(ulonglong, unsigned long long)
HIPTUNE_WIDE_VECTORS(double, double)
#undef HIPTUNE_WIDE_VECTORS
#undef HIPTUNE_WIDE_VECTOR

// The toolkit's definition of a cluster's size would be ignored in silence. This one is read by
// as_standard_cpp(), which makes the kernel refuse to link.
#define __cluster_dims__(...) __cluster_dims__

#if __has_include_next(<cuda_runtime.h>)

#pragma push_macro("__shared__")
#pragma push_macro("__noinline__")
#include_next <cuda_runtime.h>
#undef __shared__
#undef __noinline__
#pragma pop_macro("__shared__")
#pragma pop_macro("__noinline__")

// The toolkit shows the overloads that take a kernel or a variable only to nvcc.
HIPTUNE_HOST_FUNCTION(cuda, FuncGetAttributes)
HIPTUNE_HOST_FUNCTION(cuda, FuncSetAttribute)
HIPTUNE_HOST_FUNCTION(cuda, FuncSetCacheConfig)
HIPTUNE_HOST_FUNCTION(cuda, GetSymbolAddress)
HIPTUNE_HOST_FUNCTION(cuda, GetSymbolSize)
HIPTUNE_HOST_FUNCTION(cuda, MemcpyFromSymbol)
HIPTUNE_HOST_FUNCTION(cuda, MemcpyFromSymbolAsync)
HIPTUNE_HOST_FUNCTION(cuda, MemcpyToSymbol)
HIPTUNE_HOST_FUNCTION(cuda, MemcpyToSymbolAsync)

#else

#define CUDART_VERSION 12000
#define CUDARTAPI
HIPTUNE_HOST_API(cuda, cudaDeviceProp)
using cudaError = cudaError_t;

#endif

// Kernels run one after another here, so the one before has always ended.
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}

// Without this, sources define host versions of device functions such as min and rsqrtf.
#ifndef __HIPCC__
#define __CUDACC__ 1
#endif
