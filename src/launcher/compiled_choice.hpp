// One configuration, compiled and made concrete for one set of sizes.
#pragma once

#include <mutex>

#include "engine/compiler_choice.hpp"
#include "engine/session_state.hpp"
#include "model/program.hpp"
#include "problem/instance.hpp"

namespace hiptune {

struct CompiledChoice {
  /// All sizes that have the same code share it.
  std::shared_ptr<const Program> program;
  Workload workload;
  /// See Evidence.
  std::vector<std::string> included_files;
  /// Holds the size of each buffer that is copied to a variable.
  std::map<std::string, std::size_t> buffer_bytes;
};

/// Returns an instance whose space holds only these parameters. Throws InputError where they are
/// not the problem's, or break a constraint.
Instance instance_with(const ValidatedProblem& problem, Options options, const Target& target,
                       const Assignment& parameters);

/// The results of the compiles so far. Any thread may use it.
class Programs {
 public:
  /// `compile` runs only for a key that is new, or whose headers have changed.
  std::shared_ptr<const CompileResult> find(const std::string& key,
                                            const std::function<CompileResult()>& compile);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const CompileResult>> results_;
};

/// Compiles in a worker, which starts only if the cache lacks the code, and ends with this object.
class ChoiceCompiler {
 public:
  explicit ChoiceCompiler(SessionOptions options,
                          std::shared_ptr<Programs> programs = std::make_shared<Programs>())
      : options_(std::move(options)), programs_(std::move(programs)) {}

  /// The parameters must meet the constraints, and need not be in the instance's space. Throws
  /// Error where they do not compile, or exceed the device's limits.
  CompiledChoice compile(const Instance& instance, const Assignment& parameters, CompilerKind kind);

 private:
  CompileResult in_worker(const CompileRequest& request, Backend backend);
  CompileResult compile_any(const std::vector<CodeStyle>& styles, const RequestMaker& request_in,
                            const Target& target);

  SessionOptions options_;
  std::shared_ptr<Programs> programs_;
  std::optional<SessionState> session_;
};

}  // namespace hiptune
