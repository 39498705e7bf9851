// NumPy's format for one array.
#pragma once

#include "model/element_layout.hpp"

namespace hiptune {

inline bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

/// Where the elements start. Throws InputError unless they are of this type, and in C's order.
std::size_t npy_header_bytes(std::string_view bytes, ElementType type, const std::string& file);

}  // namespace hiptune
