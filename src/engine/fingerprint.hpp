#pragma once

#include "engine/journal.hpp"

namespace hiptune {

Fingerprint fingerprint_of(const Instance& instance, const RunInfo& run);

}  // namespace hiptune
