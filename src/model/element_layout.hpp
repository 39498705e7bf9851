// What the host knows of each element type, and how it turns values into a type's bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "hiptune/element_type.hpp"
#include "hiptune/value.hpp"
#include "support/enum_names.hpp"

namespace hiptune {

bool is_integer(ElementType type);
bool is_complex(ElementType type);
/// Returns the type of the real and imaginary parts. Any other type is its own component.
ElementType component_of(ElementType type);
std::size_t bytes_of(ElementType type);
/// Returns the gap between 1 and the next value, or zero for an integer.
double epsilon_of(ElementType type);
/// Returns the gap between the values nearest to zero, or zero for an integer.
double smallest_step_of(ElementType type);

/// The type must be one of integers.
bool holds_integer(ElementType type, __int128_t number);

/// Returns the bytes that a kernel receives. A complex value may be a list of its two parts.
/// Throws InputError where the value does not fit the type.
std::string encode_scalar(ElementType type, const Value& value);
/// Does the same, and also takes a list of values for a vector type or an array.
std::string encode_argument(ElementType type, const Value& value);
/// Finds a type by its name here, or by a name that it has in kernels, such as `half`.
std::optional<ElementType> type_spelt(std::string_view name);
/// Returns one component's value, which for a 64-bit integer may be rounded.
double component_value(ElementType type, std::string_view bytes);
/// Returns one component as text for a message.
std::string format_component(ElementType type, std::string_view bytes);

}  // namespace hiptune
