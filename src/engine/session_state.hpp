// What a Session owns. Its searches share it, so that either may be destroyed first.
#pragma once

#include <map>

#include "hiptune/database.hpp"
#include "workers/devices.hpp"
#include "workers/forked_compilers.hpp"

namespace hiptune {

class SessionState {
 public:
  /// Holds the session's workers for one search.
  class Claim {
   public:
    /// Throws Error while another search holds them.
    explicit Claim(std::shared_ptr<SessionState> session);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() { release(); }

    void release();
    SessionState& operator*() const { return *session_; }
    SessionState* operator->() const { return session_.get(); }

   private:
    std::shared_ptr<SessionState> session_;
    bool held_ = true;
  };

  SessionState(SessionOptions options, std::shared_ptr<Cluster> cluster);

  const SessionOptions& options() const { return options_; }
  Trace& trace() { return trace_; }
  const Cluster& cluster() const { return *cluster_; }

  // devices() and compilers() start workers on first use. A stop request throws Interrupted.
  const ChosenDevices& devices(const std::stop_token& stop);
  CompilePool& compilers(Backend backend, const std::stop_token& stop);
  std::unique_ptr<ForkedCompilers> fork_compilers(const ExternalCompiler& compiler,
                                                  Backend backend) {
    return std::make_unique<ForkedCompilers>(compiler, backend, options_, context_);
  }
  /// Opens the cpu backend for the sanitizer, whichever backend the session itself uses.
  ChosenDevices open_cpu(const std::stop_token& stop);
  /// Returns once the workers have freed all device memory but their contexts.
  void free_device_memory();
  /// Reads a database once, and again whenever its file has changed.
  const Database& database(const Path& path);

 private:
  SessionOptions options_;
  Trace trace_;
  std::shared_ptr<Cluster> cluster_;
  WorkerContext context_;
  std::optional<ChosenDevices> devices_;
  std::map<Backend, CompilePool> compilers_;
  std::map<Path, std::pair<std::filesystem::file_time_type, Database>> databases_;
  bool claimed_ = false;
};

}  // namespace hiptune
