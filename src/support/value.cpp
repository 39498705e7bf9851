#include "hiptune/value.hpp"

#include <fmt/format.h>

#include "support/messages.hpp"

namespace hiptune {

void Value::require(bool holds, const char* expected) const {
  if (!holds) throw InputError(fmt::format("expected {}, got {:.60}", expected, literal()));
}

double Value::number() const {
  require(is_number(), "a number");
  return is_integer() ? static_cast<double>(integer()) : std::get<double>(data_);
}

const std::string& Value::text() const {
  require(is_text(), "text");
  return *std::get<3>(data_);
}

const Value::List& Value::list() const {
  require(is_list(), "a list");
  return *std::get<4>(data_);
}

bool Value::truth() const {
  if (is_integer()) return integer() != 0;
  if (is_number()) return number() != 0;
  return is_text() ? !text().empty() : !list().empty();
}

std::string Value::display() const { return is_text() ? text() : literal(); }

std::string Value::literal() const {
  if (is_bool()) return truth() ? "True" : "False";
  if (is_integer()) return std::to_string(integer());
  if (is_text()) return "'" + text() + "'";
  if (is_number()) {
    const std::string digits = fmt::format("{}", number());
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  std::vector<std::string> items;
  for (const Value& item : list()) items.push_back(item.literal());
  return fmt::format("[{}]", fmt::join(items, ", "));
}

bool operator==(const Value& a, const Value& b) {
  if (a.is_integer() && b.is_integer()) return a.integer() == b.integer();
  if (a.is_number() && b.is_number()) return a.number() == b.number();
  if (a.is_text() && b.is_text()) return a.text() == b.text();
  return a.is_list() && b.is_list() && a.list() == b.list();
}

std::string describe(const Assignment& assignment) {
  std::string text;
  for (const auto& [name, value] : assignment) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value.display());
  }
  return text;
}

}  // namespace hiptune
