#include "problem/types.hpp"

#include <cmath>
#include <cstring>
#include <utility>

namespace hiptune {
namespace {

struct Layout {
  std::size_t bytes;
  int fraction_bits;
  int exponent_bits;
};

Layout layout_of(Type type) {
  constexpr std::array<Layout, 14> kLayouts{{{1, 0, 0},
                                             {1, 0, 0},
                                             {2, 0, 0},
                                             {2, 0, 0},
                                             {4, 0, 0},
                                             {4, 0, 0},
                                             {8, 0, 0},
                                             {8, 0, 0},
                                             {2, 10, 5},
                                             {2, 7, 8},
                                             {4, 23, 8},
                                             {8, 52, 11},
                                             {8, 23, 8},
                                             {16, 52, 11}}};
  return kLayouts.at(static_cast<std::size_t>(type));
}

bool is_signed(Type type) {
  return type == Type::int8 || type == Type::int16 || type == Type::int32 || type == Type::int64;
}

int bias_of(const Layout& layout) { return (1 << (layout.exponent_bits - 1)) - 1; }

// One routine for all four IEEE formats, since C++20 has no 16-bit floats.
std::uint64_t float_bits(Type type, double value) {
  const Layout layout = layout_of(type);
  const int least = 1 - bias_of(layout);
  const int exponent = value == 0 ? least : std::max(least, std::ilogb(value));
  const auto significand = static_cast<std::uint64_t>(
      std::nearbyint(std::ldexp(std::abs(value), layout.fraction_bits - exponent)));
  if (!std::isfinite(value) ||
      exponent + static_cast<int>(significand >> layout.fraction_bits) > bias_of(layout) + 1) {
    throw InputError("{} does not fit {}", value, name_of(type));
  }
  const std::uint64_t sign = std::signbit(value) ? 1 : 0;
  return (sign << (8 * layout.bytes - 1)) +
         (static_cast<std::uint64_t>(exponent - least) << layout.fraction_bits) + significand;
}

double float_value(Type type, std::uint64_t bits) {
  const Layout layout = layout_of(type);
  const std::uint64_t one = std::uint64_t{1} << layout.fraction_bits;
  const auto field = static_cast<int>(bits / one % (1U << layout.exponent_bits));
  const double sign = bits >> (8 * layout.bytes - 1) != 0 ? -1 : 1;
  if (field == 2 * bias_of(layout) + 1) return bits % one != 0 ? NAN : sign * INFINITY;
  return sign * std::ldexp(static_cast<double>(bits % one + (field > 0 ? one : 0)),
                           std::max(field, 1) - bias_of(layout) - layout.fraction_bits);
}

std::uint64_t integer_bits(Type type, const Value& value) {
  const bool whole = value.is_integer() || (std::abs(value.number()) < 0x1p63 &&
                                            value.number() == std::floor(value.number()));
  const std::int64_t number = value.is_integer() ? value.integer()
                              : whole            ? static_cast<std::int64_t>(value.number())
                                                 : 0;
  const __int128_t span = __int128_t{1} << (8 * bytes_of(type));
  const __int128_t lowest = is_signed(type) ? -span / 2 : 0;
  if (!whole || number < lowest || number >= lowest + span) {
    throw InputError("{} does not fit {}", value.literal(), name_of(type));
  }
  return static_cast<std::uint64_t>(number);
}

constexpr std::array<Precision, 6> kPrecisions{
    {{"16", "half", 16, Type::float16},
     {"bf16", "bfloat16", 1608, Type::bfloat16},
     {"32", "float", 32, Type::float32},
     {"64", "double", 64, Type::float64},
     {"3232", "complex-float", 3232, Type::complex64},
     {"6464", "complex-double", 6464, Type::complex128}}};

}  // namespace

Type component_of(Type type) {
  return type == Type::complex64 ? Type::float32 : type == Type::complex128 ? Type::float64 : type;
}

std::size_t bytes_of(Type type) { return layout_of(type).bytes; }

double epsilon_of(Type type) {
  return is_integer(type) ? 0 : std::ldexp(1, -layout_of(type).fraction_bits);
}

double smallest_step_of(Type type) {
  return is_integer(type) ? 0 : float_value(component_of(type), 1);
}

std::string encode_scalar(Type type, const Value& value) {
  if (is_complex(type)) {
    const Value::List parts = value.is_list() ? value.list() : Value::List{value, 0};
    if (parts.size() != 2) throw InputError("a complex value is a list of two parts");
    return encode_scalar(component_of(type), parts[0]) +
           encode_scalar(component_of(type), parts[1]);
  }
  const std::uint64_t bits =
      is_integer(type) ? integer_bits(type, value) : float_bits(type, value.number());
  return {reinterpret_cast<const char*>(&bits), bytes_of(type)};
}

std::string format_component(Type type, std::string_view bytes) {
  type = component_of(type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes_of(type));
  if (type == Type::float64) return fmt::format("{}", float_value(type, bits));
  if (!is_integer(type)) return fmt::format("{}", static_cast<float>(float_value(type, bits)));
  if (!is_signed(type)) return std::to_string(bits);
  const std::size_t unused = 64 - 8 * bytes_of(type);
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

Precision find_precision(std::string_view name, std::string_view where) {
  const std::string wanted = lower_case(trimmed(name));
  std::vector<std::string> known;
  for (const Precision& precision : kPrecisions) {
    if (wanted == precision.name || wanted == precision.alias ||
        wanted == name_of(precision.type) || wanted == fmt::format("fp{}", precision.code) ||
        wanted == std::to_string(precision.code) || (wanted == "single" && precision.code == 32)) {
      return precision;
    }
    known.push_back(fmt::format("{} ({})", precision.name, precision.alias));
  }
  throw InputError("{}: {}", where, unknown_name("precision", name, known));
}

}  // namespace hiptune
