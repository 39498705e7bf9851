// Runs the real programs in a folder of their own. The tests run from the source tree's root.
#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "hiptune/target.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace hiptune::testing {

/// The folder that holds bin/, lib/ and libexec/.
Path build_folder();
/// Returns the cpu backend's target where there is no GPU.
const Target& gpu_target();
bool has_gpu();
bool has_backend(const std::string& name);

struct Outcome {
  int code = 0;
  /// Standard output and error together.
  std::string output;
};

/// What makes the amd workers run against tests/hip_stand_in. Its code objects are not hiprtc's
/// own.
inline constexpr const char* kWithStandIn =
    "env STAND_IN_REPORT=$PWD/report LD_PRELOAD=$BUILD/lib/libhip_stand_in.so "
    "XDG_CACHE_HOME=$XDG_CACHE_HOME/stand-in";

/// For a sample of configurations that is only checked, and may be slow on the cpu backend.
inline constexpr const char* kQuickly = "--strategy random --iters 1 --warmup 0 --timeout 60";

/// Moves a test case out of the quick run, as in `TEST_CASE("..." * kSlow)`.
inline const doctest::test_suite kSlow("slow");

/// All suites share one cache of compiled code. A sandbox's own lies in its folder cache/, and
/// starts empty.
enum class Caching { shared, own };

class Sandbox {
 public:
  /// Starts with the files of tests/cases.
  explicit Sandbox(Caching cache = Caching::shared);

  Path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, std::string_view text) const;
  std::string read(const std::string& name) const;
  /// Writes problem.json: scale.json with a merge patch, and with this source if one is given.
  void problem(std::string_view patch, std::string_view source = {}) const;

  /// The command that runs a bash script there, with the programs on its path.
  std::vector<std::string> command(const std::string& script) const;
  Outcome run(const std::string& script) const;
  /// Tunes on the cpu backend into out.json, requires the exit code, and returns the output.
  std::string tune(const std::string& arguments, int code = 0) const;
  /// Runs a tuner on `budget` random configurations, and expects each to be right.
  void expect_right(const std::string& command, int budget, int seed) const;

  /// What is under the key "hiptune".
  Json results(const std::string& name = "out.json") const;
  /// The trials of out.json, by their value of one parameter.
  std::map<int, Json> trials_by(const std::string& parameter) const;

 private:
  ScratchFolder folder_;
  Caching cache_;
};

/// A kernel `scale` with these statements for element `i`, and scale.json's reference.
std::string scale_kernel(std::string_view statements);

std::size_t occurrences(std::string_view text, std::string_view part);

}  // namespace hiptune::testing

#define CHECK_HAS(text, part) hiptune::testing::check_has(text, part, __LINE__)

namespace hiptune::testing {

inline void check_has(const std::string& text, const std::string& part, int line) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "line ", line, ": no '", part,
                "' in: ", text);
}

/// The message of what `action` throws.
template <class Action>
std::string complaint_of(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace hiptune::testing
