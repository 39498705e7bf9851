// A copy of the user's working folder, in which builds and edits do no harm.
#pragma once

#include <map>

#include "hiptune/optimize.hpp"
#include "support/files.hpp"

namespace hiptune::record {

class WorkingCopy {
 public:
  /// Copies the folder to the same path below `root`. What lies beside it and its parents is
  /// linked, so that a path such as ../data still leads there.
  WorkingCopy(const Path& original, const Path& root);

  const Path& path() const { return path_; }
  /// Returns the command with the copy's path in place of the original's.
  ProgramCommand moved(ProgramCommand command) const;
  /// Gives these files a new content, and all others their first. A build then finds all sources
  /// new.
  void set_files(const std::map<Path, std::string>& changed);

 private:
  std::string moved(std::string text) const;
  void copy(const Path& from, const Path& to, bool is_cmake_tree);

  Path original_;
  Path root_;
  Path path_;
  std::vector<Path> sources_;
  std::map<Path, std::string> first_contents_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace hiptune::record
