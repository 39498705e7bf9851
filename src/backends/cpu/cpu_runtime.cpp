#include "backends/application_runtime.hpp"

#include "backends/cpu/cpu_device.hpp"

namespace hiptune {
namespace {

class CpuApplicationRuntime : public ApplicationRuntime {
 public:
  std::vector<Target> devices() override { return {cpu_target()}; }
  std::intptr_t current_context() override { return 0; }
  int current_device() override { return 0; }
  int switch_to(int /*device*/) override { return 0; }
  std::unique_ptr<Device> attach(void* /*stream*/) override { return open_cpu_device(); }
  bool is_capturing(void* /*stream*/) override { return false; }
  void drain(std::intptr_t /*context*/) noexcept override {}
};

}  // namespace
}  // namespace hiptune

hiptune::ApplicationRuntime* hiptune_application_runtime() {
  static hiptune::CpuApplicationRuntime runtime;
  return &runtime;
}
