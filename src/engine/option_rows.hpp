// Makes a row of the table of options from its member's type.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "engine/option_values.hpp"
#include "hiptune/option_table.hpp"
#include "support/enum_names.hpp"
#include "support/files.hpp"

namespace hiptune::option_rows {

using Text = const std::string&;

/// The numbers that an option takes. The member holds `unit` times as much.
struct Range {
  std::int64_t least = 1;
  std::int64_t most = INT64_MAX;
  std::int64_t unit = 1;
};

inline Value of_type(const Value& value, bool is_right, Text where) {
  if (!is_right) throw std::invalid_argument(where + " cannot be " + value.literal());
  return value;
}
inline std::string text_in(const Value& value, Text where) {
  return of_type(value, value.is_text(), where).text();
}
inline Value::List items_in(const Value& value) {
  return value.is_list() ? value.list() : Value::List{value};
}

inline void require_within(long double number, Range range, Text where) {
  if (!(range.least > 0 ? number > 0 : number >= 0))
    throw InputError(where +
                     (range.least > 0 ? ": it must be positive" : ": it must not be negative"));
  if (range.most < INT64_MAX && number > range.most)
    throw InputError(fmt::format("{}: the most is {}", where, range.most));
}

template <class T>
struct Plain {
  using Type = T;
};
template <class T>
struct Plain<std::optional<T>> {
  using Type = T;
};

template <class T>
T from_value(const Value& value, Range range, Text where) {
  if constexpr (std::is_same_v<T, bool>) {
    return of_type(value, value.is_bool(), where).truth();
  } else if constexpr (std::is_enum_v<T>) {
    return from_name<T>(value.display(), "value", where);
  } else if constexpr (std::is_integral_v<T>) {
    require_within(of_type(value, value.is_integer(), where).integer(), range, where);
    return static_cast<T>(value.integer() * range.unit);
  } else if constexpr (std::is_floating_point_v<T>) {
    return of_type(value, value.is_number(), where).number();
  } else {
    return text_in(value, where);
  }
}

/// Completes a row whose member is a bool, a number, a choice or a path.
template <class Member>
OptionRow typed(OptionRow row, Member& (*member)(Settings&), Range range = {}) {
  using T = typename Plain<Member>::Type;
  row.set = [=](Settings& all, const Value& value, Text where) {
    member(all) = from_value<T>(value, range, where);
  };
  if constexpr (std::is_same_v<T, bool>) {
    row.form = OptionRow::Form::toggle;
  } else if constexpr (std::is_enum_v<T>) {
    row.placeholder = fmt::format("{}", fmt::join(kNames<T>, "|"));
  } else if constexpr (std::is_arithmetic_v<T>) {
    row.parse = [=](Text text, Text where) -> Value {
      if (std::is_integral_v<T>) return whole_number(text, where, range.least, range.most);
      return positive_number(text, where);
    };
    row.verify = [=](Settings& all, Text where) {
      if (const std::optional<T> number = member(all))
        require_within(static_cast<long double>(*number) / range.unit, range, where);
    };
  }
  return row;
}

/// Completes a row that gives values to names, as in `--size n=4096`.
inline OptionRow by_name(OptionRow row, Assignment& (*member)(Settings&),
                         Value (*parse)(Text, Text)) {
  row.form = OptionRow::Form::named;
  row.parse = parse;
  row.set = [=](Settings& all, const Value& pair, Text where) {
    const std::string& name = pair.list()[0].text();
    if (std::ranges::count(member(all), name, &Assignment::value_type::first) > 0)
      throw InputError(fmt::format("{}: {} is given twice", where, name));
    member(all).emplace_back(name, pair.list()[1]);
  };
  return row;
}

inline OptionRow custom(OptionRow row, void (*set)(Settings&, const Value&, Text),
                        OptionRow::Form form = OptionRow::Form::single) {
  row.form = form;
  row.set = set;
  return row;
}

}  // namespace hiptune::option_rows
