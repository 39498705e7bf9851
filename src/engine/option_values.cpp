#include "engine/option_values.hpp"

#include <cmath>

#include "hiptune/expression.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"
#include "support/value_json.hpp"

namespace hiptune {

std::int64_t whole_number(const std::string& text, const std::string& flag, std::int64_t least,
                          std::int64_t most) {
  const Expression expression(text, flag);
  if (!expression.names().empty()) expression.fail("expected a whole number");
  const std::int64_t number = expression.integer({}, least);
  if (number > most) expression.fail(fmt::format("the most is {}", most));
  return number;
}

double positive_number(const std::string& text, const std::string& flag) {
  const Expression expression(text, flag);
  const double number = expression.names().empty() ? expression.number({}) : 0;
  if (number <= 0) expression.fail("expected a positive number");
  return number;
}

Value scalar_value(const std::string& text, const std::string& flag) {
  const Value parts = value_list(text, flag);
  for (const Value& part : parts.list()) {
    if (!part.is_number() || parts.list().size() > 2) {
      throw InputError(fmt::format("{}: expected a number, got '{}'", flag, one_line(text)));
    }
  }
  return parts.list().size() == 1 ? parts.list()[0] : parts;
}

Value value_list(const std::string& text, const std::string& flag) {
  Value::List values;
  for (const std::string_view item : split(text, ',')) {
    if (trimmed(item).empty())
      throw InputError(fmt::format("{}: '{}' has an empty value", flag, one_line(text)));
    values.push_back(value_from_text(item));
  }
  return values;
}

Value size_value(const std::string& text, const std::string& flag) {
  return whole_number(text, flag, 1, INT64_MAX);
}

Value size_range(const std::string& text, const std::string& flag) {
  constexpr std::size_t kMostPoints = 10'000;
  const auto size_in = [&](std::string_view part) {
    return size_value(std::string(part), flag).integer();
  };
  Value::List sizes;
  std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() == 1) {
    for (const std::string_view part : split(text, ',')) sizes.emplace_back(size_in(part));
    return sizes;
  }
  if (parts.size() != 3 || size_in(parts[2]) < size_in(parts[0]))
    throw InputError(
        fmt::format("{}: expected FROM:STEP:TO, rising, got '{}'", flag, one_line(text)));
  const bool multiplies = trimmed(parts[1]).find_first_of("xX*") == 0;
  const std::int64_t step = size_in(trimmed(parts[1]).substr(multiplies ? 1 : 0));
  const std::int64_t last = size_in(parts[2]);
  for (std::int64_t size = size_in(parts[0]);; size = multiplies ? size * step : size + step) {
    if (sizes.size() == kMostPoints)
      throw InputError(fmt::format("{}: a range has at most {} sizes", flag, kMostPoints));
    sizes.emplace_back(size);
    if (size > (multiplies ? last / step : last - step)) return sizes;
  }
}

}  // namespace hiptune
