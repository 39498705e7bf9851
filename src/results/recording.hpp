#pragma once

#include <vector>

#include "results/trial.hpp"
#include "support/files.hpp"

namespace hiptune {

struct Recording {
  std::string file;
  /// At least one has a time. All have the same parameters in the same order, and none comes twice.
  std::vector<Trial> trials;
};

/// Reads a results file, T4, a cache file of Kernel Tuner, or a CSV with one column a parameter and
/// `time_ms`, which is empty for a failure. Throws InputError.
Recording read_recording(const Path& path);

}  // namespace hiptune
