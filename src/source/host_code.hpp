#pragma once

#include <string>

namespace hiptune {

/// A function without a qualifier is presumed to be the host's, but a library's macro may be one.
/// It is certain to be if it uses what only the host has.
enum class HostCodeKind { presumed, certain };

/// Run-time compilers take no host code. Where a source has some, such as a `main` or a launch,
/// this blanks its host functions and what else needs the host's libraries. Lines keep their
/// numbers.
std::string without_host_code(std::string text, HostCodeKind kind = HostCodeKind::presumed);

}  // namespace hiptune
