#pragma once

#include <map>
#include <mutex>

#include "hiptune/trial.hpp"

namespace hiptune {

/// What the searches of one problem on one device have learnt about its code, so that a search at
/// another size need not learn it again. Any thread may use it.
class CodeHistory {
 public:
  /// A passed audit, as two hashes.
  struct Audited {
    std::string code;
    /// Covers the code, the launches, the data and the reference at all sizes but the tuned one.
    std::string other_sizes;
  };

  /// Takes a trial that has passed.
  void add(const Trial& trial, std::optional<Audited> audit) {
    const std::scoped_lock lock(mutex_);
    std::optional<Audited>& known = passed_[describe(trial.parameters)];
    if (audit) known = std::move(audit);
  }

  bool has_run(const Trial& trial) const {
    const std::scoped_lock lock(mutex_);
    return passed_.contains(describe(trial.parameters));
  }

  /// The hashes are empty where it has passed none.
  Audited audit_of(const Trial& trial) const {
    const std::scoped_lock lock(mutex_);
    const auto found = passed_.find(describe(trial.parameters));
    return found != passed_.end() ? found->second.value_or(Audited{}) : Audited{};
  }

  void set_latest_winner(Assignment parameters) {
    const std::scoped_lock lock(mutex_);
    latest_winner_ = std::move(parameters);
  }

  std::optional<Assignment> latest_winner() const {
    const std::scoped_lock lock(mutex_);
    return latest_winner_;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::optional<Audited>> passed_;
  std::optional<Assignment> latest_winner_;
};

}  // namespace hiptune
