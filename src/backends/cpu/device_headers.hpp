// The headers that the cpu backend gives to the host compiler. Their text is in
// src/backends/embedded/cpu.
#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace hiptune {

/// One of these two goes before a source whose host code has been left out. The vendors' headers
/// need the second.
const std::string& core_prelude();
const std::string& prelude_with_extras();

/// Returns what goes before a source that still has its host code and its includes.
std::string prelude_for_whole_file(std::string_view source);

/// Fills an include folder with our own headers under the vendors' names, such as cuda_bf16.h.
void write_vendor_headers(const Path& folder);

/// Stands for the content of all of these.
std::string device_headers_hash();

}  // namespace hiptune
