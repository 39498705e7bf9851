#include "support/value_json.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {

void to_json(Json& json, const Value& value) {
  if (value.is_bool()) {
    json = value.truth();
  } else if (value.is_integer()) {
    json = value.integer();
  } else if (value.is_number()) {
    // JSON has no infinity and no NaN, which a call's scalar may be.
    json = std::isfinite(value.number()) ? Json(value.number()) : Json(value.display());
  } else if (value.is_text()) {
    json = value.text();
  } else {
    json = value.list();
  }
}

void from_json(const Json& json, Value& value) {
  if (json.is_number_unsigned() &&
      json.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
    throw InputError(fmt::format("{} does not fit 64 signed bits", json.dump()));
  }
  if (json.is_boolean()) {
    value = json.get<bool>();
  } else if (json.is_number_integer()) {
    value = json.get<std::int64_t>();
  } else if (json.is_number()) {
    value = json.get<double>();
  } else if (json.is_string()) {
    value = json.get<std::string>();
  } else if (json.is_array()) {
    value = json.get<Value::List>();
  } else {
    throw InputError(fmt::format("expected a number, text or list, got {}", json.type_name()));
  }
}

Value value_from_text(std::string_view text) {
  text = trimmed(text);
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return word == "true";
  const char* const begin = text.data() + (text.starts_with('+') ? 1 : 0);
  const char* const end = text.data() + text.size();
  const auto reads_as = [&](auto& number) {
    const std::from_chars_result result = std::from_chars(begin, end, number);
    return result.ec == std::errc() && result.ptr == end;
  };
  if (std::int64_t whole = 0; reads_as(whole)) return whole;
  if (double real = 0; reads_as(real) && std::isfinite(real)) return real;
  return std::string(text);
}

Json object_of(const Assignment& assignment) {
  Json object = Json::object();
  for (const auto& [name, value] : assignment) object[name] = value;
  return object;
}

Assignment assignment_of(const Json& object) {
  Assignment assignment;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    assignment.emplace_back(name, value.get<Value>());
  }
  return assignment;
}

}  // namespace hiptune
