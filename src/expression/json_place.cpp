#include "expression/json_place.hpp"

#include <algorithm>

#include "support/messages.hpp"
#include "support/text.hpp"
#include "support/value_json.hpp"

namespace hiptune {

void JsonPlace::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", where(), cause));
}

const Json& JsonPlace::object() const {
  if (!json_->is_object()) fail(fmt::format("expected an object, got {}", json_->type_name()));
  return *json_;
}

JsonPlace JsonPlace::member(const std::string& key, const Json& value) const {
  return {value, file_, (path_.empty() ? "" : path_ + ".") + one_line(key)};
}

int JsonPlace::require_format(int latest) const {
  const JsonPlace format = at("format");
  for (int version = 1; version <= latest; ++version) {
    if (format.json() == version) return version;
  }
  format.fail(fmt::format("this hiptune reads format {}{}, not {:.20}", latest,
                          latest > 1 ? " and earlier" : "", json_text(format.json())));
}

void JsonPlace::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& entry : object().items()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) {
      fail(unknown_name("key", entry.key(), keys));
    }
  }
}

std::optional<JsonPlace> JsonPlace::find(const std::string& key) const {
  const auto found = object().find(key);
  if (found == json_->end() || found->is_null()) return std::nullopt;
  return member(key, *found);
}

JsonPlace JsonPlace::at(const std::string& key) const {
  const std::optional<JsonPlace> found = find(key);
  if (!found) fail(fmt::format("the key '{}' is missing", key));
  return *found;
}

std::vector<std::pair<std::string, JsonPlace>> JsonPlace::members() const {
  std::vector<std::pair<std::string, JsonPlace>> members;
  for (const auto& entry : object().items()) {
    members.emplace_back(entry.key(), member(entry.key(), entry.value()));
  }
  return members;
}

std::vector<JsonPlace> JsonPlace::items() const {
  if (!json_->is_array()) return {*this};
  std::vector<JsonPlace> items;
  for (const Json& item : *json_) {
    items.emplace_back(item, file_, fmt::format("{}[{}]", path_, items.size()));
  }
  return items;
}

std::vector<JsonPlace> JsonPlace::items(const std::string& key) const {
  const std::optional<JsonPlace> found = find(key);
  return found ? found->items() : std::vector<JsonPlace>{};
}

std::string JsonPlace::text() const {
  if (!json_->is_string()) fail(fmt::format("expected text, got {}", json_->type_name()));
  return json_->get<std::string>();
}

std::size_t JsonPlace::one_of(const std::vector<std::string>& names, std::string_view kind) const {
  const auto found = std::ranges::find(names, lower_case(trimmed(text())), lower_case);
  if (found == names.end()) fail(unknown_name(kind, text(), names));
  return found - names.begin();
}

Value JsonPlace::value() const {
  try {
    return json_->get<Value>();
  } catch (const InputError& error) {
    fail(error.what());
  }
}

Expression JsonPlace::expression() const { return Expression::from(value(), where()); }

}  // namespace hiptune
