// The static assertions that follow a source, by which its compiler checks what the tuner assumes.
#pragma once

#include "problem/code.hpp"

namespace hiptune {

/// Asserts that each kernel that the workloads launch takes the arguments that it is given.
std::string signature_checks(const CodeRequest& request, const Workloads& workloads);

/// Asserts that the source has left each of these macros with its value.
std::string value_checks(const Assignment& macros);

}  // namespace hiptune
