// In place of <hip/hip_runtime.h> in a whole file. The device's side is ours. The host's side is
// ROCm's where that is installed, since its libraries' headers build on it.
#pragma once

#include "host_api.hpp"
#include "vector_operators.hpp"

// A file is taken for CUDA until it includes this.
#undef __CUDACC__
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#if __has_include_next(<hip/hip_runtime_api.h>)

#pragma push_macro("__shared__")
#pragma push_macro("__noinline__")
#define dim3 hiptune_hip_dim3
#include_next <hip/hip_runtime_api.h>
#include_next <hip/library_types.h>
#undef dim3
#undef __shared__
#undef __noinline__
#pragma pop_macro("__shared__")
#pragma pop_macro("__noinline__")

#else

HIPTUNE_HOST_API(hip, hipDeviceProp_t)

#endif

// ROCm's header includes these, and sources rely on that.
#include <algorithm>
#include <thread>

#define __HIPCC__ 1

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(variable) variable
#endif
#undef HIP_DYNAMIC_SHARED
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
  (kernel(__VA_ARGS__), hiptune_cpu_lacks_device_launches())

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
