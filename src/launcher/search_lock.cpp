#include "launcher/search_lock.hpp"

#include <fmt/format.h>

#include <set>

#include "engine/observer_list.hpp"

namespace hiptune {
namespace {

thread_local std::set<std::string> turns_of_thread;

}  // namespace

SearchLock::SearchLock(std::timed_mutex& mutex, const std::optional<Path>& file,
                       const Options& options)
    : lock_(mutex, std::defer_lock),
      name_(file ? file->string() : fmt::format("{}", fmt::ptr(&mutex))) {
  if (turns_of_thread.contains(name_))
    throw Error("a reference cannot call the kernel that it is checking");
  const auto while_waiting = [&] {
    if (options.stop.stop_requested()) throw Interrupted();
    ObserverList(options.observers).on_tick({});
  };
  while (!lock_.try_lock_for(std::chrono::milliseconds(50))) while_waiting();
  try {
    std::error_code read_only;
    if (file) std::filesystem::create_directories(file->parent_path(), read_only);
    if (file) file_lock_.emplace(*file, while_waiting);
  } catch (const Error&) {
    // Without the lock, two processes may do the same work.
  }
  turns_of_thread.insert(name_);
}

SearchLock::~SearchLock() { turns_of_thread.erase(name_); }

}  // namespace hiptune
