// Tuned configurations by kernel, precision, device and size. docs/database.md describes the file.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "hiptune/results.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// What the database keeps of the runs that share a key, or of a launcher's checks of one call.
struct Record {
  struct Row {
    Value::List values;
    double time_ms = 0;
  };
  struct Failure {
    Value::List values;
    Status status = Status::wrong_result;
  };

  std::string kernel = {};
  Precision precision = {};
  /// A backend's name, or what CLBlast calls another maker.
  std::string vendor = {};
  Target device = {};
  Assignment sizes = {};
  std::string date = {};
  std::string source_hash = {};
  bool verified = true;
  /// Holds the problem's constraints and offers, which decide where else a row may be used.
  std::vector<std::string> conditions = {};
  /// The parameters' names, in the order of each row's values.
  std::vector<std::string> names = {};
  /// The winner's time in the final round.
  Timing timing = {};
  /// The winner comes first, and then the fastest others. They have the search's times.
  std::vector<Row> rows = {};
  /// The scalar arguments that do not follow from the sizes, such as beta.
  Assignment scalars = {};
  /// CLBlast's files and databases of format 1 have neither the method nor the compiler.
  std::optional<TimingMethod> method = {};
  std::string compiler = {};
  Objective objective = {};
  /// Names the sizes that the problem declares to be choices.
  std::vector<std::string> choices = {};
  /// See RunInfo::problem_hash.
  std::string problem_hash = {};
  std::vector<Failure> failures = {};
  /// Lists, for each parameter, the values that were tried.
  std::vector<Value::List> tried_values = {};
  /// Names each configuration that was tried. Only Database::add() reads it, and no file keeps it.
  std::set<std::string> tried = {};
  /// Database::add() numbers the records, which orders those of the same date.
  std::int64_t sequence = 0;
  Evidence evidence = {};

  /// A database has one record per key.
  std::string key() const;
  /// Returns the start of the key, which covers the kernel, the precision, the device and the
  /// sizes.
  std::string brief_key() const;
  /// Returns what messages call it.
  std::string title() const;
  /// Returns its scalars, and whatever else of its key is not the default.
  std::string circumstances() const;
  Assignment parameters(const Row& row) const;
  /// Returns the names of its parameters and sizes that the other record lacks.
  std::vector<std::string> names_beyond(const Record& other) const;
};

/// Throws InputError for a run that has no winner.
HIPTUNE_EXPORT Record record_of(const Results& results);
/// Reads a results file of hiptune's or of CLBlast's.
HIPTUNE_EXPORT Record record_from_file(const std::filesystem::path& path);

/// Drops features such as `:xnack-`, and spells sm_90a and CLBlast's SM9.0 as sm_90, as records do.
HIPTUNE_EXPORT std::string plain_architecture(std::string_view architecture);

/// The device that a configuration is wanted for. Any member may be left out.
struct DeviceQuery {
  std::string device = {};
  std::string architecture = {};
  /// Tells a partition from the whole device, which has the same name.
  int compute_units = 0;
};

struct Query {
  std::string kernel;
  /// The default is the kernel's only precision, or else 32.
  std::optional<Precision> precision = {};
  DeviceQuery device = {};
  Assignment sizes = {};
  /// A record must have these values. The scalars that are left out may have any.
  Assignment scalars = {};
  /// Without it any method will do, and the default one is preferred.
  std::optional<TimingMethod> method = {};
  Objective objective = {};
};

/// Returns whether the record has the query's scalars and, if the query names one, its method.
HIPTUNE_EXPORT bool has_circumstances(const Record& record, const Query& query);

/// Says what the device of the record has in common with the device of the query.
enum class MatchLevel { device, architecture, vendor, global };
template <>
inline constexpr std::array<std::string_view, 4> kNames<MatchLevel>{"device", "architecture",
                                                                    "vendor", "global"};

struct Match {
  Assignment parameters;
  MatchLevel level = MatchLevel::global;
  /// Set if it was measured at the sizes of the query, and not just at the nearest ones.
  bool exact_size = false;
  /// The configuration was measured in this run. The pointer is good until the database changes.
  const Record* record = nullptr;
  double time_ms = 0;
  /// True if it has passed under the present problem, at sizes that cover those of the query.
  bool is_checked = false;
};

/// How a record's source compares with that of the kernel's newest record. Hashes from before
/// version 0.3 cannot be compared with later ones.
enum class SourceState { current, older, unknown };
template <>
inline constexpr std::array<std::string_view, 3> kNames<SourceState>{"current", "older", "unknown"};

class Database {
 public:
  static Database read(const std::filesystem::path& path);
  /// Reads the file or starts a new one, and writes it back, while other writers are kept out.
  /// If `change` throws, the file stays as it was.
  static void update(const std::filesystem::path& path,
                     const std::function<void(Database&)>& change);
  /// Replaces the file atomically, without regard to other writers.
  void write(const std::filesystem::path& path) const;

  /// Returns the records by their keys.
  const std::map<std::string, Record>& records() const { return records_; }
  /// Returns the verdicts that launchers have stored. Their rows have no times.
  const std::map<std::string, Record>& checks() const { return checks_; }
  /// Adds the verdicts to those of earlier checks of the same call.
  void add_check(Record check);

  // add() and remove() return what happened, as lines for the user.
  std::vector<std::string> add(Record record);
  std::vector<std::string> remove(const std::function<bool(const Record&)>& unwanted);
  /// Returns the records for which `change` returns true, as it leaves them.
  Database transformed(const std::function<bool(Record&)>& change) const;

  /// Prefers a configuration that is checked for the sizes, and returns nothing where no stored one
  /// suits the query. Throws Error where the kernel
  /// has no record in that precision, and InputError for an unknown size.
  std::optional<Match> lookup(const Query& query) const;
  /// Says which part of a query kept lookup() from finding anything.
  std::string why_no_match(const Query& query) const;
  /// Returns a C++ header that holds the records and the same lookup. Throws Error for a constraint
  /// that the header cannot hold.
  std::string header_text() const;

  /// Returns the record that shows what the kernel is like today, or null.
  const Record* newest(const std::string& kernel, const Precision& precision) const;
  /// Returns whether the kernel's parameters have changed since the record was made, or its source
  /// and the names of its sizes. Lookups leave such records out.
  bool is_outdated(const Record& record) const;
  SourceState source_state(const Record& record) const;
  bool has_older_source(const Record& record) const {
    return source_state(record) == SourceState::older;
  }
  /// Returns whether the kernel's newest record for that vendor names another compiler or version.
  bool has_other_compiler(const Record& record) const;

 private:
  std::int64_t next_sequence() const;
  void find_newest();
  const Record* newest_with_compiler(const Record& like) const;
  std::vector<std::string> changes_in(const Record& added) const;

  std::map<std::string, Record> records_;
  std::map<std::string, Record> checks_;
  /// By kernel and precision, and by those and the vendor among the records that name a compiler.
  std::map<std::pair<std::string, int>, std::string> newest_keys_;
  std::map<std::tuple<std::string, int, std::string>, std::string> newest_keys_with_compiler_;
};

}  // namespace hiptune
