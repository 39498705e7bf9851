#include "database/lookup_index.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "hiptune/expression.hpp"

namespace hiptune {
namespace {

/// A constraint can rely on the limits and features of these.
constexpr std::array kKnownArchitectures{
    "gfx900",  "gfx906",  "gfx908",  "gfx90a",  "gfx942",  "gfx950", "gfx1030",
    "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201", "sm_70",  "sm_75",
    "sm_80",   "sm_86",   "sm_87",   "sm_89",   "sm_90",   "sm_100", "sm_120"};
/// Each of these stands for the other architectures whose names start with it.
constexpr std::array kFamilies{"gfx1", "gfx", "sm_"};

std::optional<Target> typical_device(const std::string& architecture) {
  if (std::ranges::count(kKnownArchitectures, architecture) > 0)
    return target_for_architecture(architecture);
  for (const char* family : kFamilies) {
    if (architecture.starts_with(family)) return target_for_architecture(family);
  }
  return std::nullopt;
}

using DeviceIdentity = std::tuple<std::string, std::string, int, int>;

DeviceIdentity identity_of(const Target& device) {
  return {device.name, device.architecture, device.wave_size, device.compute_units};
}

}  // namespace

std::vector<DeviceQuery> LookupIndex::all_queries(const Records& records) {
  std::set<std::tuple<std::string, std::string, int>> devices;
  std::set<std::string> architectures(kKnownArchitectures.begin(), kKnownArchitectures.end());
  std::vector<DeviceQuery> queries;
  for (const Record* record : records) {
    const Target& device = record->device;
    for (const int units : {0, device.compute_units}) {
      if (!device.name.empty() && devices.emplace(device.name, device.architecture, units).second)
        queries.push_back({device.name, device.architecture, units});
    }
    if (!device.architecture.empty()) architectures.insert(device.architecture);
  }
  for (const DeviceQuery& known : std::vector(queries)) {
    if (known.compute_units == 0)
      queries.push_back({known.device, known.architecture, kOtherComputeUnits});
  }
  for (const std::string& architecture : architectures) queries.push_back({{}, architecture});
  for (const std::string family : kFamilies) queries.push_back({{}, family + '*'});
  queries.emplace_back();
  return queries;
}

LookupIndex::LookupIndex(Family family, const Query& query) : family_(std::move(family)) {
  const Records all = records_where(family_.records, [&](const Record& record) {
    return record.objective == query.objective && has_circumstances(record, query) &&
           record.evidence.has_plain_buffers();
  });
  smallest_sizes_.assign(size_names().size(), INT64_MAX);
  const DeviceQuery& wanted = query.device;
  std::string architecture = plain_architecture(wanted.architecture);
  Records same_name = records_where(all, [&](const Record& record) {
    return !wanted.device.empty() && record.device.name == wanted.device &&
           (architecture.empty() || record.device.architecture == architecture);
  });
  if (!same_name.empty()) architecture = same_name[0]->device.architecture;
  const Records same_architecture = records_where(all, [&](const Record& record) {
    return !architecture.empty() && record.device.architecture == architecture;
  });
  std::erase_if(same_name,
                [&](const Record* record) { return record->device.architecture != architecture; });
  const Records same_device = records_where(same_name, [&](const Record& record) {
    return wanted.compute_units == 0 || record.device.compute_units == wanted.compute_units;
  });
  const Records& nearest = same_device.empty() ? same_architecture : same_device;
  device_ = nearest.empty() ? typical_device(architecture) : nearest[0]->device;
  // A partition's record may sort first, but the name alone stands for the whole device.
  for (const Record* record : same_device)
    device_->compute_units = std::max(device_->compute_units, record->device.compute_units);
  const std::string vendor = !nearest.empty() ? nearest[0]->vendor
                             : device_        ? std::string(name_of(device_->backend))
                                              : "";
  // The cpu backend's times must not shape a default for GPUs.
  const Records gpus =
      records_where(all, [](const Record& record) { return record.device.is_gpu(); });
  // What failed on a nearer device stays ruled out at the wider levels. A wrong result is wrong
  // however the run was timed and ranked.
  KnownFailures failures(family_);
  const auto is_like_call = [&](const Record& record) {
    return has_circumstances(record, {.scalars = query.scalars}) &&
           record.evidence.has_plain_buffers();
  };
  Records same_scalars = records_where(family_.records, is_like_call);
  for (const Record* check : records_where(family_.checks, is_like_call)) {
    same_scalars.push_back(check);
    if (!family_.is_current(*check)) continue;
    for (const Record::Row& row : check->rows)
      passes_.emplace(configuration_key(*check, row.values), check);
  }
  for (const auto& [level, group] :
       {std::pair{MatchLevel::device, same_device},
        {MatchLevel::architecture, same_architecture},
        {MatchLevel::vendor,
         records_where(all, [&](const Record& record) { return record.vendor == vendor; })},
        {MatchLevel::global, gpus.empty() ? all : gpus}}) {
    std::set<DeviceIdentity> devices;
    for (const Record* record : group) devices.insert(identity_of(record->device));
    failures.add(records_where(same_scalars, [&](const Record& record) {
      return devices.contains(identity_of(record.device));
    }));
    failures_.push_back(failures);
    add_level(level, group);
  }
}

void LookupIndex::add_level(MatchLevel level, const Records& group) {
  std::map<std::vector<std::int64_t>, Records> by_size;
  for (const Record* record : group) {
    const Scope own = extended({}, record->sizes);
    std::vector<std::int64_t> sizes;
    for (std::size_t i = 0; i < size_names().size(); ++i) {
      sizes.push_back(own.at(size_names()[i]).integer());
      smallest_sizes_[i] = std::min(smallest_sizes_[i], sizes[i]);
    }
    by_size[sizes].push_back(record);
  }
  for (const auto& [sizes, runs] : by_size) points_.push_back({level, sizes, runs});
}

std::vector<Pick> LookupIndex::picks_at(const Point& point) const {
  return ranked_picks(point.records, failures_.at(static_cast<std::size_t>(point.level)));
}

Scope LookupIndex::scope_of(const Pick& pick) const {
  const Record& record = *pick.record;
  return extended(built_in_names(device_.value_or(record.device), record.precision),
                  record.parameters(*pick.row));
}

std::vector<std::string> LookupIndex::conditions_of(const Pick& pick) const {
  std::vector<std::string> conditions = pick.record->conditions;
  if (family_.is_current(*pick.record) || family_.newest->evidence.is_of_older_kind())
    return conditions;
  for (const std::string& text : family_.newest->conditions) {
    if (std::ranges::count(conditions, text) == 0) conditions.push_back(text);
  }
  return conditions;
}

std::vector<Coverage> LookupIndex::coverage_of(const Pick& pick) const {
  const Record& record = *pick.record;
  Records passes;
  if (family_.is_current(record) && (record.verified || record.evidence.judge != Judge::none))
    passes.push_back(&record);
  const auto [first, last] = passes_.equal_range(configuration_key(record, pick.row->values));
  for (auto entry = first; entry != last; ++entry) {
    if (identity_of(entry->second->device) == identity_of(record.device))
      passes.push_back(entry->second);
  }
  std::vector<Coverage> all;
  for (const Record* pass : passes) {
    const SizeClasses classes(record.parameters(*pick.row), pass->evidence.limits);
    const Scope sizes = extended({}, pass->sizes);
    Coverage& coverage = all.emplace_back();
    for (const std::string& name : size_names()) {
      const std::int64_t size = sizes.at(name).integer();
      coverage.push_back(pick.exact_size_only || family_.is_choice[coverage.size()]
                             ? SizeRange::only(size)
                         : pass->evidence.any_size ? SizeRange{}
                                                   : classes.covered_by(size));
    }
  }
  return all;
}

Assignment LookupIndex::completed(const Assignment& sizes) const {
  Assignment all;
  for (const std::string& name : size_names()) all.emplace_back(name, smallest_sizes_[all.size()]);
  for (const auto& [name, size] : sizes) all.at(family_.place_of(name)).second = size;
  return all;
}

double LookupIndex::distance(const Point& point, const Assignment& sizes) const {
  double product = 1;
  // The header multiplies in this order too, and so rounds alike.
  for (std::size_t i = 0; i < size_names().size(); ++i) {
    const auto given = std::ranges::find(sizes, size_names()[i], &Assignment::value_type::first);
    if (given == sizes.end()) continue;
    const double asked = given->second.number();
    const auto held = static_cast<double>(point.sizes[i]);
    if (family_.is_choice[i] && asked != held) return HUGE_VAL;
    product *= size_ratio(asked, held);
  }
  return product;
}

std::optional<Found> LookupIndex::find(const Assignment& sizes) const {
  const Assignment all = completed(sizes);
  std::multimap<std::pair<MatchLevel, double>, const Point*> nearest_first;
  for (const Point& point : points_) {
    if (const double own = distance(point, sizes); !std::isinf(own))
      nearest_first.emplace(std::pair(point.level, own), &point);
  }
  const auto covers = [&](const Coverage& coverage) {
    return std::ranges::all_of(sizes, [&](const auto& size) {
      return coverage[family_.place_of(size.first)].holds(size.second.integer());
    });
  };
  ParsedConditions parsed;
  std::optional<Found> nearest;
  for (const auto& [rank, point] : nearest_first) {
    const bool exact = std::ranges::equal(point->sizes, all, {}, {},
                                          [](const auto& size) { return size.second.integer(); });
    for (const Pick& pick : picks_at(*point)) {
      const bool is_checked = std::ranges::any_of(coverage_of(pick), covers);
      if ((pick.exact_size_only && !exact) || (nearest && !is_checked)) continue;
      const Scope scope = extended(scope_of(pick), all);
      const auto is_met = [&](const std::string& text) {
        return holds(parsed.try_emplace(text, text).first->second, scope);
      };
      if (!std::ranges::all_of(conditions_of(pick), is_met)) continue;
      nearest = Found{.point = point, .pick = pick, .exact = exact, .is_checked = is_checked};
      if (is_checked) return nearest;
    }
  }
  return nearest;
}

std::string LookupIndex::broken_condition(const Assignment& sizes) const {
  for (const Point& point : points_) {
    if (std::isinf(distance(point, sizes))) continue;
    for (const Pick& pick : picks_at(point)) {
      const Scope scope = extended(scope_of(pick), completed(sizes));
      for (const std::string& text : conditions_of(pick)) {
        if (!holds(Expression(text), scope))
          return fmt::format("{} breaks '{}'", describe(pick.record->parameters(*pick.row)), text);
      }
    }
  }
  return {};
}

}  // namespace hiptune
