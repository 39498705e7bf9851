// The HIP runtime's declarations, and the few run-time differences between AMD and NVIDIA.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

#include "backends/device.hpp"
#include "model/built_in_names.hpp"
#include "model/workload.hpp"

#ifdef HIPTUNE_NVIDIA
#include "backends/hip/hip_on_cuda.hpp"

namespace hiptune::vendor {

inline constexpr Backend kBackend = Backend::nvidia;
inline constexpr const char* kRuntimeName = "CUDA";
inline constexpr unsigned kEventFlags = hipEventDefault;

inline void forget_last_error() {}

inline bool is_exclusive(int device) {
  int mode = 0;
  return cuDeviceGetAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device) == hipSuccess &&
         mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
}

inline std::string uuid_of(int device) {
  CUuuid uuid{};
  if (cuDeviceGetUuid_v2(&uuid, device) != hipSuccess) return {};
  return fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<std::uint8_t, 16>>(uuid), ""));
}

/// A block gets more than 48 KiB of shared memory only if its function's limit has been raised.
inline hipError_t allow_shared_bytes(hipFunction_t function, int bytes) {
  constexpr auto kLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  const hipError_t result = cuFuncGetAttribute(&allowed, kLimit, function);
  if (result != hipSuccess || bytes <= allowed) return result;
  return cuFuncSetAttribute(function, kLimit, bytes);
}

inline hipError_t encode_tensor_map(CUtensorMap* encoded, const TensorMap& map, void* data,
                                    std::size_t element_bytes) {
  // The Tensor Memory Accelerator (TMA) only moves the elements, so any type of their size will do.
  constexpr std::array kTypes{CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
                              CU_TENSOR_MAP_DATA_TYPE_UINT32, CU_TENSOR_MAP_DATA_TYPE_UINT64};
  const std::size_t type = std::countr_zero(element_bytes);
  if (type >= kTypes.size()) return CUDA_ERROR_INVALID_VALUE;
  const std::vector<cuuint32_t> element_strides(map.shape.size(), 1);
  // The call refuses a null list, even for one dimension.
  std::vector<cuuint64_t> strides = map.stride_bytes;
  strides.push_back(0);
  return cuTensorMapEncodeTiled(
      encoded, kTypes[type], map.shape.size(), data, map.shape.data(), strides.data(),
      map.box.data(), element_strides.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
      static_cast<CUtensorMapSwizzle>(std::bit_width(map.swizzle_bytes / 32)),
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

inline hipError_t launch_together(hipFunction_t kernel, const Call& call, hipStream_t stream,
                                  void** arguments) {
  const auto unsigned_of = [](std::int64_t number) { return static_cast<unsigned>(number); };
  std::vector<CUlaunchAttribute> attributes;
  if (call.cooperative)
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  if (const auto& size = call.cluster) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                          .value = {.clusterDim = {unsigned_of((*size)[0]), unsigned_of((*size)[1]),
                                                   unsigned_of((*size)[2])}}});
    // Without this, a cluster has at most 8 blocks.
    const hipError_t result =
        cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    if (result != hipSuccess) return result;
  }
  const CUlaunchConfig config{unsigned_of(call.grid[0]),
                              unsigned_of(call.grid[1]),
                              unsigned_of(call.grid[2]),
                              unsigned_of(call.block[0]),
                              unsigned_of(call.block[1]),
                              unsigned_of(call.block[2]),
                              unsigned_of(call.shared_bytes),
                              stream,
                              attributes.data(),
                              static_cast<unsigned>(attributes.size())};
  return cuLaunchKernelEx(&config, kernel, arguments, nullptr);
}

