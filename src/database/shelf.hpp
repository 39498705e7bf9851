// The order in which a lookup tries configurations. The command and the exported header share it.
#pragma once

#include "database/database.hpp"

namespace hiptune {

enum class Level { device, architecture, vendor, global };
template <>
inline constexpr std::array<std::string_view, 4> kNames<Level>{"device", "architecture", "vendor",
                                                               "global"};

/// Who asks. Either may be empty.
struct Asker {
  std::string device;
  std::string architecture;
};

/// A configuration, and a run in which it passed.
struct Pick {
  const Record* record;
  const Record::Row* row;

  double time_ms() const { return row == record->rows.data() ? record->timing.time : row->time_ms; }
};

/// What one group of devices has at one size, best first.
struct Point {
  Level level;
  /// In the order of Shelf::size_names.
  std::vector<std::int64_t> sizes;
  std::vector<Pick> picks;
};

struct Found {
  const Point* point;
  Pick pick;
  bool exact = false;
};

/// All of one kernel and precision that could serve an asker.
class Shelf {
 public:
  /// The askers whose shelves differ. The last has no device or architecture.
  static std::vector<Asker> all_askers(const Database& database, const Record& newest);

  Shelf(const Database& database, const Record& newest, const Asker& asker);

  const std::vector<std::string>& size_names() const { return size_names_; }
  /// What constraints see for a size that is not given.
  const std::vector<std::int64_t>& smallest_sizes() const { return smallest_sizes_; }
  /// By level.
  const std::vector<Point>& points() const { return points_; }
  /// All that a pick's conditions read but the sizes.
  Scope scope_of(const Pick& pick) const;

  /// Throws InputError for an unknown size.
  std::optional<Found> find(const Assignment& sizes) const;

 private:
  void add_level(Level level, const std::vector<const Record*>& group);

  std::vector<std::string> size_names_;
  std::vector<std::int64_t> smallest_sizes_;
  /// Where nothing is known of the asker's device, each record's own stands in.
  std::optional<Target> device_;
  std::vector<Point> points_;
};

}  // namespace hiptune
