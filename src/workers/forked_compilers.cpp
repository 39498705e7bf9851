#include "workers/forked_compilers.hpp"

#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <thread>

#include "workers/server.hpp"

namespace hiptune {
namespace {

/// A fork inherits the locks that other threads held, and nothing will release them. A worker that
/// neither works nor waits for a child ends as if killed from outside, so a new fork gets its job.
void end_worker_if_stuck(const std::atomic<bool>& is_compiling) {
  constexpr int kStuckSeconds = 5;
  constexpr std::clock_t kLeastWork = CLOCKS_PER_SEC / 500;
  for (int idle_seconds = 0; idle_seconds < kStuckSeconds;) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    siginfo_t child{};
    const bool has_child = ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
    const bool is_idle = is_compiling && !has_child && std::clock() - before < kLeastWork;
    idle_seconds = is_idle ? idle_seconds + 1 : 0;
  }
  std::raise(SIGKILL);
}

CompileResult compile_externally(const ExternalCompiler& compiler, const Code& request) {
  const Clock::time_point start = Clock::now();
  ExternalCode made = compiler.compile(request.source);
  CompileResult result{.log = std::move(made.log),
                       .milliseconds = milliseconds_since(start),
                       .compiler = compiler.identity};
  if (made.code.empty()) return result;
  result.program = {.code = std::move(made.code),
                    .kernels = {{.name = request.kernels.at(0), .symbol = made.symbol}},
                    .interface = std::move(made.interface)};
  return result;
}

int serve_compiles(const ExternalCompiler& compiler, Descriptor socket) {
  Server server(std::move(socket));
  yield_to_measuring();
  static std::atomic<bool> is_compiling = false;
  std::thread(end_worker_if_stuck, std::cref(is_compiling)).detach();
  return server.serve(
      [&] {
        return Hello{{}, compiler.identity};
      },
      [&](const Body& request) {
        const ScopedTimer timer(server.spans(), Activity::compile);
        is_compiling = true;
        CompileResult result = compile_externally(compiler, std::get<CompileRequest>(request).code);
        is_compiling = false;
        return result;
      });
}

LinkMaker forking(const ExternalCompiler& compiler) {
  return [&compiler](const WorkerSpec& /*spec*/, const Path& scratch) {
    return fork_process(
        [&] { return compiler.fork(scratch); },
        [&](Descriptor socket) { return serve_compiles(compiler, std::move(socket)); });
  };
}

}  // namespace

ForkedCompilers::ForkedCompilers(const ExternalCompiler& compiler, Backend backend,
                                 const SessionOptions& options, const WorkerContext& session)
    : cluster_(nullptr, forking(compiler)),
      context_{session.trace, cluster_, session.stop},
      pool_(backend, options, context_) {}

}  // namespace hiptune
