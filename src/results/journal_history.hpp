// What the lines of a journal come to, and whether a run may go on from there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expression/json_place.hpp"
#include "hiptune/results.hpp"
#include "support/file_hashes.hpp"

namespace hiptune {

inline constexpr int kJournalFormat = 2;

/// Lists all that a row's verdict and time depend on. Each part has a name, and a hash or a text.
using Fingerprint = std::vector<std::pair<std::string, std::string>>;

class JournalHistory {
 public:
  /// The launches of one configuration that nothing was heard of again.
  struct OpenLaunch {
    Assignment parameters;
    std::string boot;
    int count = 0;
  };

  /// Throws an InputError that names the path and the line.
  JournalHistory(std::string_view text, const Path& path);

  int format() const { return format_; }
  const std::vector<Trial>& trials() const { return trials_; }
  const std::map<std::string, OpenLaunch>& open_launches() const { return launches_; }
  const FileHashes& included_files() const { return included_files_; }
  bool is_finished() const;

  /// Names what has changed since the rows were measured.
  std::vector<std::string> differences(const Fingerprint& now) const;
  /// A finished run goes on only where there is more to try: it was held back and is now given
  /// more, or its space has grown. `reusable` of its rows lie in the space of `run`.
  bool continues_in(const RunInfo& run, double reusable) const;

 private:
  void read(const JsonPlace& line);
  void add(Trial trial);
  bool matches(const std::string& part, const std::string& now) const;
  bool has_new_values(const RunInfo& run) const;

  /// Zero until the first line has been read.
  int format_ = 0;
  std::map<std::string, std::string> fingerprint_;
  std::vector<Trial> trials_;
  std::map<std::string, std::size_t> places_;
  std::map<std::string, OpenLaunch> launches_;
  FileHashes included_files_;
  std::optional<StopReason> stopped_;
  double planned_ = 0;
  double time_limit_s_ = 0;
  std::map<std::string, Value::List> values_;
};

}  // namespace hiptune
