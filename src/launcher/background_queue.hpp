// Runs a launcher's searches one after another, beside the application.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace hiptune {

class BackgroundQueue {
 public:
  /// A job must not throw, and should end soon after a request to stop.
  using Job = std::function<void(const std::stop_token&)>;

  BackgroundQueue();
  BackgroundQueue(const BackgroundQueue&) = delete;
  BackgroundQueue& operator=(const BackgroundQueue&) = delete;
  ~BackgroundQueue();

  /// Each job holds a snapshot, so only a few should wait.
  bool has_room() const { return unfinished_ < kMostJobs; }
  /// `afterwards` runs once the job has made room for another.
  void add(Job job, std::function<void()> afterwards);
  void wait_until_empty();
  /// Ends the present job, and drops the others and all that come later.
  void stop();

 private:
  static constexpr int kMostJobs = 4;

  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::pair<Job, std::function<void()>>> jobs_;
  std::atomic<int> unfinished_ = 0;
  bool stopped_ = false;
  std::jthread thread_;
};

}  // namespace hiptune
