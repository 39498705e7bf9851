// The types of a kernel's scalars and of its buffers' elements, and the precisions of a tuner.
#pragma once

#include "hiptune/element_table.hpp"
#include "hiptune/names.hpp"

namespace HIPTUNE_EXPORT hiptune {

#define HIPTUNE_ENUMERATOR(name, ...) name,
#define HIPTUNE_NAME(name, ...) std::string_view(#name),
enum class ElementType { HIPTUNE_ELEMENT_TYPES(HIPTUNE_ENUMERATOR) };
template <>
inline constexpr std::array kNames<ElementType>{HIPTUNE_ELEMENT_TYPES(HIPTUNE_NAME)};
#undef HIPTUNE_ENUMERATOR
#undef HIPTUNE_NAME

/// One kernel source can serve several precisions. The chosen one decides the type `real`.
struct Precision {
  /// Files use this name, as in "32".
  std::string_view name;
  /// The name in C, as in "float".
  std::string_view alias;
  /// A kernel sees this as the macro PRECISION.
  int code = 0;
  ElementType type = ElementType::float32;

  bool operator==(const Precision&) const = default;
};

/// Takes CLBlast's codes, C's names and the names of types. Throws an InputError that starts with
/// `where` for any other name.
HIPTUNE_EXPORT Precision find_precision(std::string_view name,
                                        std::string_view where = "precision");

}  // namespace hiptune
