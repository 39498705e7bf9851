// The sizes at which a sweep tunes.
#pragma once

#include "hiptune/session.hpp"
#include "sweep/shape_columns.hpp"

namespace hiptune {

/// Returns a list's values, or throws an InputError that names `option`.
const Value::List& values_in(const Assignment::value_type& entry, std::string_view option);

/// Combines each shape with each step of the ranges. A shape that comes twice is tuned once, with
/// the sum of its weights. Its names take the letter case of the problems' sizes.
std::vector<SweepPoint> sweep_points(const SweepOptions& sweep, const Assignment& other_sizes,
                                     const std::vector<Problem>& problems,
                                     std::vector<std::string>& notes);

}  // namespace hiptune
