#include "strategies/warm_start_from_databases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "database/record.hpp"
#include "strategies/warm_start_from_sizes.hpp"
#include "support/figures.hpp"

namespace hiptune {
namespace {

/// Each prior has a model of its own, which takes time to fit.
constexpr std::size_t kMostPriors = 5;

bool bears_on(const Record& record, const Instance& instance, const Objective& objective) {
  const auto is_half = [](const Precision& precision) {
    return precision.name == "16" || precision.name == "bf16";
  };
  // A CPU's times say nothing about a GPU, and the rows hold no other metric than time.
  return record.kernel == instance.problem().name &&
         (record.precision == instance.precision() ||
          (is_half(record.precision) && is_half(instance.precision()))) &&
         record.device.is_gpu() == instance.target().is_gpu() && objective.is_least_time() &&
         record.objective == objective &&
         std::ranges::all_of(instance.space().parameters(), [&](const Parameter& parameter) {
           return std::ranges::count(record.names, parameter.name) > 0;
         });
}

/// Another model of one architecture counts like a size that is twice as large, and another
/// architecture like one that is twenty times as large.
double distance_to(const Record& record, const Instance& instance) {
  constexpr std::array kByLevel{0.0, 0.7, 3.0, 3.0};
  return size_distance(record.sizes, instance.sizes()) +
         kByLevel.at(static_cast<std::size_t>(match_level(record, instance.target())));
}

Recording recording_of(const Record& record, double distance) {
  Recording recording{.file = record.title(), .weight = weight_at(distance)};
  // The final round may have overturned the search's order.
  const double winner_ms = std::ranges::min(record.rows, {}, &Record::Row::time_ms).time_ms;
  for (const Record::Row& row : record.rows) {
    const double ms = recording.trials.empty() ? winner_ms : row.time_ms;
    recording.trials.push_back(
        {.parameters = record.parameters(row), .timing = Timing{ms, ms, ms, 1}});
  }
  return recording;
}

}  // namespace

std::optional<Path> shipped_database_for(const ProblemDefinition& problem, bool on_gpu) {
  return on_gpu && std::filesystem::exists(problem.records) ? std::optional(problem.records)
                                                            : std::nullopt;
}

std::optional<std::string> warm_start_from_databases(const std::vector<const Database*>& databases,
                                                     const Instance& instance,
                                                     SearchOptions& options) {
  std::multimap<double, const Record*> by_distance;
  for (const Database* database : databases) {
    for (const auto& [key, record] : database->records()) {
      if (bears_on(record, instance, options.objective))
        by_distance.emplace(distance_to(record, instance), &record);
    }
  }
  // Take one record per device first: agreement between devices predicts a new device best.
  // The user's own files come on top, but a sweep's earlier shapes take the place of records.
  const std::size_t given = options.is_one_of_many ? 0 : options.warm_start.size();
  std::set<std::string> devices;
  std::set<const Record*> taken;
  for (const bool only_new_devices : {true, false}) {
    for (const auto& [distance, record] : by_distance) {
      if (options.warm_start.size() >= kMostPriors + given || taken.contains(record)) continue;
      if (!devices.insert(record->device.name).second && only_new_devices) continue;
      taken.insert(record);
      options.warm_start.push_back(recording_of(*record, distance));
      options.knows_this_device |=
          match_level(*record, instance.target()) <= MatchLevel::architecture &&
          distance < kFarthestTrusted;
    }
  }
  if (taken.empty()) return std::nullopt;
  return fmt::format("Starting from {} of {}; {} starts from nothing",
                     counted(static_cast<double>(taken.size()), "database record"),
                     counted(static_cast<double>(devices.size()), "device"),
                     option_name("Options::without_priors"));
}

}  // namespace hiptune
