// Finds the results of a reference that a wrong kernel would match too.
#pragma once

#include "measure/answer_key.hpp"

namespace hiptune {

/// Returns a warning for each buffer whose comparison proves little. For a call's own data, which
/// may well be zeros or touch a few rows, that is so only if it is so on fresh data too.
std::vector<std::string> weak_answer_warnings(AnswerKey& key, bool is_of_call);

}  // namespace hiptune
