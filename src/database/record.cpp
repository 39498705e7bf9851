#include "database/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/trial_json.hpp"
#include "support/hash.hpp"
#include "support/value_json.hpp"

namespace hiptune {
namespace {

/// In `form`, each # stands for a digit.
bool has_form(std::string_view text, std::string_view form) {
  return std::ranges::equal(text, form, [](char own, char wanted) {
    return wanted == '#' ? own >= '0' && own <= '9' : own == wanted;
  });
}

Value plain_number(const Value& value) {
  if (value.is_integer()) return value.integer();
  if (value.is_number() && std::abs(value.number()) < 0x1p53 &&
      value.number() == std::floor(value.number()))
    return static_cast<std::int64_t>(value.number());
  return value;
}

}  // namespace

Assignment sorted_by_name(Assignment assignment) {
  std::ranges::sort(assignment, {}, &Assignment::value_type::first);
  return assignment;
}

std::string Record::key() const {
  return fmt::format("{} {:010}{}", brief_key(), device.compute_units, json_text(circumstances()));
}

std::string Record::brief_key() const {
  std::string text = json_text(Json::array(
      {kernel, precision.name, vendor, device.architecture, device.name, device.wave_size}));
  // Padded, so that keys sort by size.
  for (const auto& [name, size] : sorted_by_name(sizes))
    text += fmt::format("{}{:020}", json_text(name), size.integer());
  return text;
}

std::string Record::title() const {
  const std::string further = circumstances();
  return one_line(fmt::format("{} in precision {} on {}{}{}{}{}", kernel, precision.name,
                              device.name, sizes.empty() ? "" : " at ", describe(sizes),
                              further.empty() ? "" : " with ", further));
}

std::string Record::circumstances() const {
  std::vector<std::string> parts{describe(plain_scalars(scalars)),
                                 method_text(method),
                                 objective.is_least_time() ? "" : objective_text(objective),
                                 evidence.overlaps,
                                 evidence.alignment,
                                 evidence.variant.empty() ? "" : "variant " + evidence.variant};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

Assignment Record::parameters(const Row& row) const {
  Assignment parameters;
  for (const Value& value : row.values) parameters.emplace_back(names[parameters.size()], value);
  return parameters;
}

std::vector<std::string> Record::names_beyond(const Record& other) const {
  std::vector<std::string> beyond;
  for (const std::string& name : names) {
    if (std::ranges::count(other.names, name) == 0) beyond.push_back(name);
  }
  for (const auto& [name, size] : sizes) {
    if (std::ranges::count(other.sizes, name, &Assignment::value_type::first) == 0)
      beyond.push_back(name);
  }
  return beyond;
}

std::string plain_architecture(std::string_view architecture) {
  std::string plain = lower_case(trimmed(architecture.substr(0, architecture.find(':'))));
  if (has_form(plain, "sm#.#") || has_form(plain, "sm##.#")) {
    std::erase(plain, '.');
    plain.insert(2, "_");
  }
  // The letter in sm_90a or sm_100f selects instructions, and the device is the same.
  if (plain.starts_with("sm_") && (plain.ends_with('a') || plain.ends_with('f'))) plain.pop_back();
  return plain;
}

bool is_earlier(const Record& a, const Record& b) {
  return std::tie(a.date, a.sequence) < std::tie(b.date, b.sequence);
}

std::set<std::string> names_in(const Assignment& assignment) {
  std::set<std::string> names;
  for (const auto& entry : assignment) names.insert(entry.first);
  return names;
}

std::string configuration_key(const Record& record, const Value::List& values) {
  return describe(sorted_by_name(record.parameters({values})));
}

Scope own_scope(const Record& record, const Record::Row& row) {
  return extended(extended(built_in_names(record.device, record.precision), record.sizes),
                  record.parameters(row));
}

bool holds(const Expression& condition, const Scope& scope) {
  try {
    return condition.evaluate(scope).truth();
  } catch (const InputError&) {
    return false;
  }
}

Assignment plain_scalars(Assignment scalars) {
  for (auto& [name, value] : scalars) {
    if (!value.is_list() || value.list().size() != 2) {
      value = plain_number(value);
    } else if (const Value::List parts = value.list(); parts[1] == Value(0)) {
      value = plain_number(parts[0]);
    } else {
      value = Value::List{plain_number(parts[0]), plain_number(parts[1])};
    }
  }
  return sorted_by_name(std::move(scalars));
}

std::string method_text(const std::optional<TimingMethod>& method) {
  const TimingMethod usual;
  const TimingMethod own = method.value_or(usual);
  Assignment differences;
  if (own.timer != usual.timer) differences.emplace_back("timer", std::string(name_of(own.timer)));
  if (own.cache != usual.cache) differences.emplace_back("cache", std::string(name_of(own.cache)));
  if (own.statistic != usual.statistic)
    differences.emplace_back("statistic", std::string(name_of(own.statistic)));
  if (own.iters_inner != usual.iters_inner)
    differences.emplace_back("iters-inner", own.iters_inner);
  return describe(differences);
}

std::string objective_text(const Objective& objective) {
  return fmt::format("{} {}", objective.maximize ? "most" : "least", objective.metric);
}

bool is_listed(const Assignment& parameters, const Evidence& today) {
  return std::ranges::all_of(today.values, [&](const auto& list) {
    const auto own = std::ranges::find(parameters, list.first, &Assignment::value_type::first);
    return own != parameters.end() && list.second.is_list() &&
           std::ranges::count(list.second.list(), own->second) > 0;
  });
}

std::string check_key(const Record& check) {
  return check.key() + content_hash(json_text(json_of(check.evidence)));
}

void validate_check(const Record& record, const std::string& origin) {
  if (!has_form(record.date, "####-##-##T##:##:##Z"))
    throw InputError(fmt::format("{}: the date is not like 2026-01-31T23:59:00Z", origin));
  for (const Record::Row& row : record.rows) {
    if (row.values.size() != record.names.size() ||
        std::ranges::any_of(row.values, &Value::is_list))
      throw InputError(
          fmt::format("{}: a configuration needs one value for each parameter", origin));
  }
  for (const Record::Failure& failure : record.failures) {
    if (failure.values.size() != record.names.size())
      throw InputError(fmt::format("{}: a failure needs one value for each parameter", origin));
  }
}

void validate(const Record& record, const std::string& origin, ParsedConditions& parsed) {
  validate_check(record, origin);
  if (record.rows.empty()) throw InputError(fmt::format("{}: it has no configuration", origin));
  if (std::ranges::min(record.rows, {}, &Record::Row::time_ms).time_ms <= 0)
    throw InputError(fmt::format("{}: a configuration needs a positive time", origin));
  if (!record.tried_values.empty() && record.tried_values.size() != record.names.size())
    throw InputError(fmt::format("{}: each parameter needs one list of tried values", origin));
  const Scope scope = own_scope(record, record.rows[0]);
  for (const std::string& text : record.conditions) {
    try {
      parsed.try_emplace(text, text).first->second.evaluate(scope);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", origin, error.what()));
    }
  }
}

MatchLevel match_level(const Record& record, const Target& device) {
  if (record.device.architecture != plain_architecture(device.architecture))
    return record.vendor == name_of(device.backend) ? MatchLevel::vendor : MatchLevel::global;
  const bool is_same =
      record.device.name == device.name && record.device.compute_units == device.compute_units;
  return is_same ? MatchLevel::device : MatchLevel::architecture;
}

}  // namespace hiptune
