// The values that expressions yield and that parameters hold.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "hiptune/export.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// A value is Python's bool, int, float, str or list.
class Value {
 public:
  using List = std::vector<Value>;

  Value() : data_(std::int64_t{0}) {}
  Value(bool flag) : data_(flag) {}
  template <std::integral Integer>
  Value(Integer number) : data_(static_cast<std::int64_t>(number)) {}
  Value(double number) : data_(number) {}
  Value(std::string text) : data_(std::make_shared<const std::string>(std::move(text))) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(List items) : data_(std::make_shared<const List>(std::move(items))) {}

  bool is_bool() const { return data_.index() == 0; }
  /// As in Python, a bool is an integer too.
  bool is_integer() const { return data_.index() <= 1; }
  bool is_number() const { return data_.index() <= 2; }
  bool is_text() const { return data_.index() == 3; }
  bool is_list() const { return data_.index() == 4; }

  // The accessors throw InputError for a value of another kind.
  std::int64_t integer() const {
    if (const auto* number = std::get_if<std::int64_t>(&data_)) return *number;
    require(is_bool(), "an integer");
    return std::get<bool>(data_) ? 1 : 0;
  }
  double number() const;
  const std::string& text() const;
  const List& list() const;

  bool truth() const;
  /// Returns text as it stands, and all else as Python prints it.
  std::string display() const;
  /// Returns what Python's repr() would.
  std::string literal() const;

 private:
  void require(bool holds, const char* expected) const;

  std::variant<bool, std::int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<const List>>
      data_;
};

HIPTUNE_EXPORT bool operator==(const Value& a, const Value& b);

/// A tunable parameter, with all the values that it may take.
struct Parameter {
  std::string name;
  Value::List values;
};

/// The names that an expression can see.
using Scope = std::map<std::string, Value, std::less<>>;

/// Names with their values, in the user's order.
using Assignment = std::vector<std::pair<std::string, Value>>;

/// Returns text such as "BLOCK=64 ITEMS=2".
HIPTUNE_EXPORT std::string describe(const Assignment& assignment);

}  // namespace hiptune
