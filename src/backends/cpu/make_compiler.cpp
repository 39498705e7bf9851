#include "backends/cpu/cpu_compiler.hpp"

namespace hiptune {

std::unique_ptr<Compiler> make_compiler(CompilerKind /*kind*/) {
  return std::make_unique<CpuCompiler>();
}

}  // namespace hiptune
