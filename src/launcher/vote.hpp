// Where no reference says what is right, the results on which most configurations agree are.
#pragma once

#include "launcher/contenders.hpp"
#include "launcher/snapshot.hpp"

namespace hiptune {

/// The Evidence::judge_identity of a vote's verdicts, whichever configuration was its baseline.
inline constexpr std::string_view kMajority = "the majority";

/// Searches against one baseline after another, until none can have more voters on its side.
/// Returns the search with the most. The options' observers hear of no search's end.
Results search_by_vote(Snapshot& snapshot, const Instance& instance, Options options,
                       const SeriesContext& series);

/// Checks a contender against the row of its record that is least like it. Returns nothing where
/// the two differ or either faults, since only a vote can then tell which is right.
std::optional<SingleCheck> check_against_witness(Snapshot& snapshot, const Contender& contender);

/// Returns one line that names the configurations which faulted, hung or were wrong, if any did.
std::optional<std::string> faults_warning(const Results& results);

}  // namespace hiptune
