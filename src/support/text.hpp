#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hiptune {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
bool is_identifier(std::string_view text);

/// Control characters become spaces, so foreign text cannot break a row or steer a terminal.
std::string one_line(std::string_view text);

/// "unknown key 'blok'; did you mean 'block'?", or the list of known names where none is near.
std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known);

}  // namespace hiptune
