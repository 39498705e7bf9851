// Makes database records without tuning anything.
#pragma once

#include "hiptune/database.hpp"
#include "model/built_in_names.hpp"

namespace hiptune::testing {

/// In place of a time, this says that the configuration's results were wrong.
inline constexpr double kWrong = 0;

/// Returns a run of the kernel `k` at n=1024 on the device A, with these values of P and their
/// times.
inline Results run_with(const std::vector<std::pair<int, double>>& times) {
  Results results{.run = {.name = "k",
                          .precision = find_precision("32"),
                          .target = target_for_architecture("sm_90"),
                          .sizes = {{"n", 1024}},
                          .compiler = "NVRTC 13.0 -std=c++17",
                          .source_hash = "source",
                          .verified = true,
                          .method = TimingMethod{}},
                  .date = "2026-01-01T00:00:00Z"};
  results.run.target.name = "A";
  results.run.target.compute_units = 304;
  for (const auto& [value, ms] : times) {
    Trial& trial = results.trials.emplace_back(Trial{.parameters = {{"P", value}}});
    if (ms == kWrong) {
      trial.status = Status::wrong_result;
    } else {
      trial.timing = Timing{ms, ms, ms, 1};
    }
  }
  return results;
}

/// Returns the parameters that a lookup of `k` finds, or why it finds none.
inline std::string answer_of(const Database& database, Query query) {
  query.kernel = "k";
  const std::optional<Match> match = database.lookup(query);
  return match ? describe(match->parameters) : database.why_no_match(query);
}

}  // namespace hiptune::testing
