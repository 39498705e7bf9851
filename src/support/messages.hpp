// What nearly every message needs: the public exceptions, formatting, and the names of options.
#pragma once

#include <fmt/core.h>

#include <atomic>
#include <map>
#include <utility>

#include "hiptune/error.hpp"

namespace hiptune {

using OptionNames = std::map<std::string_view, std::string_view>;

/// The command line and the Python module point this at their own names for the options.
inline std::atomic<const OptionNames*> option_names = nullptr;

/// Returns what the user calls a member, such as "--size" for "Options::sizes".
inline std::string option_name(std::string_view member) {
  const OptionNames* const names = option_names;
  return std::string(names != nullptr && names->contains(member) ? names->at(member) : member);
}

template <class... Values>
InputError option_error(std::string_view member, fmt::format_string<Values...> cause,
                        Values&&... values) {
  return InputError(option_name(member) + ": " +
                    fmt::format(cause, std::forward<Values>(values)...));
}

}  // namespace hiptune
