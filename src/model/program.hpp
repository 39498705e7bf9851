// What a compiler is given, and what it makes of it.
#pragma once

#include <map>

#include "hiptune/results.hpp"
#include "model/built_in_names.hpp"
#include "model/workload.hpp"
#include "support/file_hashes.hpp"

namespace hiptune {

struct CompileRequest {
  Code code;
  std::string architecture;
  int wave_size = 32;
  /// Makes code for the cpu backend report every access to memory.
  bool sanitize = false;
  CompilerKind compiler = CompilerKind::runtime;

  /// Returns the line that a compiler puts before all else.
  std::string wave_size_macro() const {
    return fmt::format("#define HIPTUNE_WAVE_SIZE {}\n", wave_size);
  }
};

struct CompiledKernel {
  std::string name;
  std::string symbol;
  Resources resources;
  /// Its __launch_bounds__ allow a block of at most this many threads.
  std::optional<std::int64_t> max_threads;
};

struct Program {
  std::string code;
  std::vector<CompiledKernel> kernels;
  /// With this there is no code: the kernels are routines of the vendor's BLAS, for this type.
  std::optional<ElementType> blas;
  /// Holds the symbol of each variable that was asked for.
  std::map<std::string, std::string> variables;
  /// Only an ExternalCompiler's program has this, for its one kernel.
  std::optional<KernelInterface> interface = {};

  const CompiledKernel& kernel(const std::string& name) const {
    for (const CompiledKernel& kernel : kernels) {
      if (kernel.name == name) return kernel;
    }
    throw Error(fmt::format("the kernel {} was not compiled", name));
  }
};

struct CompileResult {
  /// Empty where the source does not compile.
  std::optional<Program> program;
  std::string log;
  double milliseconds = 0;
  bool cached = false;
  /// The files that the compiler read besides the request. Without a list, the code is not cached.
  std::optional<FileHashes> included_files;
  /// The compiler's identity. Empty where the machine lacks that compiler.
  std::string compiler;
};

}  // namespace hiptune
