#include "database/shelf.hpp"

#include <cmath>
#include <set>

namespace hiptune {
namespace {

/// Those whose limits and features a constraint can rely on.
constexpr std::array kKnownArchitectures{
    "gfx900",  "gfx906",  "gfx908",  "gfx90a",  "gfx942",  "gfx950", "gfx1030",
    "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201", "sm_70",  "sm_75",
    "sm_80",   "sm_86",   "sm_87",   "sm_89",   "sm_90",   "sm_100", "sm_120"};
/// What stands for the other architectures that start so.
constexpr std::array kFamilies{"gfx1", "gfx", "sm_"};

std::optional<Target> typical_device(const std::string& architecture) {
  if (std::ranges::count(kKnownArchitectures, architecture) > 0)
    return target_for_architecture(architecture);
  for (const char* family : kFamilies) {
    if (architecture.starts_with(family)) return target_for_architecture(family);
  }
  return std::nullopt;
}

std::vector<const Record*> usable_records(const Database& database, const Record& newest) {
  std::vector<const Record*> records;
  for (const auto& [key, record] : database.records()) {
    if (record.kernel == newest.kernel && record.precision == newest.precision &&
        !database.is_outdated(record))
      records.push_back(&record);
  }
  return records;
}

/// First what passed in the most runs, and among those what lies least behind each run's best.
std::vector<Pick> common_order(const std::vector<const Record*>& runs) {
  struct Standing {
    Pick pick;
    int runs = 0;
    double lag = 0;
  };
  std::vector<Standing> standings;
  std::map<std::string, std::size_t> places;
  for (const Record* run : runs) {
    for (const Record::Row& row : run->rows) {
      Assignment parameters = run->parameters(row);
      std::ranges::sort(parameters, {}, &Assignment::value_type::first);
      const std::size_t place =
          places.emplace(describe(parameters), standings.size()).first->second;
      if (place == standings.size()) standings.push_back({{run, &row}});
      ++standings[place].runs;
      // The final round may have overturned the search's order.
      standings[place].lag += std::max(std::log(row.time_ms / run->rows[0].time_ms), 0.0);
    }
  }
  std::ranges::stable_sort(standings, {},
                           [](const Standing& s) { return std::pair(-s.runs, s.lag); });
  std::vector<Pick> picks;
  picks.reserve(standings.size());
  for (const Standing& standing : standings) picks.push_back(standing.pick);
  return picks;
}

bool admits(const Record& record, const Scope& scope, std::map<std::string, Expression>& parsed) {
  try {
    return std::ranges::all_of(record.conditions, [&](const std::string& text) {
      return parsed.try_emplace(text, text).first->second.evaluate(scope).truth();
    });
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::vector<Asker> Shelf::all_askers(const Database& database, const Record& newest) {
  std::set<std::pair<std::string, std::string>> devices;
  std::set<std::string> architectures(kKnownArchitectures.begin(), kKnownArchitectures.end());
  std::vector<Asker> askers;
  for (const Record* record : usable_records(database, newest)) {
    const Target& device = record->device;
    if (!device.name.empty() && devices.emplace(device.name, device.architecture).second)
      askers.push_back({device.name, device.architecture});
    if (!device.architecture.empty()) architectures.insert(device.architecture);
  }
  for (const std::string& architecture : architectures) askers.push_back({{}, architecture});
  for (const std::string family : kFamilies) askers.push_back({{}, family + '*'});
  askers.emplace_back();
  return askers;
}

Shelf::Shelf(const Database& database, const Record& newest, const Asker& asker) {
  const std::vector<const Record*> all = usable_records(database, newest);
  for (const auto& [name, size] : newest.sizes) size_names_.push_back(name);
  smallest_sizes_.assign(size_names_.size(), INT64_MAX);
  const auto those = [&](auto belongs) {
    std::vector<const Record*> group;
    std::ranges::copy_if(all, std::back_inserter(group),
                         [&](const Record* record) { return belongs(*record); });
    return group;
  };
  std::string architecture = plain_architecture(asker.architecture);
  std::vector<const Record*> same_device = those([&](const Record& record) {
    return !asker.device.empty() && record.device.name == asker.device &&
           (architecture.empty() || record.device.architecture == architecture);
  });
  if (!same_device.empty()) architecture = same_device[0]->device.architecture;
  std::erase_if(same_device,
                [&](const Record* record) { return record->device.architecture != architecture; });
  const std::vector<const Record*> same_architecture = those([&](const Record& record) {
    return !architecture.empty() && record.device.architecture == architecture;
  });
  const std::vector<const Record*>& nearest = same_device.empty() ? same_architecture : same_device;
  device_ = nearest.empty() ? typical_device(architecture) : nearest[0]->device;
  const std::string vendor = !nearest.empty() ? nearest[0]->vendor
                             : device_        ? std::string(name_of(device_->backend))
                                              : "";
  // The cpu backend's times must not shape a default for GPUs.
  const std::vector<const Record*> gpus =
      those([](const Record& record) { return record.device.backend != Backend::cpu; });
  add_level(Level::device, same_device);
  add_level(Level::architecture, same_architecture);
  add_level(Level::vendor, those([&](const Record& record) { return record.vendor == vendor; }));
  add_level(Level::global, gpus.empty() ? all : gpus);
}

void Shelf::add_level(Level level, const std::vector<const Record*>& group) {
  std::map<std::vector<std::int64_t>, std::vector<const Record*>> by_size;
  for (const Record* record : group) {
    const Scope own = extended({}, record->sizes);
    std::vector<std::int64_t> sizes;
    for (std::size_t i = 0; i < size_names_.size(); ++i) {
      sizes.push_back(own.at(size_names_[i]).integer());
      smallest_sizes_[i] = std::min(smallest_sizes_[i], sizes[i]);
    }
    by_size[sizes].push_back(record);
  }
  for (const auto& [sizes, runs] : by_size) points_.push_back({level, sizes, common_order(runs)});
}

Scope Shelf::scope_of(const Pick& pick) const {
  const Record& record = *pick.record;
  return extended(built_in_names(device_.value_or(record.device), record.precision),
                  record.parameters(*pick.row));
}

std::optional<Found> Shelf::find(const Assignment& sizes) const {
  Assignment all;
  for (const std::string& name : size_names_) all.emplace_back(name, smallest_sizes_[all.size()]);
  std::vector<std::size_t> given;
  for (const auto& [name, size] : sizes) {
    const std::size_t place = std::ranges::find(size_names_, name) - size_names_.begin();
    if (place == all.size())
      throw InputError("--size: {}", unknown_name("size", name, size_names_));
    all[place].second = size;
    given.push_back(place);
  }
  std::ranges::sort(given);
  std::map<std::string, Expression> parsed;
  std::optional<Found> found;
  double least = HUGE_VAL;
  for (const Point& point : points_) {
    if (found && found->point->level != point.level) break;
    double distance = 1;
    for (const std::size_t i : given) {
      const double asked = all[i].second.number();
      const auto held = static_cast<double>(point.sizes[i]);
      distance *= std::max(asked, held) / std::min(asked, held);
    }
    if (distance >= least) continue;
    const auto pick = std::ranges::find_if(point.picks, [&](const Pick& one) {
      return admits(*one.record, extended(scope_of(one), all), parsed);
    });
    if (pick == point.picks.end()) continue;
    least = distance;
    found = {&point, *pick, std::ranges::equal(point.sizes, all, {}, {}, [](const auto& size) {
               return size.second.integer();
             })};
  }
  return found;
}

}  // namespace hiptune
