#include "launcher/compiled_choice.hpp"

#include <fmt/format.h>

#include "engine/limits.hpp"
#include "engine/run_evidence.hpp"
#include "support/hash.hpp"
#include "workers/compile_cache.hpp"

namespace hiptune {
namespace {

/// The workers' own cache entries are keyed by the compiler's version, which only a worker can
/// tell. To start one takes longer than a first call should, so the launcher has entries of its
/// own, and the driver's version stands in for the compiler's.
class DeferredCompiler : public Compiler {
 public:
  using Compile = std::function<CompileResult(const CompileRequest&)>;

  DeferredCompiler(std::string driver, Compile compile)
      : driver_(std::move(driver)), compile_(std::move(compile)) {}

  std::string identity() const override { return "a launcher on " + driver_; }
  CompileResult compile(const CompileRequest& request) override { return compile_(request); }

 private:
  std::string driver_;
  Compile compile_;
};

}  // namespace

Instance instance_with(const ValidatedProblem& problem, Options options, const Target& target,
                       const Assignment& parameters) {
  if (parameters.size() != problem.parameters.size())
    throw InputError(
        fmt::format("{} has other parameters than {}", problem.name, describe(parameters)));
  options.parameter_values = parameters;
  Instance instance(problem, options, target);
  if (instance.space().size() == 0) {
    throw InputError(fmt::format("{} breaks the constraint {}", describe(parameters),
                                 fmt::join(instance.space().culprits(), "; ")));
  }
  return instance;
}

CompileResult ChoiceCompiler::in_worker(const CompileRequest& request, Backend backend) {
  options_.compile_workers = 1;
  options_.trace.clear();
  if (!session_) session_.emplace(options_, std::make_shared<Cluster>());
  CompilePool& pool = session_->compilers(backend, {});
  const CompilePool::Ticket ticket = pool.submit(request);
  pool.await(ticket);
  Compiled compiled = pool.take(ticket).value();
  compiled.result.log = compiled.message;
  return std::move(compiled.result);
}

std::shared_ptr<const CompileResult> Programs::find(const std::string& key,
                                                    const std::function<CompileResult()>& compile) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const CompileResult> known = results_[key];
  lock.unlock();
  if (known && are_unchanged(known->included_files.value_or(FileHashes()))) return known;
  known = std::make_shared<CompileResult>(compile());
  lock.lock();
  // A compiler that died, as for want of memory, has not said that the source is at fault.
  if (known->program || known->milliseconds > 0) results_[key] = known;
  return known;
}

CompileResult ChoiceCompiler::compile_any(const std::vector<CodeStyle>& styles,
                                          const RequestMaker& request_in, const Target& target) {
  bool may_compile = false;
  std::unique_ptr<Compiler> compiler =
      std::make_unique<DeferredCompiler>(target.driver, [&](const CompileRequest& request) {
        return may_compile ? in_worker(request, target.backend) : CompileResult{};
      });
  if (options_.cache_folder)
    compiler = with_cache(std::move(compiler), *options_.cache_folder, options_.cache_bytes);
  CompileResult first_failure;
  // The cache is searched for every style first, since the early ones may be known to fail.
  for (const bool is_second_pass : {false, true}) {
    may_compile = is_second_pass;
    for (const CodeStyle& style : styles) {
      CompileResult result = compiler->compile(request_in(style));
      if (result.program) return result;
      if (first_failure.log.empty()) first_failure = std::move(result);
    }
  }
  return first_failure;
}

CompiledChoice ChoiceCompiler::compile(const Instance& instance, const Assignment& parameters,
                                       CompilerKind kind) {
  const ValidatedProblem& problem = instance.problem();
  // The application compiles and launches an external kernel, and a check shows whether it can.
  if (problem.host.compiler) return {};
  const Target& target = instance.target();
  Candidate candidate{.workloads = instance.workloads(parameters)};
  const auto require_limits = [&] {
    if (const std::optional<std::string> reason = over_limits(candidate, target))
      throw Error(fmt::format("{} cannot run: {}", describe(parameters), *reason));
  };
  require_limits();
  const RequestMaker request_in = [&](const CodeStyle& style) {
    return instance.compile_request(parameters, candidate.workloads, style);
  };
  const std::vector<CodeStyle> styles =
      styles_for(problem, problem.kernel_source, problem.launches, kind).all;
  const std::shared_ptr<const CompileResult> result =
      programs_->find(content_hash(encode({request_in(styles.front()), {}})),
                      [&] { return compile_any(styles, request_in, target); });
  if (!result->program)
    throw Error(fmt::format("{} does not compile: {}", describe(parameters), result->log));
  candidate.program.kernels = result->program->kernels;
  require_limits();
  CompiledChoice choice{.program = {result, &*result->program},
                        .workload = candidate.workloads[0].value(),
                        .included_files = hashes_of(result->included_files.value_or(FileHashes()))};
  for (const BufferSpec& buffer :
       choice.workload.variables.empty() ? std::vector<BufferSpec>() : instance.shared_buffers())
    choice.buffer_bytes[buffer.name] = buffer.count * bytes_of(buffer.type);
  return choice;
}

}  // namespace hiptune
