#include "tests/support/sandbox.hpp"

#include <sys/wait.h>

#include "hiptune/session.hpp"
#include "support/subprocess.hpp"

namespace hiptune::testing {

namespace fs = std::filesystem;

Path build_folder() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

const Target& gpu_target() {
  static const Target kTarget = Session().target();
  return kTarget;
}

bool has_gpu() { return gpu_target().is_gpu(); }

bool has_backend(const std::string& name) {
  return fs::exists(build_folder() / ("libexec/hiptune/hiptune-compile-" + name));
}

/// Only the folders of compiled code are shared, so that no test sees another's verdicts.
Sandbox::Sandbox(Caching cache) : cache_(cache) {
  for (const char* name : {"hiptune", "stand-in/hiptune"}) {
    if (cache == Caching::own) break;
    fs::create_directories(path(".cache") / name);
    for (int shard = 0; shard < 256; ++shard) {
      const Path place = Path(name) / fmt::format("{:02x}", shard);
      fs::create_directories(build_folder() / "test-cache" / place);
      fs::create_directory_symlink(build_folder() / "test-cache" / place, path(".cache") / place);
    }
  }
  fs::copy("tests/cases", folder_.path(), fs::copy_options::recursive);
}

void Sandbox::write(const std::string& name, std::string_view text) const {
  fs::create_directories(path(name).parent_path());
  replace_file(path(name), text, Durability::survives_kill);
}

std::string Sandbox::read(const std::string& name) const {
  return read_bytes(path(name), 64 * kMiB);
}

void Sandbox::problem(std::string_view patch, std::string_view source) const {
  Json json = Json::parse(read("scale.json"));
  json.merge_patch(Json::parse(patch));
  if (!source.empty()) {
    write("problem.hip", source);
    json["source"] = "problem.hip";
  }
  write("problem.json", json.dump(2));
}

std::vector<std::string> Sandbox::command(const std::string& script) const {
  return {"bash",
          "-c",
          "cd \"$1\"; export BUILD=$2 PATH=$2/bin:$PATH XDG_CACHE_HOME=$3 TMPDIR=$1\n" + script,
          "bash",
          folder_.path(),
          build_folder(),
          path(cache_ == Caching::own ? "cache" : ".cache")};
}

Outcome Sandbox::run(const std::string& script) const {
  const CommandResult result = run_command(command(script));
  return {WIFEXITED(result.status) ? WEXITSTATUS(result.status) : -1, result.output};
}

std::string Sandbox::tune(const std::string& arguments, int code) const {
  const Outcome outcome = run("hiptune tune --backend cpu --output out.json " + arguments);
  REQUIRE_MESSAGE(outcome.code == code, outcome.output);
  return outcome.output;
}

void Sandbox::expect_right(const std::string& command, int budget, int seed) const {
  const Outcome outcome =
      run(fmt::format("{} --budget {} --seed {} {} --fresh", command, budget, seed, kQuickly));
  CHECK_MESSAGE(occurrences(outcome.output, "results match") == budget, command, outcome.output);
}

Json Sandbox::results(const std::string& name) const {
  return Json::parse(read(name)).at("hiptune");
}

std::map<int, Json> Sandbox::trials_by(const std::string& parameter) const {
  std::map<int, Json> trials;
  const Json all = results();
  for (const Json& trial : all.at("trials")) {
    REQUIRE(trials.emplace(trial.at("parameters").at(parameter), trial).second);
  }
  return trials;
}

std::string scale_kernel(std::string_view statements) {
  return fmt::format(R"(
extern "C" __global__ void scale(int n, float alpha, const float* x, float* y) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  {}
}}
extern "C" __global__ void scale_reference(int n, float alpha, const float* x, float* y) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = alpha * x[i];
}})",
                     statements);
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace hiptune::testing
