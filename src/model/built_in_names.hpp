// What expressions can read of a device.
#pragma once

#include <algorithm>

#include "hiptune/element_type.hpp"
#include "hiptune/target.hpp"
#include "hiptune/value.hpp"
#include "support/enum_names.hpp"

namespace hiptune {

/// Returns the names that every expression sees besides the sizes and the parameters.
Scope built_in_names(const Target& target, const Precision& precision);

Scope extended(Scope scope, const Assignment& more);

/// Returns the larger size over the smaller. A call's integer may be below 1, and then counts as 1.
inline double size_ratio(double a, double b) {
  return std::max({a, b, 1.0}) / std::max(std::min(a, b), 1.0);
}

}  // namespace hiptune
