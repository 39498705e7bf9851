// Tells whether files have changed since they were read.
#pragma once

#include <algorithm>
#include <map>

#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/messages.hpp"

namespace hiptune {

/// Holds a hash of each file's content, by the file's path.
using FileHashes = std::map<std::string, std::string>;

/// Returns an empty text for a file that cannot be read.
inline std::string file_hash(const Path& path) {
  try {
    return content_hash(read_bytes(path, 256 * kMiB));
  } catch (const InputError&) {
    return {};
  }
}

inline bool are_unchanged(const FileHashes& files) {
  return std::ranges::all_of(files,
                             [](const auto& file) { return file_hash(file.first) == file.second; });
}

}  // namespace hiptune
