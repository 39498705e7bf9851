// In place of <hip/hip_runtime.h>.
#pragma once

#include "c_library.hpp"

#ifndef hipThreadIdx_x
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
#endif

#if defined(HIPTUNE_CPU)
#define HIP_DYNAMIC_SHARED(type, name) type* const name = hiptune_cpu::DynamicShared{};
#elif !defined(HIP_DYNAMIC_SHARED)
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#endif
