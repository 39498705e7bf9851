// Reads the texts of flags. Each function throws an InputError that names the flag.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hiptune/value.hpp"

namespace hiptune {

/// Takes an expression too, as in `2**26` or `1e6`.
std::int64_t whole_number(const std::string& text, const std::string& flag, std::int64_t least,
                          std::int64_t most);
double positive_number(const std::string& text, const std::string& flag);
/// A number, or a complex one's two parts as `2,0.5`.
Value scalar_value(const std::string& text, const std::string& flag);
/// Comma-separated numbers, bools and texts.
Value value_list(const std::string& text, const std::string& flag);
Value size_value(const std::string& text, const std::string& flag);
/// FROM:STEP:TO, with TO included.
Value size_range(const std::string& text, const std::string& flag);
}  // namespace hiptune
