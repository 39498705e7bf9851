// What tuning a recording has found, as changes to the program's sources.
#pragma once

#include "hiptune/optimize.hpp"
#include "support/files.hpp"

namespace hiptune::record {

/// A smaller gain could be noise, and is not worth a maintainer's time.
inline constexpr double kLeastGain = 1.02;

struct KernelChange {
  std::string kernel;
  /// Only the values that differ from the source's own.
  Assignment values;
  std::vector<SourceEdit> edits;
  double gain = 1;
  std::string device;
};

/// Adds a note for each kernel that has a problem and gets no change.
std::vector<KernelChange> changes_of(const RecordedProgram& program,
                                     std::vector<std::string>& notes);

/// Returns the changed files by their paths.
std::map<Path, std::string> files_with(const std::vector<KernelChange>& changes);

/// `measured` says where the gains were measured.
Patch patch_of(const std::vector<KernelChange>& changes, const Path& working_folder,
               std::string_view measured, std::vector<std::string> notes);

}  // namespace hiptune::record
