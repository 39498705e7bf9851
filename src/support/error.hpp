#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace hiptune {

/// The run cannot go on. A configuration that fails is a Trial, never an Error.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The user's flags or files are at fault.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace hiptune
