#pragma once

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {

/// All that could end a string, a comment, a cell or a script, or start a formula.
inline constexpr const char* kHostileText =
    "=1+1 \"'\\ </script><script>alert(1)</script> | */ ?\?/\n%{ @x";

/// A results file of the kernel `k`, with these values of BLOCK and their times.
inline Json results_sample(const std::string& device, const std::string& architecture, int n,
                           const std::vector<std::pair<int, double>>& times) {
  Json file = Json::parse(read_text("tests/formats/results-1.json", kMiB));
  file["kernel_family"] = "k";
  Json& own = file["hiptune"];
  const bool nvidia = architecture.starts_with("sm");
  own["device"].update({{"backend", nvidia ? "nvidia" : "amd"},
                        {"name", device},
                        {"architecture", architecture},
                        {"wave_size", architecture.starts_with("gfx9") ? 64 : 32}});
  own.update({{"sizes", {{"n", n}}},
              {"constraints", {"n % BLOCK == 0", "BLOCK % wave_size == 0"}},
              {"parameters", Json::object()},
              {"best", nullptr},
              {"finalists", Json::array()},
              {"trials", Json::array()}});
  for (const auto& [block, ms] : times) {
    own["parameters"]["BLOCK"].push_back(block);
    own["trials"].push_back({{"parameters", {{"BLOCK", block}}},
                             {"status", "ok"},
                             {"time_ms", ms},
                             {"compile_ms", block}});
  }
  return file;
}

}  // namespace hiptune::testing
