#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "problem/target.hpp"
#include "problem/workload.hpp"
#include "results/trial.hpp"

namespace hiptune {

struct CompileRequest {
  Code code;
  std::string architecture;
  int wave_size = 32;
  /// For the cpu backend: whether the code reports its every access to memory.
  bool sanitize = false;

  /// The line that a compiler puts before all else.
  std::string wave_size_macro() const {
    return fmt::format("#define HIPTUNE_WAVE_SIZE {}\n", wave_size);
  }
};

struct CompiledKernel {
  std::string name;
  std::string symbol;
  Resources resources;
};

struct Program {
  std::string code;
  std::vector<CompiledKernel> kernels;
  /// With this there is no code: the kernels are routines of the vendor's BLAS, for this type.
  std::optional<Type> blas;
  /// The symbol of each variable that was asked for.
  std::map<std::string, std::string> variables;

  const CompiledKernel& kernel(const std::string& name) const {
    for (const CompiledKernel& kernel : kernels) {
      if (kernel.name == name) return kernel;
    }
    throw Error("the kernel {} was not compiled", name);
  }
};

struct CompileResult {
  /// Empty where the source does not compile.
  std::optional<Program> program;
  std::string log;
  double milliseconds = 0;
  bool cached = false;
};

class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Names all that shapes the code besides the request: the compiler, its version, its options.
  virtual std::string identity() const = 0;
  virtual CompileResult compile(const CompileRequest& request) = 0;
};

/// Each compile worker links one backend's definition.
std::unique_ptr<Compiler> make_compiler();

}  // namespace hiptune
