// Cuts a whole program's run-time form down to what its kernels can reach.
#pragma once

#include "source/source.hpp"

namespace hiptune {

/// `roots` names the kernels and the variables. Where too much is cut, the form fails to compile.
void cut_to_excerpt(Source& source, std::string_view roots);

}  // namespace hiptune
