#pragma once

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace hiptune {

/// Waits until no one else holds the lock on this file, and holds it. The file itself is replaced
/// by a rename, so the lock is one beside it.
class FileLock {
 public:
  explicit FileLock(const Path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  Path path_;
  Descriptor lock_;
};

}  // namespace hiptune
