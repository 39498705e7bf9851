// What clang sees before a source that `hiptune init` reads. Nothing is compiled from it. It takes
// the vendor's headers where they are installed, and otherwise declares what signatures and
// launches need.
#pragma clang system_header

// Every function may then call every other, whichever of nvcc's and hipcc's rules the source is
// for.
#pragma clang force_cuda_host_device begin

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <new>
#include <type_traits>

#if defined(__HIP__) && __has_include(<hip/hip_runtime.h>)
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#include <hip/hip_runtime.h>
// hiptune gives every kernel the half type.
#include <hip/hip_fp16.h>

#elif !defined(__HIP__) && __has_include(<cuda_runtime.h>)
#include <cuda_runtime_api.h>
// Libraries choose their features by these, which nvcc itself defines.
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);

#else
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#define HIPTUNE_VECTORS(name, T)                               \
  struct name##1 {                                             \
    T x;                                                       \
  };                                                           \
  struct alignas(2 * sizeof(T)) name##2 {                      \
    T x, y;                                                    \
  };                                                           \
  struct name##3 {                                             \
    T x, y, z;                                                 \
  };                                                           \
  struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { \
    T x, y, z, w;                                              \
  };
HIPTUNE_VECTORS(char, signed char)
HIPTUNE_VECTORS(uchar, unsigned char)
HIPTUNE_VECTORS(short, short)
HIPTUNE_VECTORS(ushort, unsigned short)
HIPTUNE_VECTORS(int, int)
HIPTUNE_VECTORS(uint, unsigned)
HIPTUNE_VECTORS(long, long)
HIPTUNE_VECTORS(ulong, unsigned long)
HIPTUNE_VECTORS(longlong, long long)
HIPTUNE_VECTORS(ulonglong, unsigned long long)
HIPTUNE_VECTORS(float, float)
HIPTUNE_VECTORS(double, double)
#undef HIPTUNE_VECTORS

#define HIPTUNE_NUMBER(name, bytes) \
  struct alignas(bytes) name {      \
    name() = default;               \
    name(float);                    \
    operator float() const;         \
    char bits[bytes];               \
  };
HIPTUNE_NUMBER(__half, 2)
HIPTUNE_NUMBER(__half2, 4)
HIPTUNE_NUMBER(__nv_bfloat16, 2)
HIPTUNE_NUMBER(__nv_bfloat162, 4)
HIPTUNE_NUMBER(__hip_bfloat16, 2)
HIPTUNE_NUMBER(__hip_bfloat162, 4)
HIPTUNE_NUMBER(hip_bfloat16, 2)
HIPTUNE_NUMBER(__nv_fp8_e4m3, 1)
HIPTUNE_NUMBER(__nv_fp8_e5m2, 1)
HIPTUNE_NUMBER(__hip_fp8_e4m3, 1)
HIPTUNE_NUMBER(__hip_fp8_e5m2, 1)
HIPTUNE_NUMBER(__hip_fp8_e4m3_fnuz, 1)
HIPTUNE_NUMBER(__hip_fp8_e5m2_fnuz, 1)
#undef HIPTUNE_NUMBER
using half = __half;
using half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using cuComplex = float2;
using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using hipComplex = float2;
using hipFloatComplex = float2;
using hipDoubleComplex = double2;
using cudaTextureObject_t = unsigned long long;
using hipTextureObject_t = unsigned long long;
using cudaStream_t = struct hiptune_stream*;
using hipStream_t = cudaStream_t;
constexpr hipStream_t hipStreamDefault = nullptr;

struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;
extern const int warpSize;
void __syncthreads();
template <class T>
T tex1Dfetch(cudaTextureObject_t, int);
template <class T>
T tex2D(cudaTextureObject_t, float, float);

// clang turns <<<...>>> into a call of one of these.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" int hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
#endif

// libclang shows the text of an annotation, but not the arguments of other attributes.
#define HIPTUNE_ANNOTATE(label, ...) __attribute__((annotate(label #__VA_ARGS__)))
#undef __launch_bounds__
#define __launch_bounds__(...) HIPTUNE_ANNOTATE("launch_bounds ", __VA_ARGS__)
#undef __cluster_dims__
#define __cluster_dims__(...) HIPTUNE_ANNOTATE("cluster ", __VA_ARGS__)
#undef __grid_constant__
#define __grid_constant__
#undef __managed__
#define __managed__ __device__
#undef __noinline__
#define __noinline__

// HIP's older names get the spelling that the draft looks for.
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
