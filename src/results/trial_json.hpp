// A trial as the results file and the journal store it.
#pragma once

#include "problem/json_place.hpp"
#include "results/timing_method.hpp"
#include "results/trial.hpp"

namespace hiptune {

Json json_of(const Timing& timing);
Json json_of(const TimingMethod& method);
Json json_of(const Trial& trial);

// These throw InputError.
/// Of a trial, a finalist or the best.
Assignment read_parameters(const JsonPlace& place);
std::optional<Timing> read_timing(const JsonPlace& place);
Trial read_trial(const JsonPlace& place);

}  // namespace hiptune
