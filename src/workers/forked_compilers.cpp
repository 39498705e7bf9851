#include "workers/forked_compilers.hpp"

#include "workers/server.hpp"

namespace hiptune {
namespace {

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
  return server.serve(
      [&] {
        return Hello{{}, compiler.identity};
      },
      [&](const Body& request) {
        const ScopedTimer timer(server.spans(), Activity::compile);
        return compile_externally(compiler, std::get<CompileRequest>(request).code);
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
