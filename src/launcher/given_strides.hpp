// Refuses a view that its kernel would take for a contiguous array.
#pragma once

#include "launcher/call.hpp"

namespace hiptune {

/// A baseline misreads such a view just as all other configurations do, so only a reference could
/// tell. Throws InputError unless an integer argument gives each stride that the shape does not.
void require_given_strides(const ConcreteCall& call);

}  // namespace hiptune
