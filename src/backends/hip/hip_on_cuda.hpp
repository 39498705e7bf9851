// The HIP runtime calls that hiptune makes, implemented with the CUDA driver API.
#pragma once

#include <cuda.h>

#include <cstdio>

using hipError_t = CUresult;
using hipStream_t = CUstream;
using hipEvent_t = CUevent;
using hipModule_t = CUmodule;
using hipFunction_t = CUfunction;
using hipTextureObject_t = CUtexObject;
using hipStreamCaptureStatus = CUstreamCaptureStatus;
using hipStreamCaptureMode = CUstreamCaptureMode;
using hipIpcMemHandle_t = CUipcMemHandle;
using hipGraph_t = CUgraph;
using hipGraphExec_t = CUgraphExec;

inline constexpr auto hipSuccess = CUDA_SUCCESS;
inline constexpr auto hipErrorOutOfMemory = CUDA_ERROR_OUT_OF_MEMORY;
inline constexpr auto hipStreamNonBlocking = CU_STREAM_NON_BLOCKING;
inline constexpr auto hipStreamCaptureModeGlobal = CU_STREAM_CAPTURE_MODE_GLOBAL;
inline constexpr auto hipStreamCaptureModeRelaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
inline constexpr auto hipStreamCaptureStatusNone = CU_STREAM_CAPTURE_STATUS_NONE;
inline constexpr auto hipEventDefault = CU_EVENT_DEFAULT;
inline constexpr unsigned hipIpcMemLazyEnablePeerAccess = CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
inline constexpr unsigned hipHostMallocMapped = CU_MEMHOSTALLOC_DEVICEMAP;
inline constexpr unsigned hipHostMallocCoherent = 0;
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice };

inline constexpr auto hipInit = cuInit;
inline constexpr auto hipDriverGetVersion = cuDriverGetVersion;
inline constexpr auto hipGetDeviceCount = cuDeviceGetCount;
inline constexpr auto hipDeviceGetPCIBusId = cuDeviceGetPCIBusId;
inline constexpr auto hipHostMalloc = cuMemHostAlloc;
inline constexpr auto hipHostFree = cuMemFreeHost;
inline constexpr auto hipStreamCreateWithFlags = cuStreamCreate;
inline constexpr auto hipStreamDestroy = cuStreamDestroy;
inline constexpr auto hipStreamSynchronize = cuStreamSynchronize;
inline constexpr auto hipStreamBeginCapture = cuStreamBeginCapture;
inline constexpr auto hipThreadExchangeStreamCaptureMode = cuThreadExchangeStreamCaptureMode;
inline constexpr auto hipStreamIsCapturing = cuStreamIsCapturing;
inline constexpr auto hipStreamEndCapture = cuStreamEndCapture;
inline constexpr auto hipEventCreateWithFlags = cuEventCreate;
inline constexpr auto hipEventDestroy = cuEventDestroy;
inline constexpr auto hipEventRecord = cuEventRecord;
inline constexpr auto hipEventElapsedTime = cuEventElapsedTime;
inline constexpr auto hipModuleLoadData = cuModuleLoadData;
inline constexpr auto hipModuleUnload = cuModuleUnload;
inline constexpr auto hipModuleGetFunction = cuModuleGetFunction;
inline constexpr auto hipModuleLaunchKernel = cuLaunchKernel;
inline constexpr auto hipDestroyTextureObject = cuTexObjectDestroy;
inline constexpr auto hipGraphGetNodes = cuGraphGetNodes;
inline constexpr auto hipGraphInstantiateWithFlags = cuGraphInstantiateWithFlags;
inline constexpr auto hipGraphLaunch = cuGraphLaunch;
inline constexpr auto hipGraphDestroy = cuGraphDestroy;
inline constexpr auto hipGraphExecDestroy = cuGraphExecDestroy;

inline const char* hipGetErrorString(hipError_t error) {
  const char* text = nullptr;
  if (cuGetErrorString(error, &text) != CUDA_SUCCESS) return "unknown error";
  return text;
}

inline hipError_t hipSetDevice(int index) {
  CUcontext context = nullptr;
  const CUresult result = cuDevicePrimaryCtxRetain(&context, index);
  if (result != CUDA_SUCCESS) return result;
  return cuCtxSetCurrent(context);
}

inline hipError_t hipMalloc(void** memory, size_t bytes) {
  return cuMemAlloc(reinterpret_cast<CUdeviceptr*>(memory), bytes);
}

inline hipError_t hipFree(void* memory) { return cuMemFree(reinterpret_cast<CUdeviceptr>(memory)); }

inline hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* memory) {
  return cuIpcGetMemHandle(handle, reinterpret_cast<CUdeviceptr>(memory));
}

inline hipError_t hipIpcOpenMemHandle(void** memory, hipIpcMemHandle_t handle, unsigned flags) {
  return cuIpcOpenMemHandle(reinterpret_cast<CUdeviceptr*>(memory), handle, flags);
}

inline hipError_t hipIpcCloseMemHandle(void* memory) {
  return cuIpcCloseMemHandle(reinterpret_cast<CUdeviceptr>(memory));
}

inline hipError_t hipHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return cuMemHostGetDevicePointer(reinterpret_cast<CUdeviceptr*>(device), host, flags);
}

inline hipError_t hipModuleGetGlobal(void** start, size_t* bytes, hipModule_t module,
                                     const char* name) {
  return cuModuleGetGlobal(reinterpret_cast<CUdeviceptr*>(start), bytes, module, name);
}

inline hipError_t hipMemGetInfo(size_t* free, size_t* total) { return cuMemGetInfo(free, total); }

inline hipError_t hipMemsetAsync(void* to, int byte, size_t bytes, hipStream_t stream) {
  return cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(to), byte, bytes, stream);
}

inline hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/,
                                 hipStream_t stream) {
  return cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from),
                       bytes, stream);
}

struct hipDeviceProp_t {
  char name[256];
  char gcnArchName[32];
  size_t totalGlobalMem;
  int sharedMemPerBlock, warpSize, multiProcessorCount, maxThreadsPerBlock, l2CacheSize, clockRate;
};

inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* out, int index) {
  CUresult result = cuDeviceGetName(out->name, sizeof(out->name), index);
  if (result == CUDA_SUCCESS) result = cuDeviceTotalMem(&out->totalGlobalMem, index);
  const auto get = [&](CUdevice_attribute attribute) {
    int value = 0;
    if (result == CUDA_SUCCESS) result = cuDeviceGetAttribute(&value, attribute, index);
    return value;
  };
  out->sharedMemPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  out->warpSize = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  out->multiProcessorCount = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  out->maxThreadsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  out->l2CacheSize = get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  out->clockRate = get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  std::snprintf(out->gcnArchName, sizeof(out->gcnArchName), "sm_%d%d",
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  return result;
}
