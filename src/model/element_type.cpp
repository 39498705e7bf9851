#include "model/element_layout.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace hiptune {
namespace {

enum class NumberKind { signed_integer, unsigned_integer, ieee_float, finite_float, fnuz_float };

struct Layout {
  ElementType type;
  /// The size of one component.
  std::size_t bytes;
  std::size_t components;
  NumberKind kind;
  int exponent_bits;
  int fraction_bits;
  std::string_view spellings;
};

#define HIPTUNE_LAYOUT(name, storage, bytes, components, kind, exponent, fraction, code, names) \
  Layout{ElementType::name, bytes, components, NumberKind::kind, exponent, fraction, names},
constexpr std::array kLayouts{HIPTUNE_ELEMENT_TYPES(HIPTUNE_LAYOUT)};
#undef HIPTUNE_LAYOUT

const Layout& layout_of(ElementType type) { return kLayouts.at(static_cast<std::size_t>(type)); }

bool is_signed(ElementType type) { return layout_of(type).kind == NumberKind::signed_integer; }

/// Returns the bits of the largest finite value. All greater magnitudes are infinity or NaN.
std::uint64_t largest_bits(const Layout& layout) {
  const std::uint64_t all_ones = (std::uint64_t{1} << (8 * layout.bytes - 1)) - 1;
  if (layout.kind == NumberKind::fnuz_float) return all_ones;
  const bool has_infinity = layout.kind == NumberKind::ieee_float;
  return all_ones - (std::uint64_t{1} << (has_infinity ? layout.fraction_bits : 0));
}

int bias_of(const Layout& layout) {
  return (1 << (layout.exponent_bits - 1)) - (layout.kind == NumberKind::fnuz_float ? 0 : 1);
}

// One routine serves all floating-point formats, since C++20 has none of 8 or 16 bits.
std::uint64_t float_bits(ElementType type, double value) {
  const Layout& layout = layout_of(type);
  const auto refuse = [&] {
    return InputError(fmt::format("{} does not fit {}", value, name_of(type)));
  };
  const std::uint64_t sign = std::signbit(value) ? 1 : 0;
  if (!std::isfinite(value)) {
    if (layout.kind != NumberKind::ieee_float) throw refuse();
    const std::uint64_t quiet = std::isnan(value) ? 1ULL << (layout.fraction_bits - 1) : 0;
    return (sign << (8 * layout.bytes - 1)) + largest_bits(layout) + 1 + quiet;
  }
  const int least = 1 - bias_of(layout);
  const int exponent = value == 0 ? least : std::max(least, std::ilogb(value));
  const auto significand = static_cast<std::uint64_t>(
      std::nearbyint(std::ldexp(std::abs(value), layout.fraction_bits - exponent)));
  const std::uint64_t magnitude =
      (static_cast<std::uint64_t>(exponent - least) << layout.fraction_bits) + significand;
  if (magnitude > largest_bits(layout)) throw refuse();
  if (magnitude == 0 && layout.kind == NumberKind::fnuz_float) return 0;
  return (sign << (8 * layout.bytes - 1)) + magnitude;
}

double float_value(ElementType type, std::uint64_t bits) {
  const Layout& layout = layout_of(type);
  const std::uint64_t one = std::uint64_t{1} << layout.fraction_bits;
  const std::uint64_t sign_bit = std::uint64_t{1} << (8 * layout.bytes - 1);
  const double sign = bits >= sign_bit ? -1 : 1;
  if (bits == sign_bit && layout.kind == NumberKind::fnuz_float) return NAN;
  if (bits % sign_bit > largest_bits(layout)) return bits % one != 0 ? NAN : sign * INFINITY;
  const auto field = static_cast<int>(bits % sign_bit / one);
  return sign * std::ldexp(static_cast<double>(bits % one + (field > 0 ? one : 0)),
                           std::max(field, 1) - bias_of(layout) - layout.fraction_bits);
}

std::uint64_t integer_bits(ElementType type, const Value& value) {
  const bool whole = value.is_integer() || (std::abs(value.number()) < 0x1p63 &&
                                            value.number() == std::floor(value.number()));
  const std::int64_t number = value.is_integer() ? value.integer()
                              : whole            ? static_cast<std::int64_t>(value.number())
                                                 : 0;
  if (!whole || !holds_integer(type, number)) {
    throw InputError(fmt::format("{} does not fit {}", value.literal(), name_of(type)));
  }
  return static_cast<std::uint64_t>(number);
}

constexpr std::array<Precision, 6> kPrecisions{
    {{"16", "half", 16, ElementType::float16},
     {"bf16", "bfloat16", 1608, ElementType::bfloat16},
     {"32", "float", 32, ElementType::float32},
     {"64", "double", 64, ElementType::float64},
     {"3232", "complex-float", 3232, ElementType::complex64},
     {"6464", "complex-double", 6464, ElementType::complex128}}};

}  // namespace

bool is_integer(ElementType type) { return layout_of(type).exponent_bits == 0; }

bool holds_integer(ElementType type, __int128_t number) {
  const __int128_t span = __int128_t{1} << (8 * bytes_of(type));
  const __int128_t lowest = is_signed(type) ? -span / 2 : 0;
  return lowest <= number && number < lowest + span;
}

bool is_complex(ElementType type) { return layout_of(type).components == 2; }

ElementType component_of(ElementType type) {
  if (!is_complex(type)) return type;
  return std::ranges::find(kLayouts, layout_of(type).fraction_bits, &Layout::fraction_bits)->type;
}

std::size_t bytes_of(ElementType type) {
  return layout_of(type).bytes * layout_of(type).components;
}

double epsilon_of(ElementType type) {
  return is_integer(type) ? 0 : std::ldexp(1, -layout_of(type).fraction_bits);
}

double smallest_step_of(ElementType type) {
  return is_integer(type) ? 0 : float_value(component_of(type), 1);
}

std::string encode_scalar(ElementType type, const Value& value) {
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

std::string encode_argument(ElementType type, const Value& value) {
  const bool is_one_number =
      !value.is_list() || (is_complex(type) && std::ranges::none_of(value.list(), &Value::is_list));
  if (is_one_number) return encode_scalar(type, value);
  if (value.list().empty()) throw InputError("the list has no value");
  std::string bytes;
  for (const Value& item : value.list()) bytes += encode_scalar(type, item);
  return bytes;
}

std::optional<ElementType> type_spelt(std::string_view name) {
  for (const Layout& layout : kLayouts) {
    // A float2 need not be a complex number.
    if (name == name_of(layout.type) ||
        (layout.components == 1 && std::ranges::count(split(layout.spellings, ','), name) > 0))
      return layout.type;
  }
  return std::nullopt;
}

double component_value(ElementType type, std::string_view bytes) {
  type = component_of(type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes_of(type));
  if (!is_integer(type)) return float_value(type, bits);
  if (!is_signed(type)) return static_cast<double>(bits);
  const std::size_t unused = 64 - 8 * bytes_of(type);
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::string format_component(ElementType type, std::string_view bytes) {
  type = component_of(type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes_of(type));
  if (type == ElementType::float64) return fmt::format("{}", float_value(type, bits));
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
  throw InputError(fmt::format("{}: {}", where, unknown_name("precision", name, known)));
}

}  // namespace hiptune
