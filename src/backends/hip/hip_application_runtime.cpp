#include "backends/application_runtime.hpp"

#include "backends/hip/hip_device.hpp"

namespace hiptune {
namespace {

class HipApplicationRuntime : public ApplicationRuntime {
 public:
  std::vector<Target> devices() override { return list_devices(); }

  std::unique_ptr<Device> attach(void* stream) override {
    return device_on_stream(static_cast<hipStream_t>(stream));
  }

  bool is_capturing(void* stream) override {
    hipStreamCaptureStatus status{};
    HIP_CHECK(hipStreamIsCapturing(static_cast<hipStream_t>(stream), &status));
    return status != hipStreamCaptureStatusNone;
  }

  void beside_capture(const std::function<void()>& work) override {
    struct Relaxed {
      hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
      Relaxed() { HIP_CHECK(hipThreadExchangeStreamCaptureMode(&mode)); }
      Relaxed(const Relaxed&) = delete;
      Relaxed& operator=(const Relaxed&) = delete;
      ~Relaxed() { static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode)); }
    };
    const Relaxed relaxed;
    work();
  }

  int switch_to(int device) override {
    const std::optional<int> earlier = chosen_device();
    if (earlier != device) HIP_CHECK(hipSetDevice(device));
    return earlier.value_or(device);
  }

#ifdef HIPTUNE_NVIDIA
  /// A new thread has none, and asking for the default would cost a context on the first device.
  std::optional<int> chosen_device() {
    CUcontext context = nullptr;
    HIP_CHECK(cuCtxGetCurrent(&context));
    return context != nullptr ? std::optional(current_device()) : std::nullopt;
  }

  std::intptr_t current_context() override {
    CUcontext context = nullptr;
    HIP_CHECK(cuCtxGetCurrent(&context));
    if (context != nullptr) return reinterpret_cast<std::intptr_t>(context);
    // CUDA's runtime gives a thread the first device until it chooses another.
    HIP_CHECK(hipSetDevice(0));
    return current_context();
  }

  int current_device() override {
    CUdevice device = 0;
    HIP_CHECK(cuCtxGetDevice(&device));
    return device;
  }

  void drain(std::intptr_t context) noexcept override {
    auto* own = std::bit_cast<CUcontext>(context);
    if (cuCtxPushCurrent(own) != hipSuccess) return;
    static_cast<void>(cuCtxSynchronize());
    static_cast<void>(cuCtxPopCurrent(&own));
  }
#else
  std::optional<int> chosen_device() { return current_device(); }
  std::intptr_t current_context() override { return current_device(); }

  int current_device() override {
    int device = 0;
    HIP_CHECK(hipGetDevice(&device));
    return device;
  }

  void drain(std::intptr_t context) noexcept override {
    int before = 0;
    if (hipGetDevice(&before) != hipSuccess ||
        hipSetDevice(static_cast<int>(context)) != hipSuccess)
      return;
    static_cast<void>(hipDeviceSynchronize());
    static_cast<void>(hipSetDevice(before));
  }
#endif
};

}  // namespace
}  // namespace hiptune

hiptune::ApplicationRuntime* hiptune_application_runtime() {
  static hiptune::HipApplicationRuntime runtime;
  return &runtime;
}
