// Answers a query, or says why there is no answer.
#include <fmt/format.h>

#include <algorithm>

#include "database/lookup_index.hpp"

namespace hiptune {
namespace {

const Record& newest_of_kernel(const Database& database, const Query& query) {
  std::set<std::string> kernels;
  std::map<std::string_view, Precision> precisions;
  for (const auto& [key, record] : database.records()) {
    kernels.insert(record.kernel);
    if (record.kernel == query.kernel) precisions[record.precision.name] = record.precision;
  }
  if (precisions.empty())
    throw Error(unknown_name("kernel", query.kernel, {kernels.begin(), kernels.end()}));
  const Precision precision = query.precision.value_or(
      precisions.size() == 1 ? precisions.begin()->second : find_precision("32"));
  if (const Record* newest = database.newest(query.kernel, precision)) return *newest;
  std::vector<std::string_view> names;
  names.reserve(precisions.size());
  for (const auto& entry : precisions) names.push_back(entry.first);
  throw Error(fmt::format("{} has no record in precision {}, only in {}", query.kernel,
                          precision.name, fmt::join(names, ", ")));
}

Family family_of(const Database& database, const Query& query) {
  return family_for(families_of(database, newest_of_kernel(database, query)), query.sizes);
}

/// A part of a query that a record must match, and what a record has in its place.
struct Criterion {
  std::string wanted;
  std::function<std::string(const Record&)> held;
};

std::string entry_text(const Assignment& assignment, const std::string& name) {
  const auto found = std::ranges::find(assignment, name, &Assignment::value_type::first);
  return found == assignment.end() ? "no stated " + name : describe({*found});
}

std::string any_method_text(const std::optional<TimingMethod>& method) {
  const std::string text = method_text(method);
  return text.empty() ? "the default timing method" : text;
}

std::vector<Criterion> criteria_of(const Query& query, const Family& family) {
  std::vector<Criterion> criteria{
      {"the objective " + objective_text(query.objective),
       [](const Record& record) { return "the objective " + objective_text(record.objective); }}};
  if (query.method) {
    criteria.push_back({any_method_text(query.method),
                        [](const Record& record) { return any_method_text(record.method); }});
  }
  for (const auto& scalar : plain_scalars(query.scalars)) {
    criteria.push_back({describe({scalar}), [name = scalar.first](const Record& record) {
                          return entry_text(record.scalars, name);
                        }});
  }
  for (const auto& size : query.sizes) {
    if (!family.is_choice[family.place_of(size.first)]) continue;
    criteria.push_back({describe({size}), [name = size.first](const Record& record) {
                          return entry_text(record.sizes, name);
                        }});
  }
  return criteria;
}

std::optional<std::string> unmet_criterion(const Query& query, const Family& family) {
  Records left = family.records;
  std::vector<std::string> met;
  for (const Criterion& criterion : criteria_of(query, family)) {
    std::set<std::string> held;
    for (const Record* record : left) held.insert(criterion.held(*record));
    if (!held.contains(criterion.wanted)) {
      return fmt::format("{} has no record with {}{}{}, only with {}", query.kernel,
                         criterion.wanted, met.empty() ? "" : " and ", fmt::join(met, " and "),
                         fmt::join(held, " or "));
    }
    if (held.size() > 1) met.push_back(criterion.wanted);
    std::erase_if(
        left, [&](const Record* record) { return criterion.held(*record) != criterion.wanted; });
  }
  return std::nullopt;
}

}  // namespace

std::optional<Match> Database::lookup(const Query& query) const {
  const LookupIndex index(family_of(*this, query), query);
  const std::optional<Found> found = index.find(query.sizes);
  if (!found) return std::nullopt;
  const Pick& pick = found->pick;
  return Match{.parameters = pick.record->parameters(*pick.row),
               .level = found->point->level,
               .exact_size = found->exact,
               .record = pick.record,
               .time_ms = pick.time_ms(),
               .is_checked = found->is_checked};
}

std::string Database::why_no_match(const Query& query) const {
  const Family family = family_of(*this, query);
  if (const std::optional<std::string> unmet = unmet_criterion(query, family))
    return one_line(*unmet);
  const std::string broken = LookupIndex(family, query).broken_condition(query.sizes);
  if (!broken.empty()) {
    return one_line(fmt::format("no configuration of {} meets its constraints there ({})",
                                query.kernel, broken));
  }
  return one_line(
      fmt::format("each configuration of {} that could serve there has failed in another run, or "
                  "has a value that is no longer listed",
                  query.kernel));
}

}  // namespace hiptune
