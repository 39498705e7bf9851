// The two compilers of a compile worker.
#pragma once

#include <functional>

#include "backends/compiler.hpp"

namespace hiptune {

class BackendCompilers {
 public:
  /// Puts a cache, or nothing, around a compiler.
  using Wrap = std::function<std::unique_ptr<Compiler>(std::unique_ptr<Compiler>)>;

  explicit BackendCompilers(Wrap wrap) : wrap_(std::move(wrap)) {}

  /// Starts a compiler when it is first needed. Throws Error where the machine lacks it.
  Compiler& of_kind(CompilerKind kind) {
    if (!all_[kind]) all_[kind] = wrap_(make_compiler(kind));
    return *all_[kind];
  }

  CompileResult compile(const CompileRequest& request) {
    Compiler* compiler = nullptr;
    try {
      compiler = &of_kind(request.compiler);
    } catch (const Error& error) {
      return {.log = fmt::format("error: {}", error.what())};
    }
    CompileResult result = compiler->compile(request);
    const auto [identity, is_new] = identities_.try_emplace(request.compiler);
    if (is_new) identity->second = compiler->identity();
    result.compiler = identity->second;
    return result;
  }

 private:
  Wrap wrap_;
  std::map<CompilerKind, std::unique_ptr<Compiler>> all_;
  std::map<CompilerKind, std::string> identities_;
};

}  // namespace hiptune
