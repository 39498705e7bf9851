#include "launcher/evidence_store.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "strategies/warm_start_from_databases.hpp"
#include "support/file_lock.hpp"

namespace hiptune {
namespace {

namespace fs = std::filesystem;

/// All zeros stands for a file that is missing or empty.
std::array<std::int64_t, 4> stamp_of(const Path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || status.st_size == 0) return {};
  return {status.st_size, static_cast<std::int64_t>(status.st_ino), status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec};
}

}  // namespace

EvidenceStore::EvidenceStore(const LauncherSetup& setup, bool on_gpu) : setup_(setup) {
  const LauncherOptions& options = setup.options;
  if (options.database) {
    File& own = files_.emplace_back(File{*options.database});
    refresh(own);
    const bool searches = options.when_untuned == WhenUntuned::tune_now ||
                          options.when_untuned == WhenUntuned::tune_in_background;
    std::error_code unreachable;
    if (!searches && !fs::exists(own.path, unreachable)) {
      const std::string fault = fmt::format("there is no database {}", own.path.string());
      if (options.requires_database) throw option_error("LauncherOptions::database", "{}", fault);
      warnings_.insert(fault);
    }
    if (options.requires_database && !own.damage.empty()) throw InputError(own.damage);
  }
  if (const std::optional<Path> cached = setup.cache_file(".json"))
    files_.push_back({*cached, true});
  if (const auto shipped = shipped_database_for(setup.problem, on_gpu);
      shipped && !options.tuning.without_priors)
    shipped_ = std::make_shared<Database>(Database::read(*shipped));
  if (setup.problem.has_arrays() && options.session.cache_folder) read_older_winners();
}

/// Python's Kernel of version 0.2 kept a file for each description of a kernel in this folder.
void EvidenceStore::read_older_winners() {
  std::error_code missing;
  for (const fs::directory_entry& file :
       fs::directory_iterator(*setup_.options.session.cache_folder / "python", missing)) {
    if (!file.path().filename().string().starts_with(setup_.problem.name + '-')) continue;
    try {
      older_winners_.push_back(std::make_shared<Database>(Database::read(file).transformed(
          [&](const Record& record) { return record.source_hash == setup_.adapted_source_hash; })));
    } catch (const InputError&) {
      // Its keys are searched again.
    }
  }
}

void EvidenceStore::refresh(File& file) {
  const Stamp stamp = stamp_of(file.path);
  if (std::exchange(file.stamp, stamp) == stamp) return;
  file.damage.clear();
  try {
    file.database =
        std::make_shared<Database>(stamp == Stamp{} ? Database() : Database::read(file.path));
    index_.reset();
  } catch (const InputError& error) {
    // A running application is better served by the records that it has than by none.
    file.damage = error.what();
    warnings_.insert(fmt::format("{}. {}", file.damage,
                                 file.is_cache ? "This file of the cache will be written anew"
                                               : "The database is left as it is"));
  }
}

EvidenceStore::Index EvidenceStore::present_index() {
  if (index_) return index_;
  Databases all = older_winners_;
  for (const File& file : files_) all.push_back(file.database);
  all.push_back(unsaved_);
  if (shipped_) all.push_back(shipped_);
  return index_ = std::make_shared<EvidenceIndex>(setup_, std::move(all), shipped_.get());
}

EvidenceStore::Index EvidenceStore::index() {
  const std::scoped_lock lock(mutex_);
  for (File& file : files_) refresh(file);
  return present_index();
}

bool EvidenceStore::save(File& file, const Change& change) {
  std::error_code reported_below;
  if (file.is_cache) fs::create_directories(file.path.parent_path(), reported_below);
  require_writable(file.path);
  // A rename would replace even a file that its owner has protected.
  if ((fs::status(file.path, reported_below).permissions() & fs::perms::owner_write) ==
      fs::perms::none)
    throw Error(fmt::format("{} is read-only", file.path.string()));
  const FileLock lock(file.path);
  refresh(file);
  if (!file.damage.empty() && !file.is_cache) throw Error(file.damage);
  const auto changed = std::make_shared<Database>(*file.database);
  if (!change(*changed)) return false;
  changed->write(file.path);
  file = {file.path, file.is_cache, stamp_of(file.path), changed};
  return true;
}

EvidenceStore::Index EvidenceStore::add(const Change& change, bool is_winner) {
  const std::scoped_lock lock(mutex_);
  const bool is_saved = std::ranges::any_of(files_, [&](File& file) {
    try {
      return save(file, change);
    } catch (const Error& error) {
      // A deployed database is often read-only, and the cache then serves for its checks.
      if (is_winner || file.is_cache)
        warnings_.insert(fmt::format("a {} could not be saved: {}",
                                     is_winner ? "winner" : "verdict", error.what()));
      return false;
    }
  });
  if (!is_saved) {
    const auto changed = std::make_shared<Database>(*unsaved_);
    change(*changed);
    unsaved_ = changed;
  }
  index_.reset();
  return present_index();
}

EvidenceStore::Index EvidenceStore::add_record(const Record& record) {
  return add(
      [&](Database& database) {
        database.add(record);
        return database.records().at(record.key()).evidence.definition_hash ==
               record.evidence.definition_hash;
      },
      true);
}

EvidenceStore::Index EvidenceStore::add_check(const Record& check) {
  return add(
      [&](Database& database) {
        database.add_check(check);
        return true;
      },
      false);
}

std::vector<std::string> EvidenceStore::warnings() {
  const std::scoped_lock lock(mutex_);
  return {warnings_.begin(), warnings_.end()};
}

}  // namespace hiptune
