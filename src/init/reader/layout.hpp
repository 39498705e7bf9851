// Turns C++ types into the numbers, pointers and textures that a problem file can pass.
#pragma once

#include "init/reader/kernel_code.hpp"

namespace hiptune::reader {

/// Describes a parameter, with a struct as the flat list of its members. Adds a note for whatever
/// stays zero because a problem file cannot describe it.
ParameterFacts describe_parameter(const std::string& name, CXType type, const KernelCode& code,
                                  std::vector<std::string>& notes);

/// Describes an object of this type as so many elements of one type, or else as bytes.
Slot describe_memory(CXType type, const KernelCode& code);

}  // namespace hiptune::reader
