// What ends every kind of run: a search, a check, the sanitizer or a replay.
#pragma once

#include "hiptune/options.hpp"
#include "results/numbered_copies.hpp"
#include "support/date.hpp"

namespace hiptune {

/// Dates the results, writes them if the options name a file, and then tells the observers. The
/// file comes first, so that no observer's exception can cost it.
inline void conclude(Results& results, const Options& options, Observer& observers) {
  results.date = present_date();
  // With nothing to show, an earlier run's file is worth more.
  if (options.output && !results.trials.empty()) store_results(*options.output, results);
  observers.on_finish(results);
}

}  // namespace hiptune
