// Keeps workers from one search or check to the next, since a new context costs about 0.4 s.
#pragma once

#include <unistd.h>

#include <condition_variable>
#include <list>
#include <thread>

#include "engine/session_state.hpp"

namespace hiptune {

/// All launchers of a process share one. A session ends once it has been idle for a while.
class WarmSessions {
 public:
  /// Holds a session for one user, and then frees its device memory and puts it back.
  class Lease {
   public:
    /// Without `is_kept`, the session ends with the lease.
    Lease(WarmSessions& owner, const SessionOptions& options, bool is_kept);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    const std::shared_ptr<SessionState>& session() const { return session_; }

   private:
    WarmSessions& owner_;
    /// Empty if the session is not kept.
    std::string key_;
    std::shared_ptr<SessionState> session_;
  };

  /// The last owner ends all idle sessions.
  static std::shared_ptr<WarmSessions> of_process();

  /// Ends all idle sessions now.
  void clear();

 private:
  struct Idle {
    std::string key;
    std::shared_ptr<SessionState> session;
    std::chrono::steady_clock::time_point expiry;
  };

  bool is_inherited() const;
  std::shared_ptr<SessionState> take(const std::string& key);
  void put_back(std::string key, std::shared_ptr<SessionState> session);
  void end_expired(const std::stop_token& stop);

  pid_t process_ = ::getpid();
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// The oldest is first.
  std::list<Idle> idle_;
  std::jthread reaper_;
};

}  // namespace hiptune
