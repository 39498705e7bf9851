// The common part of the runtime's host API, for a machine that lacks the vendor's headers. Host
// code is compiled but never linked, so the functions take any arguments and have no definitions.
#pragma once

// clang-format off
#define HIPTUNE_HOST_FUNCTION(api, name) \
  template <class... Arguments> api##Error_t api##name(Arguments...);

// `api` is cuda or hip. `Properties` is the type that the two name differently.
#define HIPTUNE_HOST_API(api, Properties)                                                          \
  enum api##Error_t {                                                                              \
    api##Success, api##ErrorInvalidValue, api##ErrorMemoryAllocation, api##ErrorNotReady,          \
    api##ErrorInvalidDevice, api##ErrorNoDevice, api##ErrorNotSupported, api##ErrorUnknown         \
  };                                                                                               \
  enum api##MemcpyKind {                                                                           \
    api##MemcpyHostToHost, api##MemcpyHostToDevice, api##MemcpyDeviceToHost,                       \
    api##MemcpyDeviceToDevice, api##MemcpyDefault                                                  \
  };                                                                                               \
  enum api##FuncAttribute {                                                                        \
    api##FuncAttributeMaxDynamicSharedMemorySize, api##FuncAttributePreferredSharedMemoryCarveout  \
  };                                                                                               \
  enum api##FuncCache {                                                                            \
    api##FuncCachePreferNone, api##FuncCachePreferShared, api##FuncCachePreferL1,                  \
    api##FuncCachePreferEqual                                                                      \
  };                                                                                               \
  constexpr unsigned api##StreamDefault = 0, api##StreamNonBlocking = 1, api##EventDefault = 0,    \
                     api##EventBlockingSync = 1, api##EventDisableTiming = 2,                      \
                     api##MemAttachGlobal = 1, api##HostAllocDefault = 0;                          \
  using api##Stream_t = struct api##StreamObject*;                                                 \
  using api##Event_t = struct api##EventObject*;                                                   \
  using api##TextureObject_t = unsigned long long;                                                 \
  using api##SurfaceObject_t = unsigned long long;                                                 \
  struct Properties {                                                                              \
    char name[256], gcnArchName[256];                                                              \
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin,               \
        sharedMemPerMultiprocessor;                                                                \
    int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor,          \
        maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3],         \
        clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, cooperativeLaunch, managedMemory; \
  };                                                                                               \
  const char* api##GetErrorString(api##Error_t error);                                             \
  const char* api##GetErrorName(api##Error_t error);                                               \
  HIPTUNE_HOST_FUNCTION(api, GetLastError) HIPTUNE_HOST_FUNCTION(api, PeekAtLastError)             \
  HIPTUNE_HOST_FUNCTION(api, GetDevice) HIPTUNE_HOST_FUNCTION(api, SetDevice)                      \
  HIPTUNE_HOST_FUNCTION(api, GetDeviceCount) HIPTUNE_HOST_FUNCTION(api, GetDeviceProperties)       \
  HIPTUNE_HOST_FUNCTION(api, DeviceSynchronize) HIPTUNE_HOST_FUNCTION(api, DeviceReset)            \
  HIPTUNE_HOST_FUNCTION(api, Malloc) HIPTUNE_HOST_FUNCTION(api, MallocAsync)                       \
  HIPTUNE_HOST_FUNCTION(api, MallocManaged) HIPTUNE_HOST_FUNCTION(api, MallocPitch)                \
  HIPTUNE_HOST_FUNCTION(api, MallocHost) HIPTUNE_HOST_FUNCTION(api, HostMalloc)                    \
  HIPTUNE_HOST_FUNCTION(api, HostAlloc) HIPTUNE_HOST_FUNCTION(api, MemGetInfo)                     \
  HIPTUNE_HOST_FUNCTION(api, Free) HIPTUNE_HOST_FUNCTION(api, FreeAsync)                           \
  HIPTUNE_HOST_FUNCTION(api, FreeHost) HIPTUNE_HOST_FUNCTION(api, HostFree)                        \
  HIPTUNE_HOST_FUNCTION(api, Memcpy) HIPTUNE_HOST_FUNCTION(api, MemcpyAsync)                       \
  HIPTUNE_HOST_FUNCTION(api, Memcpy2D) HIPTUNE_HOST_FUNCTION(api, Memcpy2DAsync)                   \
  HIPTUNE_HOST_FUNCTION(api, MemcpyToSymbol) HIPTUNE_HOST_FUNCTION(api, MemcpyToSymbolAsync)       \
  HIPTUNE_HOST_FUNCTION(api, MemcpyFromSymbol) HIPTUNE_HOST_FUNCTION(api, GetSymbolAddress)        \
  HIPTUNE_HOST_FUNCTION(api, Memset) HIPTUNE_HOST_FUNCTION(api, MemsetAsync)                       \
  HIPTUNE_HOST_FUNCTION(api, MemPrefetchAsync) HIPTUNE_HOST_FUNCTION(api, StreamCreate)            \
  HIPTUNE_HOST_FUNCTION(api, StreamCreateWithFlags) HIPTUNE_HOST_FUNCTION(api, StreamDestroy)      \
  HIPTUNE_HOST_FUNCTION(api, StreamSynchronize) HIPTUNE_HOST_FUNCTION(api, StreamWaitEvent)        \
  HIPTUNE_HOST_FUNCTION(api, EventCreate) HIPTUNE_HOST_FUNCTION(api, EventCreateWithFlags)         \
  HIPTUNE_HOST_FUNCTION(api, EventDestroy) HIPTUNE_HOST_FUNCTION(api, EventRecord)                 \
  HIPTUNE_HOST_FUNCTION(api, EventQuery) HIPTUNE_HOST_FUNCTION(api, EventSynchronize)              \
  HIPTUNE_HOST_FUNCTION(api, EventElapsedTime) HIPTUNE_HOST_FUNCTION(api, FuncSetAttribute)        \
  HIPTUNE_HOST_FUNCTION(api, FuncSetCacheConfig) HIPTUNE_HOST_FUNCTION(api, LaunchKernel)          \
  HIPTUNE_HOST_FUNCTION(api, LaunchCooperativeKernel)                                              \
  HIPTUNE_HOST_FUNCTION(api, OccupancyMaxPotentialBlockSize)                                       \
  HIPTUNE_HOST_FUNCTION(api, OccupancyMaxActiveBlocksPerMultiprocessor)
// clang-format on