inline hipError_t create_texture(hipTextureObject_t* texture, const TextureSpec& spec, void* data,
                                 ElementType type) {
  const std::map<ElementType, CUarray_format> formats{
      {ElementType::int8, CU_AD_FORMAT_SIGNED_INT8},
      {ElementType::uint8, CU_AD_FORMAT_UNSIGNED_INT8},
      {ElementType::int16, CU_AD_FORMAT_SIGNED_INT16},
      {ElementType::uint16, CU_AD_FORMAT_UNSIGNED_INT16},
      {ElementType::int32, CU_AD_FORMAT_SIGNED_INT32},
      {ElementType::uint32, CU_AD_FORMAT_UNSIGNED_INT32},
      {ElementType::float16, CU_AD_FORMAT_HALF},
      {ElementType::float32, CU_AD_FORMAT_FLOAT}};
  const auto address = reinterpret_cast<CUdeviceptr>(data);
  const auto channels = static_cast<unsigned>(spec.channels);
  const std::size_t row_bytes = spec.width * channels * bytes_of(type);
  CUDA_RESOURCE_DESC resource{};
  if (spec.height == 0) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {address, formats.at(type), channels, row_bytes};
  } else {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {address,    formats.at(type), channels,
                            spec.width, spec.height,      spec.pitch};
  }
  CUDA_TEXTURE_DESC reading{};
  std::ranges::fill(reading.addressMode, CU_TR_ADDRESS_MODE_CLAMP);
  if (is_integer(type)) reading.flags = CU_TRSF_READ_AS_INTEGER;
  return cuTexObjectCreate(texture, &resource, &reading, nullptr);
}

}  // namespace hiptune::vendor

#else
#include <hip/hip_runtime_api.h>

namespace hiptune::vendor {

inline constexpr Backend kBackend = Backend::amd;
inline constexpr const char* kRuntimeName = "HIP";
#ifdef hipEventDisableSystemFence
/// Without this flag, recording an event flushes the cache.
inline constexpr unsigned kEventFlags = hipEventDisableSystemFence;
#else
inline constexpr unsigned kEventFlags = hipEventDefault;
#endif

/// From HIP 7 on, an error stays until it is read, and the application would take it for its own.
inline void forget_last_error() { static_cast<void>(hipGetLastError()); }

inline bool is_exclusive(int /*device*/) { return false; }
inline std::string uuid_of(int /*device*/) { return {}; }

inline hipError_t allow_shared_bytes(hipFunction_t /*function*/, int /*bytes*/) {
  return hipSuccess;
}

#if HIP_VERSION >= 50500000
inline hipError_t launch_together(hipFunction_t kernel, const Call& call, hipStream_t stream,
                                  void** arguments) {
  constexpr int kFirstThatCaptures = 70'000'000;
  int version = 0;
  hipStreamCaptureStatus status{};
  if (const hipError_t result = hipRuntimeGetVersion(&version); result != hipSuccess) return result;
  if (const hipError_t result = hipStreamIsCapturing(stream, &status); result != hipSuccess)
    return result;
  // An earlier one would run it at once, and leave it out of the graph.
  if (status != hipStreamCaptureStatusNone && version < kFirstThatCaptures)
    throw DeviceError("a graph can capture a cooperative launch only from ROCm 7 on");
  return hipModuleLaunchCooperativeKernel(kernel, call.grid[0], call.grid[1], call.grid[2],
                                          call.block[0], call.block[1], call.block[2],
                                          call.shared_bytes, stream, arguments);
}
#else
inline hipError_t launch_together(hipFunction_t /*kernel*/, const Call& /*call*/,
                                  hipStream_t /*stream*/, void** /*arguments*/) {
  throw DeviceError("a cooperative launch needs ROCm 5.5 or later");
}
#endif

inline hipError_t create_texture(hipTextureObject_t* texture, const TextureSpec& spec, void* data,
                                 ElementType type) {
  const auto bits = [&](int channel) {
    return channel < spec.channels ? 8 * static_cast<int>(bytes_of(type)) : 0;
  };
  const hipChannelFormatKind whole =
      name_of(type).starts_with('u') ? hipChannelFormatKindUnsigned : hipChannelFormatKindSigned;
  const hipChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3),
                                    is_integer(type) ? whole : hipChannelFormatKindFloat};
  const std::size_t row_bytes = spec.width * spec.channels * bytes_of(type);
  hipResourceDesc resource{};
  if (spec.height == 0) {
    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {data, format, row_bytes};
  } else {
    resource.resType = hipResourceTypePitch2D;
    resource.res.pitch2D = {data, format, spec.width, spec.height, spec.pitch};
  }
  hipTextureDesc reading{};
  std::ranges::fill(reading.addressMode, hipAddressModeClamp);
  return hipCreateTextureObject(texture, &resource, &reading, nullptr);
}

}  // namespace hiptune::vendor

#endif
