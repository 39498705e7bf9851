// Keeps a launcher's winners and verdicts on disk. No fault of a file costs the user a call.
#pragma once

#include <mutex>

#include "launcher/evidence_index.hpp"

namespace hiptune {

/// Any thread may use it. It writes to the user's database, or else to the cache, or else to
/// memory.
class EvidenceStore {
 public:
  using Index = std::shared_ptr<const EvidenceIndex>;

  /// The setup must outlive it. Throws InputError only as LauncherOptions::requires_database says.
  EvidenceStore(const LauncherSetup& setup, bool on_gpu);

  /// Reads a file again only if another process has changed it.
  Index index();
  Index add_record(const Record& record);
  Index add_check(const Record& check);
  /// Returns what has gone wrong with the files so far.
  std::vector<std::string> warnings();

 private:
  using Stamp = std::array<std::int64_t, 4>;
  struct File {
    Path path;
    bool is_cache = false;
    Stamp stamp = {};
    std::shared_ptr<const Database> database = std::make_shared<Database>();
    /// Says why it could not be read, if it could not.
    std::string damage = {};
  };
  /// Returns false where the database has kept another entry in place of the new one.
  using Change = std::function<bool(Database&)>;

  void read_older_winners();
  void refresh(File& file);
  bool save(File& file, const Change& change);
  Index add(const Change& change, bool is_winner);
  Index present_index();

  const LauncherSetup& setup_;
  std::mutex mutex_;
  std::vector<File> files_;
  std::shared_ptr<const Database> unsaved_ = std::make_shared<Database>();
  std::shared_ptr<const Database> shipped_;
  Databases older_winners_;
  Index index_;
  std::set<std::string> warnings_;
};

}  // namespace hiptune
