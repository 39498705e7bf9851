// Has threads and processes take turns at a search or a check, so that none repeats another's.
#pragma once

#include <mutex>

#include "hiptune/options.hpp"
#include "support/file_lock.hpp"

namespace hiptune {

class SearchLock {
 public:
  /// Waits for the mutex, and then for the file's lock as far as that can be had. The options may
  /// end the wait as they end a search. Throws Error where this thread holds the lock already.
  SearchLock(std::timed_mutex& mutex, const std::optional<Path>& file, const Options& options);
  SearchLock(const SearchLock&) = delete;
  SearchLock& operator=(const SearchLock&) = delete;
  ~SearchLock();

 private:
  std::unique_lock<std::timed_mutex> lock_;
  std::optional<FileLock> file_lock_;
  std::string name_;
};

}  // namespace hiptune
