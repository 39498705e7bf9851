#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "hiptune/value.hpp"
#include "support/names.hpp"

namespace hiptune {

/// kernels/measure.hip switches on these numbers.
enum class Type {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
template <>
inline constexpr std::array<std::string_view, 14> kNames<Type>{
    "int8",   "uint8",   "int16",    "uint16",  "int32",   "uint32",    "int64",
    "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};

inline bool is_integer(Type type) { return type <= Type::uint64; }
inline bool is_complex(Type type) { return type >= Type::complex64; }
/// The type of the real and imaginary parts; any other type is its own.
Type component_of(Type type);
std::size_t bytes_of(Type type);
/// The gap between 1 and the next value; zero for integers.
double epsilon_of(Type type);
/// The gap between the values nearest to zero; zero for integers.
double smallest_step_of(Type type);

/// The bytes that a kernel receives. A complex value may be a list of its two parts.
/// Throws InputError where the value does not fit the type.
std::string encode_scalar(Type type, const Value& value);
/// One component, for a message.
std::string format_component(Type type, std::string_view bytes);

struct Precision {
  std::string_view name;   // in files: "32"
  std::string_view alias;  // "float"
  int code = 0;            // the macro PRECISION
  Type type = Type::float32;

  bool operator==(const Precision&) const = default;
};

/// Takes CLBlast's codes, C's names and the names of types. Throws InputError.
Precision find_precision(std::string_view name, std::string_view where);

}  // namespace hiptune
