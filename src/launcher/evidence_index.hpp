// The records and checks of one problem, arranged so that no question needs a look at them all.
#pragma once

#include <deque>
#include <unordered_map>

#include "launcher/launcher_setup.hpp"

namespace hiptune {

using Databases = std::vector<std::shared_ptr<const Database>>;

/// Says which stored verdicts count for a call.
struct Demand {
  /// The call's judge. A reference's verdict also counts where the baseline's would do.
  Judge judge = Judge::reference;
  std::string judge_identity;
  /// The headers that the configuration is compiled with. Without a list, any will do.
  const std::vector<std::string>* included_files = nullptr;
};

class EvidenceIndex {
 public:
  struct Entry {
    const Record* record;
    CallClass call;
    /// True if it is of the present problem.
    bool is_current = false;
  };
  using Entries = std::vector<const Entry*>;

  /// `failed_nearby` means that the configuration has failed on a call of the same class.
  enum class Standing { unknown, passed, failed_nearby, failed };
  struct Finding {
    Standing standing = Standing::unknown;
    const Entry* entry = nullptr;
    /// For a pass, the numbers that it covers.
    std::vector<SizeRange> ranges = {};
  };

  /// The setup must outlive it. `shipped` is the database that comes with hiptune, or null.
  EvidenceIndex(const LauncherSetup& setup, Databases databases, const Database* shipped);

  const Databases& databases() const { return databases_; }
  bool is_shipped(const Database& database) const { return &database == shipped_; }
  /// Returns the records of the searches for this key, with the one that serves the call first.
  Entries tuned_for(const CallClass& call, const std::string& older_key) const;
  /// Returns a few records of any problem of this name and of any device, with the nearest first.
  Entries nearest_to(const CallClass& call, const Target& device) const;
  /// Returns a few records and checks whose passes may cover the call.
  Entries of_class(const CallClass& call) const;

  Finding find(const Assignment& parameters, const CallClass& call, const Demand& demand) const;
  /// Returns a record or a check in which the configuration went wrong on a call of this kind.
  const Entry* any_failure(const Assignment& parameters, const CallClass& call,
                           const Demand& demand) const;
  /// Does the same for calls of every kind.
  bool has_ever_failed(const Assignment& parameters, const Demand& demand) const;
  /// Takes no regard of judges, headers or failures, and so needs no compile.
  bool may_have_passed(const Assignment& parameters, const CallClass& call) const;

 private:
  /// Records that differ only in their sizes, by the logarithm of their product.
  using Group = std::multimap<double, const Entry*>;

  void add_database(const Database& database);
  void add_verdicts(const Entry& entry);
  bool is_of_problem(const Record& record) const;
  double volume_of(const CallClass& call) const;
  void add_nearest(const Group& group, const CallClass& call, Entries& nearest) const;

  const LauncherSetup& setup_;
  Databases databases_;
  const Database* shipped_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string, Entries> by_key_;
  std::unordered_map<std::string, Entries> by_identity_;
  std::unordered_map<std::string, Entries> by_bucket_;
  /// By the configuration, the device and the kind of call.
  std::unordered_map<std::string, Entries> failures_;
  std::unordered_map<std::string, Entries> failures_by_configuration_;
  std::map<std::string, Group> groups_;
};

}  // namespace hiptune
