#include "launcher/warm_sessions.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include "support/hash.hpp"

namespace hiptune {
namespace {

constexpr std::chrono::seconds kIdleTime{10};

/// A worker keeps the folder and the environment in which it started.
std::string session_key(const SessionOptions& options) {
  std::error_code removed;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {}", name_of(options.backend.value()),
                  fmt::join(options.devices.value(), ","), options.device_address,
                  options.wave_size.value_or(0), options.compile_workers.value_or(0),
                  options.compile_timeout_s.value_or(0), options.cache_folder.value_or("").string(),
                  options.cache_bytes, options.flush_bytes.value_or(-1),
                  std::filesystem::current_path(removed).string());
  for (char** variable = environ; *variable != nullptr; ++variable) (text += '\n') += *variable;
  return content_hash(text);
}

}  // namespace

WarmSessions::Lease::Lease(WarmSessions& owner, const SessionOptions& options, bool is_kept)
    : owner_(owner) {
  // A trace is complete only once its session has ended.
  if (options.trace.empty() && !owner.is_inherited()) {
    key_ = session_key(options);
    session_ = owner.take(key_);
  }
  if (!is_kept) key_.clear();
  if (!session_) session_ = std::make_shared<SessionState>(options, std::make_shared<Cluster>());
}

WarmSessions::Lease::~Lease() {
  if (key_.empty()) return;
  try {
    session_->free_device_memory();
    owner_.put_back(key_, session_);
  } catch (const std::exception&) {
    // The session ends here, and the next lease starts a new one.
  }
}

std::shared_ptr<WarmSessions> WarmSessions::of_process() {
  struct Shared {
    std::mutex mutex;
    std::weak_ptr<WarmSessions> sessions;
  };
  // A static launcher may outlive any other static object.
  static Shared* shared = [] {
    ::pthread_atfork(nullptr, nullptr, [] { shared = new Shared; });
    return new Shared;
  }();
  const std::scoped_lock lock(shared->mutex);
  std::shared_ptr<WarmSessions> sessions = shared->sessions.lock();
  if (sessions) return sessions;
  sessions.reset(new WarmSessions, [](const WarmSessions* own) {
    if (!own->is_inherited()) delete own;
  });
  shared->sessions = sessions;
  return sessions;
}

/// A forked child has neither the thread nor the workers, which remain its parent's.
bool WarmSessions::is_inherited() const { return process_ != ::getpid(); }

void WarmSessions::clear() {
  if (is_inherited()) return;
  std::list<Idle> ended;
  const std::scoped_lock lock(mutex_);
  ended.swap(idle_);
}

std::shared_ptr<SessionState> WarmSessions::take(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(idle_, key, &Idle::key);
  if (found == idle_.end()) return nullptr;
  std::shared_ptr<SessionState> session = found->session;
  idle_.erase(found);
  return session;
}

void WarmSessions::put_back(std::string key, std::shared_ptr<SessionState> session) {
  // Each holds a context, so a device keeps only its latest session.
  std::list<Idle> ended;
  const std::scoped_lock lock(mutex_);
  const auto older = std::ranges::find(idle_, session->options().devices, [](const Idle& one) {
    return one.session->options().devices;
  });
  if (older != idle_.end()) ended.splice(ended.end(), idle_, older);
  idle_.push_back(
      {std::move(key), std::move(session), std::chrono::steady_clock::now() + kIdleTime});
  if (!reaper_.joinable())
    reaper_ = std::jthread([this](const std::stop_token& stop) { end_expired(stop); });
  changed_.notify_all();
}

void WarmSessions::end_expired(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !idle_.empty(); }) && !stop.stop_requested()) {
    const auto expiry = idle_.front().expiry;
    if (expiry <= std::chrono::steady_clock::now()) {
      idle_.pop_front();
    } else {
      changed_.wait_until(lock, stop, expiry, [] { return false; });
    }
  }
}

}  // namespace hiptune
