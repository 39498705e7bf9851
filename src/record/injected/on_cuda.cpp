// CUDA's driver loads this library where CUDA_INJECTION64_PATH names it. CUPTI then reports each
// launch, and its time on the device.
#include <cuda.h>
#include <cupti.h>

#include <atomic>
#include <thread>

#include "record/injected/recorder.hpp"

namespace hiptune::record {
namespace {

thread_local std::optional<PendingLaunch> pending;
std::mutex flushing;
std::atomic<bool> has_ended = false;

/// The runtime passes a CUkernel where the driver's interface says CUfunction.
void describe_launch(CUfunction function, void** arguments, PendingLaunch& launch) {
  auto* const kernel = reinterpret_cast<CUkernel>(function);
  CUlibrary library = nullptr;
  CUmodule module = nullptr;
  const bool is_kernel = cuKernelGetLibrary(&library, kernel) == CUDA_SUCCESS;
  if (!is_kernel && cuFuncGetModule(&module, function) != CUDA_SUCCESS)
    launch.saved.obstacle = "the driver does not know its module";
  for (std::size_t index = 0, offset = 0, size = 0;
       (is_kernel ? cuKernelGetParamInfo(kernel, index, &offset, &size)
                  : cuFuncGetParamInfo(function, index, &offset, &size)) == CUDA_SUCCESS;
       ++index) {
    if (arguments == nullptr) {
      launch.saved.obstacle = "its arguments were passed as one buffer";
      return;
    }
    const auto* const bytes = static_cast<const std::uint8_t*>(arguments[index]);
    launch.saved.parameters.push_back({{bytes, bytes + size}});
  }
  for (const auto& [symbol, name] : Recorder::instance()->settings().variables) {
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    if ((is_kernel ? cuLibraryGetGlobal(&start, &bytes, library, symbol.c_str())
                   : cuModuleGetGlobal(&start, &bytes, module, symbol.c_str())) != CUDA_SUCCESS)
      continue;
    launch.ranges.push_back({start, bytes});
    launch.saved.regions.push_back({.variable = name, .bytes = bytes});
  }
}

/// Takes the parameters of cuLaunchKernel, or a CUlaunchConfig.
template <class Config>
bool before_launch(const char* symbol, const Config& config, CUfunction function,
                   void** arguments) {
  Recorder& recorder = *Recorder::instance();
  pending = recorder.consider({symbol != nullptr ? symbol : "",
                               {config.gridDimX, config.gridDimY, config.gridDimZ},
                               {config.blockDimX, config.blockDimY, config.blockDimZ},
                               config.sharedMemBytes});
  if (!pending) return false;
  describe_launch(function, arguments, *pending);
  recorder.save_before(*pending);
  return true;
}

void before_call(CUpti_CallbackId call, const CUpti_CallbackData& data) {
  if (call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto& own = *static_cast<const cuLaunchKernelEx_params*>(data.functionParams);
    if (!before_launch(data.symbolName, *own.config, own.f, own.kernelParams)) return;
    for (const CUlaunchAttribute& attribute : std::span(own.config->attrs, own.config->numAttrs)) {
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        pending->saved.cooperative = attribute.value.cooperative != 0;
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        pending->saved.obstacle = "its launch sets a cluster's size";
    }
  } else if (call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
             call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz) {
    const auto& own = *static_cast<const cuLaunchKernel_params*>(data.functionParams);
    before_launch(data.symbolName, own, own.f, own.kernelParams);
  } else {
    const auto& own = *static_cast<const cuLaunchCooperativeKernel_params*>(data.functionParams);
    if (before_launch(data.symbolName, own, own.f, own.kernelParams))
      pending->saved.cooperative = true;
  }
}

void CUPTIAPI on_call(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId call,
                      const void* details) {
  Recorder* const recorder = Recorder::instance();
  if (recorder == nullptr) return;
  const auto& data = *static_cast<const CUpti_CallbackData*>(details);
  const bool is_entry = data.callbackSite == CUPTI_API_ENTER;
  const bool has_worked =
      is_entry || *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
  const std::string_view name = data.functionName;
  if (name.starts_with("cuStreamBeginCapture")) {
    recorder->count_captures(is_entry ? 1 : has_worked ? 0 : -1);
  } else if (name.starts_with("cuStreamEndCapture")) {
    recorder->count_captures(is_entry ? 0 : -1);
  } else if (is_entry) {
    before_call(call, data);
  } else if (pending) {
    if (!has_worked) pending->saved.obstacle = "the launch failed";
    recorder->save_after(*std::exchange(pending, std::nullopt));
  }
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used) {
  CUpti_Activity* record = nullptr;
  while (Recorder::instance() != nullptr &&
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    // Later versions of the record only add members at its end.
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kernel.name == nullptr ||
        kernel.end <= kernel.start)
      continue;
    Recorder::instance()->add_total({{kernel.name,
                                      {kernel.gridX, kernel.gridY, kernel.gridZ},
                                      {kernel.blockX, kernel.blockY, kernel.blockZ},
                                      kernel.dynamicSharedMemory},
                                     1,
                                     1e-6 * static_cast<double>(kernel.end - kernel.start),
                                     kernel.graphId != 0});
  }
  std::free(buffer);
}

void flush_totals(bool is_last) {
  if (Recorder::instance() == nullptr) return;
  const std::scoped_lock lock(flushing);
  if (has_ended.exchange(is_last || has_ended)) return;
  // After a kernel's fault this fails, and what has come before still counts.
  std::ignore = cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  Recorder::instance()->write_totals();
}

CUptiResult subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult result = cuptiSubscribe(&subscriber, on_call, nullptr);
  for (const CUpti_CallbackId call :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
        CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
        CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz,
        CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
        CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz}) {
    if (result == CUPTI_SUCCESS)
      result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
  }
  if (result == CUPTI_SUCCESS) result = cuptiActivityRegisterCallbacks(lend_buffer, read_buffer);
  return result == CUPTI_SUCCESS ? cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
                                 : result;
}

}  // namespace

std::optional<MemoryRange> allocation_at(std::uint64_t address) {
  MemoryRange range;
  if (cuPointerGetAttribute(&range.start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address) !=
          CUDA_SUCCESS ||
      cuPointerGetAttribute(&range.bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address) !=
          CUDA_SUCCESS ||
      range.bytes == 0)
    return std::nullopt;
  return range;
}

bool download(void* to, MemoryRange from) {
  return cuMemcpy(reinterpret_cast<CUdeviceptr>(to), from.start, from.bytes) == CUDA_SUCCESS;
}

bool synchronize_device() { return cuCtxSynchronize() == CUDA_SUCCESS; }

}  // namespace hiptune::record

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace hiptune::record;
  if (Recorder::instance() == nullptr || subscribe() != CUPTI_SUCCESS) return 0;
  std::atexit([] { flush_totals(true); });
  // A program may crash or never end.
  std::thread([] {
    while (!has_ended) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      flush_totals(false);
    }
  }).detach();
  return 1;
}
