// What a program that hipcc has built needs of the runtime. Its twin is compiled at the first use,
// from the source that $STAND_IN_SOURCE names.
#include <hip/hip_runtime_api.h>

#include "backends/cpu/cpu_compiler.hpp"
#include "record/launch_log.hpp"
#include "source/source.hpp"
#include "twin.hpp"

namespace {

struct Registered {
  std::map<const void*, std::string> kernels;
  std::map<const void*, std::string> variables;
  std::tuple<dim3, dim3, size_t, hipStream_t> configuration;
};

Registered& registered() {
  static Registered all;
  return all;
}

hipModule_t twin_module() {
  using namespace hiptune;
  static hipModule_t module = [] {
    const Source source = load_source(std::getenv("STAND_IN_SOURCE"), Storage::disk);
    CompileRequest twin{{source.stand_ins + source.runtime.text}, {}, stand_in::kWaveSize};
    for (const auto& [stub, symbol] : registered().kernels)
      twin.code.kernels.push_back(record::KernelName(symbol).instance);
    for (const auto& [shadow, name] : registered().variables) twin.code.variables.push_back(name);
    return stand_in::load_twin(CpuCompiler().compile(twin).program.value());
  }();
  return module;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the runtime's names
extern "C" {

void** __hipRegisterFatBinary(const void* /*wrapper*/) {
  static void* modules = nullptr;
  return &modules;
}
void __hipUnregisterFatBinary(void** /*modules*/) {}
void __hipRegisterFunction(void** /*modules*/, const void* stub, char* /*function*/,
                           const char* symbol) {
  registered().kernels[stub] = symbol;
}
void __hipRegisterVar(void** /*modules*/, void* shadow, char* /*name*/, char* symbol) {
  registered().variables[shadow] = symbol;
}

}  // extern "C"

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                      hipStream_t stream) {
  registered().configuration = {grid, block, shared_bytes, stream};
  return hipSuccess;
}
hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                     hipStream_t* stream) {
  std::tie(*grid, *block, *shared_bytes, *stream) = registered().configuration;
  return hipSuccess;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                           size_t shared_bytes, hipStream_t stream) {
  hipFunction_t function = nullptr;
  const std::string name = hiptune::record::KernelName(registered().kernels.at(stub)).instance;
  if (const hipError_t result = hipModuleGetFunction(&function, twin_module(), name.c_str());
      result != hipSuccess)
    return result;
  return hipModuleLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                               shared_bytes, stream, arguments, nullptr);
}

hipError_t hipGetSymbolAddress(void** start, const void* shadow) {
  size_t bytes = 0;
  return hipModuleGetGlobal(start, &bytes, twin_module(),
                            registered().variables.at(shadow).c_str());
}

hipError_t hipMemcpyToSymbol(const void* shadow, const void* from, size_t bytes, size_t offset,
                             hipMemcpyKind kind) {
  void* start = nullptr;
  const hipError_t result = hipGetSymbolAddress(&start, shadow);
  return result != hipSuccess ? result
                              : hipMemcpy(static_cast<char*>(start) + offset, from, bytes, kind);
}
