// Reads why the host compiler failed.
#pragma once

#include <string>
#include <string_view>

namespace hiptune {

/// Returns whether the source rejects itself, with a static_assert or an #error.
bool is_own_refusal(std::string_view log);

/// Returns whether the source defines a name that it was already given.
bool is_redefinition(std::string_view log);

/// Where the cause is a limit of the cpu backend, the result starts with one line that names it.
std::string with_explanation(std::string log);

}  // namespace hiptune
