#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace hiptune {

/// Keeps keys in order: that of a file's parameters is the table's.
using Json = nlohmann::ordered_json;

/// Throws an InputError that names `origin` and the place. Refuses a repeated key.
Json parse_json(std::string_view text, std::string_view origin,
                const Json::parser_callback_t& keep = nullptr);

/// The library's message, less its number.
inline std::string_view cause_of(const Json::exception& error) {
  constexpr std::size_t kLongest = 300;
  const std::string_view message = error.what();
  return message.substr(message.find("] ") + 2, kLongest);
}

/// Compiler logs may hold any bytes, so those that are not UTF-8 are replaced.
std::string json_text(const Json& value, int indent = -1);

/// An ordered object that grows copies all that it holds. Commas separate the `keys`.
Json object_with_room_for(std::string_view keys);

}  // namespace hiptune

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(hiptune::Json& json, const std::optional<T>& value) {
    json = value ? hiptune::Json(*value) : hiptune::Json();
  }
  static void from_json(const hiptune::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

/// Defines to_json and from_json for the named members. The library's own macro does not know
/// ordered_json.
#define HIPTUNE_JSON_MEMBERS(Type, ...)                                        \
  [[maybe_unused]] static void to_json(hiptune::Json& nlohmann_json_j,         \
                                       const Type& nlohmann_json_t) {          \
    nlohmann_json_j = hiptune::object_with_room_for(#__VA_ARGS__);             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  [[maybe_unused]] static void from_json(const hiptune::Json& nlohmann_json_j, \
                                         Type& nlohmann_json_t) {              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }
