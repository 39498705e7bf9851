// Chooses a source's kernel and gathers the facts about it.
#pragma once

#include "init/kernel_facts.hpp"

namespace hiptune::reader {

/// Throws an InputError that names the file, the place and the cause.
KernelFacts read_kernel(const ReadRequest& request);

}  // namespace hiptune::reader
