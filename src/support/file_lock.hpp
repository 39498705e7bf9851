#pragma once

#include <functional>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace hiptune {

/// Waits until no one else holds the lock on this file, and holds it. The file itself is replaced
/// by a rename, so the lock is one beside it. A forked child does not inherit the lock.
class FileLock {
 public:
  /// `while_waiting` is called many times a second, and may end the wait by an exception.
  explicit FileLock(const Path& file, const std::function<void()>& while_waiting = {});
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  bool try_lock(bool waits);
  void close();

  Path path_;
  Descriptor lock_;
  pid_t owner_ = ::getpid();
};

}  // namespace hiptune
