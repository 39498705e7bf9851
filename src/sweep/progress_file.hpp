// The file from which an unfinished sweep or `tune all` resumes.
#pragma once

#include <set>
#include <string>

#include "support/files.hpp"

namespace hiptune {

/// Records which runs of a series are finished. A run is named by its results file.
class ProgressFile {
 public:
  /// Takes over what the file says if it is of the same `series`. Throws InputError.
  ProgressFile(Path path, std::string series, bool fresh);

  bool is_finished(const std::string& run) const { return finished_.contains(run); }
  void mark_finished(const std::string& run);
  void remove() const;

 private:
  Path path_;
  std::string series_;
  std::set<std::string> finished_;
};

}  // namespace hiptune
