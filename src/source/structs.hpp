// Finds the members of a struct in a source.
#pragma once

#include <optional>

#include "source/tokens.hpp"

namespace hiptune {

struct StructDefinition {
  std::vector<std::string> bases;
  /// One declaration for each data member, in order.
  std::vector<std::vector<std::string_view>> members;
};

/// Returns nothing unless the source has one plain definition, with no array, bit field, inner
/// struct or preprocessor line among its members.
std::optional<StructDefinition> struct_named(std::string_view name, Tokens source);

}  // namespace hiptune
