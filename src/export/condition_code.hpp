#pragma once

#include "hiptune/expression.hpp"

namespace hiptune {

/// A condition as C++ for lookup.hpp's `Sizes s`, with all that is `known` worked out. It is "true"
/// or "false" where the sizes play no part. Throws Error where C++ cannot say it, as with
/// `len(range(n))`.
std::string condition_code(const Expression& condition, const Scope& known,
                           const std::vector<std::string>& sizes);

/// Does the same for a number, which is a double.
std::string formula_code(const Expression& formula, const Scope& known,
                         const std::vector<std::string>& sizes);

}  // namespace hiptune
