// The interface behind which each backend compiles.
#pragma once

#include <memory>

#include "model/program.hpp"

namespace hiptune {

class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Names all that shapes the code besides the request: the compiler, its version, its options.
  virtual std::string identity() const = 0;
  virtual CompileResult compile(const CompileRequest& request) = 0;
};

/// Each compile worker links one backend's definition. Throws Error where there is no such
/// compiler.
std::unique_ptr<Compiler> make_compiler(CompilerKind kind);

}  // namespace hiptune
