#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "support/descriptor.hpp"

namespace hiptune {

/// All that a row's verdict and time depend on: what to call each part, and a hash or text of it.
using Fingerprint = std::vector<std::pair<std::string, std::string>>;

/// The append-only record from which a run resumes. docs/recovery.md describes the file.
class Journal {
 public:
  struct Opening {
    std::vector<Trial> trials;
    /// What the user should know of an earlier run.
    std::string note;
  };

  /// Locks `<output>.journal`. Throws Error where another run holds it.
  /// A job may resume on other machines, so a new boot says nothing of what it was running.
  explicit Journal(const Path& output, bool of_a_job = false);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  const Path& path() const { return path_; }

  /// Continues the earlier run if that is right, or else starts anew.
  Opening open(const Fingerprint& fingerprint, const RunInfo& run, bool fresh);
  /// On the disk before it returns, since the launch may take the machine down.
  void launching(const Assignment& parameters);
  /// A later record of a configuration replaces an earlier one.
  void add(const Trial& trial);
  void close(StopReason reason, const RunInfo& run);

 private:
  void append(const std::string& line);
  void cut_to(std::size_t bytes);

  Path path_;
  Descriptor file_;
  std::string boot_;
};

}  // namespace hiptune
