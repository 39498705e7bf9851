// Wraps the real hiprtc, to add the twin to what it builds.
#include <dlfcn.h>
#include <hip/hiprtc.h>

#include "backends/cpu/cpu_compiler.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "twin.hpp"
#include "workers/protocol.hpp"

namespace {

hiptune::CompileRequest request;
std::string twin;

#define REAL(name) reinterpret_cast<decltype(&(name))>(::dlsym(RTLD_NEXT, #name))

/// ROCm 7 made the arrays of headers const.
template <class Result, class A, class B, class C, class D, class Texts>
Texts texts_of(Result (*)(A, B, C, D, Texts, Texts));
using Texts = decltype(texts_of(hiprtcCreateProgram));

/// The doctor keeps no code, and the twins would be most of the time of its tests.
hiptune::CompileResult compile_twin() {
  using namespace hiptune;
  const char* const folder = std::getenv("STAND_IN_TWINS");
  if (folder == nullptr) return CpuCompiler().compile(request);
  const Path file = Path(folder) / content_hash(encode({request, {}}));
  if (!std::filesystem::exists(file))
    replace_file(file, encode({CpuCompiler().compile(request), {}}), Durability::survives_kill);
  return std::get<CompileResult>(decode(read_bytes(file, 64 * kMiB)).body);
}

}  // namespace

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                                 int count, Texts headers, Texts names) {
  // A recent comgr keeps headers in memory, where the lean one could not replace the whole one.
  if (const char* in_memory = std::getenv("AMD_COMGR_USE_VFS");
      in_memory == nullptr || *in_memory != '0')
    return HIPRTC_ERROR_INTERNAL_ERROR;
  // The twin gets no header of hiprtc's, but the doctor asks for a macro of the lean one.
  request = {
      {std::string("#define HIPTUNE_LEAN_HEADER\n") + source}, {}, hiptune::stand_in::kWaveSize};
  return REAL(hiprtcCreateProgram)(program, source, name, count, headers, names);
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* name) {
  if (name[0] == '&') {
    request.code.variables.emplace_back(name + 1);
  } else {
    request.code.kernels.emplace_back(name);
  }
  return REAL(hiprtcAddNameExpression)(program, name);
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
  hiptune::CompileResult compiled = compile_twin();
  for (hiptune::CompiledKernel& kernel : compiled.program.value().kernels) {
    const char* symbol = nullptr;
    if (REAL(hiprtcGetLoweredName)(program, kernel.name.c_str(), &symbol) == HIPRTC_SUCCESS)
      kernel.name = symbol;
  }
  const std::string message = hiptune::encode({compiled, {}});
  twin = fmt::format("{}{:{}}{}", hiptune::stand_in::kTwinMark, message.size(),
                     hiptune::stand_in::kLengthDigits, message);
  const hiprtcResult result = REAL(hiprtcGetCodeSize)(program, size);
  *size += twin.size();
  return result;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  size_t size = 0;
  const hiprtcResult result = REAL(hiprtcGetCodeSize)(program, &size);
  if (result != HIPRTC_SUCCESS) return result;
  twin.copy(code + size, twin.size());
  return REAL(hiprtcGetCode)(program, code);
}
