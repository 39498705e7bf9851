// The compile worker. Its arguments, if any, are the cache's folder and size in bytes.
#include "workers/backend_compilers.hpp"
#include "workers/compile_cache.hpp"
#include "workers/machine_faults.hpp"
#include "workers/server.hpp"

int main(int argc, char** argv) {
  using namespace hiptune;
  Server server;
  yield_to_measuring();
  std::optional<BackendCompilers> compilers;
  const auto wrap = [&](std::unique_ptr<Compiler> compiler) {
    return argc == 3 ? with_cache(std::move(compiler), argv[1], std::stoull(argv[2]))
                     : std::move(compiler);
  };
  return server.serve(
      [&] {
        return Hello{{}, compilers.emplace(wrap).of_kind(CompilerKind::runtime).identity()};
      },
      [&](const Body& request) {
        const ScopedTimer timer(server.spans(), Activity::compile);
        CompileResult result = compilers->compile(std::get<CompileRequest>(request));
        if (!result.program) result.log += note_on_full_disk();
        return result;
      });
}
