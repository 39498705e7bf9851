#include "engine/session_state.hpp"

namespace hiptune {

SessionState::Claim::Claim(std::shared_ptr<SessionState> session) : session_(std::move(session)) {
  if (std::exchange(session_->claimed_, true))
    throw Error("another search of this session is still running; finish or cancel it first");
}

void SessionState::Claim::release() {
  if (std::exchange(held_, false)) session_->claimed_ = false;
}

SessionState::SessionState(SessionOptions options, std::shared_ptr<Cluster> cluster)
    : options_(std::move(options)),
      trace_(options_.trace),
      cluster_(std::move(cluster)),
      context_{trace_, *cluster_} {}

const ChosenDevices& SessionState::devices(const std::stop_token& stop) {
  context_.stop = stop;
  if (!devices_) devices_ = choose_devices(options_, context_);
  return *devices_;
}

CompilePool& SessionState::compilers(Backend backend, const std::stop_token& stop) {
  context_.stop = stop;
  return compilers_.try_emplace(backend, backend, options_, context_).first->second;
}

void SessionState::free_device_memory() {
  if (!devices_) return;
  for (const auto& worker : devices_->workers) worker->release_and_wait();
}

const Database& SessionState::database(const Path& path) {
  // Reading it reports a missing file best.
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(path, missing);
  if (!databases_.contains(path) || databases_[path].first != written)
    databases_[path] = {written, Database::read(path)};
  return databases_[path].second;
}

ChosenDevices SessionState::open_cpu(const std::stop_token& stop) {
  context_.stop = stop;
  return choose_devices({.backend = Backend::cpu, .wave_size = options_.wave_size}, context_);
}

}  // namespace hiptune
