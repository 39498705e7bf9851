// The order in which a lookup tries configurations. The command and the exported header share it.
#pragma once

#include "database/pick_order.hpp"
#include "database/size_class.hpp"

namespace hiptune {

/// What one group of devices has at one size.
struct Point {
  MatchLevel level;
  /// In the order of Family::size_names.
  std::vector<std::int64_t> sizes;
  Records records;
};

struct Found {
  const Point* point;
  Pick pick;
  bool exact = false;
  bool is_checked = false;
};

/// The sizes that one pass covers, in the order of Family::size_names.
using Coverage = std::vector<SizeRange>;

/// Holds all of one family that could answer a query, at whichever sizes.
class LookupIndex {
 public:
  /// In all_queries(), this stands for any number of compute units that no record has.
  static constexpr int kOtherComputeUnits = -1;

  /// Returns the devices whose indices differ. The last has no name or architecture.
  static std::vector<DeviceQuery> all_queries(const Records& records);

  /// Reads all of the query but its kernel, precision and sizes, which have chosen the family.
  LookupIndex(Family family, const Query& query);
  LookupIndex(const LookupIndex&) = delete;
  LookupIndex& operator=(const LookupIndex&) = delete;
  ~LookupIndex() = default;

  const std::vector<std::string>& size_names() const { return family_.size_names; }
  /// Constraints see these for the sizes that are not given.
  const std::vector<std::int64_t>& smallest_sizes() const { return smallest_sizes_; }
  /// The points are ordered by their level.
  const std::vector<Point>& points() const { return points_; }
  /// The best comes first.
  std::vector<Pick> picks_at(const Point& point) const;
  /// Returns all that a pick's conditions read but the sizes.
  Scope scope_of(const Pick& pick) const;
  /// Returns the conditions of its record, and those of the problem as it is today.
  std::vector<std::string> conditions_of(const Pick& pick) const;
  /// Returns what each of its passes under the present problem covers.
  std::vector<Coverage> coverage_of(const Pick& pick) const;

  /// Prefers a pick that is checked for these sizes, all of which the family must have.
  std::optional<Found> find(const Assignment& sizes) const;
  /// Names the first pick that a condition rules out at these sizes, and that condition.
  std::string broken_condition(const Assignment& sizes) const;

 private:
  void add_level(MatchLevel level, const Records& group);
  Assignment completed(const Assignment& sizes) const;
  /// Returns infinity where a size that selects a case differs.
  double distance(const Point& point, const Assignment& sizes) const;

  Family family_;
  std::vector<std::int64_t> smallest_sizes_;
  /// Where nothing is known of the wanted device, each record's own stands in.
  std::optional<Target> device_;
  std::vector<Point> points_;
  /// The checks under the present problem, by each configuration that passed them.
  std::multimap<std::string, const Record*> passes_;
  /// There is one for each level.
  std::vector<KnownFailures> failures_;
};

}  // namespace hiptune
