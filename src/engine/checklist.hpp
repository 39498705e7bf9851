#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace hiptune {

/// Which runs of a series are finished, each with a few texts to remember it by.
class Checklist {
 public:
  using Texts = std::vector<std::string>;

  /// Takes over what the file says if it is of the same `series`. Throws InputError.
  Checklist(Path path, std::string series, bool fresh);

  std::optional<Texts> find(const std::string& run) const;
  void tick(const std::string& run, Texts texts);
  void remove() const;

 private:
  Path path_;
  std::string series_;
  std::map<std::string, Texts> finished_;
};

}  // namespace hiptune
