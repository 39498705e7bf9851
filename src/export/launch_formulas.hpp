// Writes a configuration's launches as C++, for an exported header.
#pragma once

#include "launcher/compiled_choice.hpp"

namespace hiptune {

/// Returns the statements that add them to `launches` for the sizes in `s`, as binaries.hpp has
/// them. Throws Error for a launch that takes more than a runtime's plain launch call.
std::string launch_statements(const Instance& instance, const Assignment& parameters,
                              const Program& program);

}  // namespace hiptune
