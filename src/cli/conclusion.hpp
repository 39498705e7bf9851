#pragma once

#include <algorithm>

#include "report/summary.hpp"
#include "report/table.hpp"

namespace hiptune {

enum ExitCode { kDone = 0, kFailed = 1, kBadInput = 2, kInterrupted = 130 };

/// Prints what follows a run's rows.
inline ExitCode conclude(const Results& results, Table& table, Console& console) {
  table.close(results);
  for (const std::string& line : summary_of(results)) console.note(line);
  if (results.stop_reason == StopReason::interrupted) return kInterrupted;
  if (results.run.sanitized && std::ranges::any_of(results.trials, is_fault, &Trial::status))
    return kFailed;
  return std::ranges::count(results.trials, Status::ok, &Trial::status) > 0 ? kDone : kFailed;
}

}  // namespace hiptune
