// Names the instantiations of a kernel's template.
#pragma once

#include "init/reader/translation_unit.hpp"

namespace hiptune::reader {

/// Returns instantiations to try where the source uses none, with the likeliest first. The list is
/// empty where a template parameter is of a kind that cannot be guessed.
std::vector<std::string> guessed_instantiations(CXCursor kernel, const TranslationUnit& unit);

struct InstantiationName {
  /// The name, with each setting's name in place of its value.
  std::string text;
  std::vector<Setting> settings;
};

/// Returns nothing where code outside cannot name the function, as with a lambda's type.
std::optional<InstantiationName> name_of_instantiation(CXCursor kernel, CXCursor function);

/// Returns text such as "(int, const float *)", which tells overloads apart.
std::string parameter_list_of(CXCursor function);

}  // namespace hiptune::reader
