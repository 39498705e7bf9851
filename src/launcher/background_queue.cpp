#include "launcher/background_queue.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

namespace hiptune {
namespace {

/// A program may exit without destroying its launchers. Their searches must end before the static
/// objects that those use are destroyed.
class LiveQueues {
 public:
  /// The list is never destroyed, since a static launcher may outlive any other static object.
  static LiveQueues& all() {
    static LiveQueues* queues = [] {
      // A forked child has the queues, but not their threads.
      ::pthread_atfork(nullptr, nullptr, [] { queues = new LiveQueues; });
      return new LiveQueues;
    }();
    return *queues;
  }

  void add(BackgroundQueue* queue) {
    // Exit destroys the main thread's own objects before any static one. A handler comes later,
    // and serves where no launcher was made on that thread.
    struct MainThreadGuard {
      ~MainThreadGuard() { stop_all(); }
    };
    if (::gettid() == ::getpid()) thread_local const MainThreadGuard guard;
    const std::scoped_lock lock(mutex_);
    if (!has_handler_) has_handler_ = std::atexit(stop_all) == 0;
    queues_.insert(queue);
  }

  void remove(BackgroundQueue* queue) {
    const std::scoped_lock lock(mutex_);
    queues_.erase(queue);
  }

 private:
  static void stop_all() {
    const std::scoped_lock lock(all().mutex_);
    for (BackgroundQueue* queue : all().queues_) queue->stop();
  }

  std::mutex mutex_;
  std::set<BackgroundQueue*> queues_;
  bool has_handler_ = false;
};

}  // namespace

BackgroundQueue::BackgroundQueue() { LiveQueues::all().add(this); }

BackgroundQueue::~BackgroundQueue() {
  LiveQueues::all().remove(this);
  stop();
}

void BackgroundQueue::add(Job job, std::function<void()> afterwards) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  jobs_.emplace_back(std::move(job), std::move(afterwards));
  ++unfinished_;
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  changed_.notify_all();
}

void BackgroundQueue::wait_until_empty() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return unfinished_ == 0 || stopped_; });
}

void BackgroundQueue::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
}

void BackgroundQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    auto [job, afterwards] = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)(stop);
    lock.lock();
    --unfinished_;
    afterwards();
    changed_.notify_all();
  }
}

}  // namespace hiptune
