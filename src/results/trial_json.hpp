// The parts that the results file, the journal and the database store alike.
#pragma once

#include "expression/json_place.hpp"
#include "hiptune/evidence.hpp"
#include "hiptune/timing_method.hpp"
#include "hiptune/trial.hpp"
#include "model/built_in_names.hpp"

namespace hiptune {

Json json_of(const Timing& timing);
Json json_of(const TimingMethod& method);
Json json_of(const Objective& objective);
Json json_of(const std::vector<Parameter>& parameters);
Json json_of(const Trial& trial);
Json json_of(const Target& device);
/// Leaves out the members that have their default values.
Json json_of(const Evidence& evidence);

// The readers throw InputError.
Target read_device(const JsonPlace& device);
Assignment read_sizes(const JsonPlace& place);
/// Of a trial, a finalist or the best.
Assignment read_parameters(const JsonPlace& place);
/// Reads the key `evidence` of an object, which those from before version 0.3 lack.
Evidence read_evidence(const JsonPlace& place);
std::optional<Timing> read_timing(const JsonPlace& place);
Trial read_trial(const JsonPlace& place);
/// Read the keys `timing` and `objective` of an object, which may lack them.
std::optional<TimingMethod> read_method(const JsonPlace& place);
Objective read_objective(const JsonPlace& place, const std::string& key = "objective");

}  // namespace hiptune
