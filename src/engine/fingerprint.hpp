// Decides whether the rows of an earlier run still hold.
#pragma once

#include "problem/instance.hpp"
#include "results/journal.hpp"

namespace hiptune {

/// Stored journals hold these texts, so a change to any of them keeps those from resuming.
Fingerprint fingerprint_of(const Instance& instance, const RunInfo& run,
                           EnergyOf energy = EnergyOf::none,
                           std::optional<std::int64_t> flush_bytes = {});

/// Returns RunInfo::problem_hash.
std::string problem_hash(const Fingerprint& fingerprint, const FileHashes& included_files);

}  // namespace hiptune
