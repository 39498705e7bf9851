#include "results/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cstring>

#include "results/numbered_copies.hpp"
#include "results/trial_json.hpp"
#include "support/messages.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxBytes = 2048 * kMiB;

}  // namespace

Journal::Journal(const Path& output, bool of_a_job)
    : path_(output.string() + ".journal"),
      file_(::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)),
      boot_(of_a_job ? "" : trimmed(read_bytes("/proc/sys/kernel/random/boot_id", kMiB))) {
  if (!file_)
    throw InputError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  // Some cluster file systems have no locks, which must not keep their users from tuning.
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(fmt::format("another run is writing {}; wait for it, or choose another {}",
                            output.string(), option_name("Options::output")));
  }
}

Journal::~Journal() {
  // A run that was refused before it began leaves nothing behind.
  if (::lseek(file_.get(), 0, SEEK_END) == 0) ::unlink(path_.c_str());
  // A forked child may still have the descriptor.
  ::flock(file_.get(), LOCK_UN);
}

std::string Journal::whole_lines() const {
  std::string text = read_bytes(path_, kMaxBytes);
  // What follows the last line break was torn by a kill.
  text.resize(text.rfind('\n') + 1);
  return text;
}

bool Journal::is_finished(const Fingerprint& fingerprint) const {
  const JournalHistory history(whole_lines(), path_);
  return history.is_finished() && history.differences(fingerprint).empty();
}

std::vector<Trial> Journal::crashes_in(const JournalHistory& history) const {
  std::vector<Trial> crashes;
  for (const auto& [key, launch] : history.open_launches()) {
    // One kill during a launch that was on time is more likely the user's doing than the kernel's.
    if ((launch.boot == boot_ || launch.boot.empty() || boot_.empty()) && launch.count < 2)
      continue;
    crashes.push_back({launch.parameters, Status::crashed,
                       "it was running when an earlier run went down, and is not tried again"});
  }
  return crashes;
}

Journal::Opening Journal::open(const Fingerprint& fingerprint, const RunInfo& run, bool fresh,
                               const std::function<bool(const Trial&)>& in_space) {
  const std::string text = fresh ? std::string() : whole_lines();
  const JournalHistory history(text, path_);
  const std::vector<std::string> changed = history.differences(fingerprint);
  Opening opening;
  if (!changed.empty()) {
    if (!history.is_finished() && !history.trials().empty()) {
      const Path kept = path_.string() + ".old";
      replace_file(kept, text);
      opening.note =
          fmt::format("Not resuming: the unfinished run differs in {}. Its rows are in {}",
                      fmt::join(changed, ", "), kept.string());
    }
    start_anew(fingerprint, {}, {});
    return opening;
  }

  std::vector<Trial> outside;
  for (const Trial& trial : history.trials())
    (in_space(trial) ? opening.trials : outside).push_back(trial);
  if (!always_continues_ &&
      !history.continues_in(run, static_cast<double>(opening.trials.size()))) {
    start_anew(fingerprint, history.included_files(), outside);
    return {};
  }
  if (history.format() == kJournalFormat) {
    cut_to(text.size());
  } else {
    start_anew(fingerprint, history.included_files(), history.trials());
  }
  for (const Trial& crash : crashes_in(history)) {
    add(crash);
    std::erase_if(opening.trials,
                  [&](const Trial& trial) { return trial.parameters == crash.parameters; });
    if (in_space(crash)) opening.trials.push_back(crash);
  }
  return opening;
}

void Journal::start_anew(const Fingerprint& fingerprint, const FileHashes& included_files,
                         const std::vector<Trial>& trials) {
  // A journal without rows must not push one that has some out of the copies.
  if (!std::filesystem::is_empty(path_) && (!is_of_kind(path_, FileKind::journal) ||
                                            whole_lines().find("\"trial\"") != std::string::npos))
    keep_numbered_copy(path_, FileKind::journal);
  cut_to(0);
  Json header{{"format", kJournalFormat}, {"fingerprint", Json::object()}};
  for (const auto& [name, value] : fingerprint) header["fingerprint"][name] = value;
  if (!trials.empty() && !included_files.empty()) header["included_files"] = included_files;
  append(json_text(header));
  for (const Trial& trial : trials) add(trial);
}

void Journal::on_launch(const Trial& trial) {
  append(json_text({{"launching", object_of(trial.parameters)}, {"boot", boot_}}));
  if (has_run_before_ && has_run_before_(trial)) return;
  if (::fdatasync(file_.get()) != 0 && !ignores_write_errors_) {
    throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }
}

void Journal::add(const Trial& trial) {
  Json line{{"trial", json_of(trial)}};
  if (included_files_ != nullptr && included_files_->size() > recorded_files_.size()) {
    for (const auto& [file, hash] : *included_files_) {
      if (recorded_files_.emplace(file, hash).second) line["included_files"][file] = hash;
    }
  }
  append(json_text(line));
}

void Journal::on_finish(const Results& results) {
  const RunInfo& run = results.run;
  // A run whose last step failed counts as unfinished, so that the same command does only that
  // again.
  const StopReason reason = results.failure.empty() ? results.stop_reason : StopReason::failed;
  append(json_text({{"stopped", name_of(reason)},
                    {"planned", run.planned},
                    {"time_limit_s", run.time_limit_s},
                    {"parameters", json_of(run.parameters)}}));
}

void Journal::append(const std::string& line) {
  const off_t end = ::lseek(file_.get(), 0, SEEK_END);
  try {
    write_all(file_.get(), line + '\n', path_.string());
  } catch (const Error&) {
    // Half a line must not come to stand before a whole one.
    cut_to(end);
    if (!ignores_write_errors_) throw;
  }
}

void Journal::cut_to(std::size_t bytes) {
  if (::ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0 && !ignores_write_errors_) {
    throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }
}

}  // namespace hiptune
