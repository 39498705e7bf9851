// A problem file together with the files that it extends, read as one. Each value keeps the place
// at which its own file states it.
#pragma once

#include <deque>

#include "expression/json_place.hpp"
#include "hiptune/problem_definition.hpp"

namespace hiptune {

using NamedPlaces = std::vector<std::pair<std::string, JsonPlace>>;

class FileChain {
 public:
  /// Follows the key `extends`. Throws InputError for a cycle, or a file that cannot be read.
  FileChain(const JsonPlace& file, const ProblemOrigin& origin);
  FileChain(const FileChain&) = delete;
  FileChain& operator=(const FileChain&) = delete;

  /// The file that extends no other comes first. All paths in them are relative to the last.
  const std::vector<JsonPlace>& files() const { return files_; }
  bool has(const std::string& key) const;
  /// Returns the last file that has the key, whose value replaces those of the others.
  const JsonPlace& last_with(const std::string& key) const;

  // The next three join the values of all files under a key, back to the last null.
  std::vector<JsonPlace> items(const std::string& key) const;
  /// Merges objects by name. A null member removes that name.
  NamedPlaces members(const std::string& key) const;
  /// Merges lists by their items' key `name`.
  NamedPlaces named_items(const std::string& key) const;

 private:
  std::vector<JsonPlace> values(const std::string& key) const;

  std::deque<Json> bases_;
  std::vector<JsonPlace> files_;
};

}  // namespace hiptune
