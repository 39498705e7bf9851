// The two runs behind Session::sanitize().
#pragma once

#include "engine/session_state.hpp"
#include "problem/validated_problem.hpp"

namespace hiptune {

/// The observers see each of the two runs start, and then the end of both together.
Results run_sanitizer(const std::shared_ptr<SessionState>& session, const ValidatedProblem& problem,
                      const Options& options);

}  // namespace hiptune
