// The append-only record from which a run resumes. docs/recovery.md describes the file.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hiptune/observer.hpp"
#include "results/journal_history.hpp"
#include "support/descriptor.hpp"

namespace hiptune {

class Journal : public Observer {
 public:
  struct Opening {
    std::vector<Trial> trials;
    /// Says what the user should know of an earlier run.
    std::string note;
  };

  /// Locks `<output>.journal`. Throws Error where another run holds it.
  /// A job may resume on other machines, so a new boot says nothing of what it was running.
  explicit Journal(const Path& output, bool of_a_job = false);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() override;

  const Path& path() const { return path_; }

  /// Each row records those of these files that no earlier row has, since only the compiles tell
  /// which headers a source includes. The list may grow, and must outlive the last row.
  void watch(const FileHashes& included_files) { included_files_ = &included_files; }

  /// Returns whether it records a finished run whose rows still hold.
  bool is_finished(const Fingerprint& fingerprint) const;

  void continue_even_if_finished() { always_continues_ = true; }
  /// For a journal that only saves time, so that a full disk must not end the run.
  void ignore_write_errors() { ignores_write_errors_ = true; }

  /// The launch of a trial that `has_run_before` does not wait for the disk, which can take 10 ms.
  void trust(std::function<bool(const Trial&)> has_run_before) {
    has_run_before_ = std::move(has_run_before);
  }

  /// Continues the earlier run if that is right, or else keeps a copy and starts anew. Only rows
  /// that are `in_space` are returned, but the others stay for a run that has them again.
  Opening open(const Fingerprint& fingerprint, const RunInfo& run, bool fresh,
               const std::function<bool(const Trial&)>& in_space);

  /// The record is on the disk before this returns, since the launch may take the machine down.
  void on_launch(const Trial& trial) override;
  void on_trial(const Results& results) override { add(results.trials.back()); }
  /// A later record of a configuration replaces an earlier one.
  void on_revision(const Trial& trial) override { add(trial); }
  void on_finish(const Results& results) override;

 private:
  std::string whole_lines() const;
  std::vector<Trial> crashes_in(const JournalHistory& history) const;
  void start_anew(const Fingerprint& fingerprint, const FileHashes& included_files,
                  const std::vector<Trial>& trials);
  void add(const Trial& trial);
  void append(const std::string& line);
  void cut_to(std::size_t bytes);

  Path path_;
  Descriptor file_;
  std::function<bool(const Trial&)> has_run_before_;
  bool always_continues_ = false;
  bool ignores_write_errors_ = false;
  std::string boot_;
  const FileHashes* included_files_ = nullptr;
  FileHashes recorded_files_;
};

}  // namespace hiptune
