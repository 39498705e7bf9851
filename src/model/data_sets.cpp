#include "model/data_sets.hpp"

#include <fmt/format.h>

#include <cmath>

namespace hiptune {
namespace {

/// The two ends differ in sign and size, so that a sum which lacks both is still wrong.
std::vector<Fill> with_spikes(const BufferSpec& buffer, bool larger_is_first, double larger,
                              double other) {
  const auto spike = [&](double value, bool is_first) {
    return Fill{.low = value,
                .high = value,
                .step = buffer.count,
                .first = is_first ? 0 : buffer.count - 1};
  };
  return {buffer.fills[0], spike(other, !larger_is_first), spike(larger, larger_is_first)};
}

std::vector<Fill> float_fills(DataSet set, const BufferSpec& buffer) {
  // In a type with few exponents, a product of two values must still be in range.
  const bool has_few_exponents = smallest_step_of(buffer.type) > 1e-20;
  const double large = has_few_exponents ? 128 : 1024;
  const double tiny = !has_few_exponents ? 0x1p-9 : bytes_of(buffer.type) > 1 ? 0x1p-6 : 0x1p-3;
  switch (set) {
    case DataSet::moderate:
      return {{-8, 8}};
    case DataSet::large:
      return {{-large, large}};
    case DataSet::tiny:
      return {{-tiny, tiny}};
    case DataSet::positive:
      return {{0, 1}};
    case DataSet::negative:
      // From here down, expf gives zero.
      return {{-224, -112}};
    case DataSet::with_zeros:
      return {buffer.fills[0], {.step = 3}};
    case DataSet::spike_at_start:
    case DataSet::spike_at_end:
      // No narrower type holds these exactly, so a lossy cast shows too.
      return with_spikes(buffer, set == DataSet::spike_at_start, 0.9876 * large, -0.7654 * large);
    default:
      return buffer.fills;
  }
}

/// A fill is cut towards zero, so a range must reach almost one past its least integer.
std::vector<Fill> integer_fills(DataSet set, const BufferSpec& buffer) {
  constexpr double kAlmostOne = 0.999;
  const bool has_sign = !name_of(buffer.type).starts_with('u');
  const auto of_bits = [&](int bits) {
    const double end = std::ldexp(1, has_sign ? bits - 1 : bits);
    return std::vector{Fill{has_sign ? -end - kAlmostOne : 0, end}};
  };
  switch (set) {
    case DataSet::bytes:
      return of_bits(8);
    case DataSet::integer_spike_at_start:
    case DataSet::integer_spike_at_end: {
      std::vector<Fill> fills =
          with_spikes(buffer, set == DataSet::integer_spike_at_start, 127, has_sign ? -100 : 0);
      // Without a sign, the low spike stands out only where nothing else is zero.
      fills[0].low = 1;
      return fills;
    }
    case DataSet::negative_integers:
      return has_sign ? std::vector{Fill{-100, -1}} : buffer.fills;
    case DataSet::all_integers:
      return bytes_of(buffer.type) > 1 ? of_bits(8 * static_cast<int>(bytes_of(buffer.type)))
                                       : buffer.fills;
    default:
      return buffer.fills;
  }
}

}  // namespace

std::string on_data(DataSet set) {
  if (set == DataSet::usual) return {};
  return fmt::format(", on {}{}", name_of(set),
                     is_wider(set) ? "; if the kernel is not meant for that, state the range of "
                                     "its inputs with 'fill', or in Python with `ranges`"
                                   : "");
}

std::vector<Fill> fills_in(DataSet set, const BufferSpec& buffer) {
  if (!buffer.takes_any_data || buffer.fills.empty()) return buffer.fills;
  return is_integer(buffer.type) ? integer_fills(set, buffer) : float_fills(set, buffer);
}

std::optional<Fill> stretch_in(DataSet set, const BufferSpec& buffer) {
  if (!buffer.takes_any_data || !buffer.fills.empty() || set == DataSet::integer_spike_at_start ||
      set == DataSet::integer_spike_at_end)
    return std::nullopt;
  const std::vector<Fill> fills = integer_fills(set, buffer);
  return fills.empty() ? std::nullopt : std::optional(fills[0]);
}

std::vector<DataSet> further_sets_of(const TestCase& test) {
  std::vector<DataSet> sets;
  if (test.reference.launches.empty() && !test.calls_reference_back()) return sets;
  for (auto i = static_cast<std::size_t>(DataSet::fresh); i < kNames<DataSet>.size(); ++i) {
    const auto set = static_cast<DataSet>(i);
    // A callback cannot safely be given other integers, so those need the baseline.
    if (widens_integers(set) && test.reference.launches.empty()) break;
    const auto differs = [set](const BufferSpec& buffer) {
      return set == DataSet::fresh
                 ? std::ranges::any_of(buffer.fills, &Fill::is_random)
                 : fills_in(set, buffer) != buffer.fills || stretch_in(set, buffer);
    };
    if (std::ranges::any_of(test.buffers, differs)) sets.push_back(set);
  }
  return sets;
}

}  // namespace hiptune
