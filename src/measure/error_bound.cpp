#include "measure/error_bound.hpp"

#include <cmath>

namespace hiptune {
namespace {

/// Rounding errors walk at random, so they grow as the root of the number of terms. The worst of
/// millions of sums lies several deviations out.
constexpr double kDeviations = 8;
/// Rounding an intermediate value acts as a change of a few last bits in the inputs does.
constexpr double kAmplifiedRoundings = 16;
/// The reference's noise is a geometric mean, and the worst difference of two kernels is far more.
constexpr double kNoiseFactor = 24;
/// The spread is the largest difference in a few runs, and a search makes thousands.
constexpr double kSpreadFactor = 6;
/// However long the sum, a result that lacks half of its terms must fail.
constexpr double kLoosest = 0.25;

bool is_narrow(ElementType type) { return bytes_of(component_of(type)) <= 2; }

/// A precision that is wider than the accumulator sums in its own.
double summing_epsilon(const BufferSpec& buffer) {
  return std::min(epsilon_of(buffer.type),
                  epsilon_of(buffer.tolerance.accumulator.value_or(
                      is_narrow(buffer.type) ? ElementType::float32 : buffer.type)));
}

double wide_epsilon(const BufferSpec& buffer) {
  return std::min(epsilon_of(buffer.type), epsilon_of(ElementType::float32));
}

/// Returns how many units in the last place a kernel may lose outside its sums. In 32 bits that
/// leaves room for fast approximations, which are lost in the rounding of narrower types.
double roundings_of(const BufferSpec& buffer) {
  if (buffer.tolerance.terms) return 2;
  if (!is_narrow(buffer.type)) return 24;
  return bytes_of(buffer.type) == 2 ? 4 : 1;
}

/// The errors of a narrow result are mostly its own last roundings, which are independent. Those of
/// a wide one may all stem from one sum.
bool has_telling_average(const BufferSpec& buffer) {
  constexpr std::uint64_t kEnoughResults = 256;
  const Tolerance& stated = buffer.tolerance;
  return is_narrow(buffer.type) && buffer.count >= kEnoughResults && !stated.relative &&
         !stated.terms && summing_epsilon(buffer) == wide_epsilon(buffer);
}

/// A sum that has cancelled has the errors of its terms, whose size the amplification tells.
double cancellation_of(const BufferSpec& buffer, const Noise& noise) {
  return has_few_results(buffer) ? std::max(1.0, noise.amplification / 4) : 1;
}

/// Only a sum in the result's own narrow type makes a reference this noisy.
bool sums_in_own_type(const BufferSpec& buffer, const Noise& noise) {
  return noise.rounding > epsilon_of(buffer.type);
}

/// A small move of the inputs changes few of the roundings in a long narrow sum, so the measured
/// noise shows only a part of its error.
double hidden_noise(const BufferSpec& buffer, const Noise& noise) {
  if (!is_narrow(buffer.type) || !sums_in_own_type(buffer, noise)) return 0;
  return epsilon_of(buffer.type) * std::sqrt(noise.terms);
}

double derived_relative(const BufferSpec& buffer, const Noise& noise) {
  const double terms = std::max(buffer.tolerance.terms.value_or(noise.terms), 1.0);
  // Sums in another order flip a few roundings of a narrow intermediate value, which is too rare
  // for the measured noise to show. A narrow result's own roundings cover that.
  const double coarse =
      std::max(noise.coarse_rounding, is_narrow(buffer.type) ? 0 : noise.intermediate_rounding);
  return roundings_of(buffer) * epsilon_of(buffer.type) +
         kDeviations * summing_epsilon(buffer) * std::sqrt(terms) * cancellation_of(buffer, noise) +
         kAmplifiedRoundings * wide_epsilon(buffer) * noise.amplification +
         coarse * std::max(kDeviations, noise.amplification) +
         std::max({kNoiseFactor * noise.rounding, hidden_noise(buffer, noise),
                   kSpreadFactor * noise.spread});
}

}  // namespace

ErrorBound usual_error_bound(const BufferSpec& buffer, const ResultScale& scale,
                             const Noise& noise) {
  constexpr double kLoose = 1.0 / 32;
  const Tolerance& stated = buffer.tolerance;
  ErrorBound bound{.absolute = stated.absolute.value_or(smallest_step_of(buffer.type)),
                   .typical = scale.typical};
  if (stated.relative || is_integer(buffer.type)) {
    bound.relative = stated.relative.value_or(0);
    // So loose a tolerance speaks of the terms of a sum, and not of a result that has cancelled.
    if (bound.relative > kLoose) bound.typical *= cancellation_of(buffer, noise);
    return bound;
  }
  const Noise counted = stated.terms ? Noise{.spread = noise.spread} : noise;
  bound.relative =
      std::min(derived_relative(buffer, counted), kLoosest * cancellation_of(buffer, counted));
  if (stated.terms) return bound;
  bound.limits_average = has_telling_average(buffer);
  if (buffer.role == Role::inout && !buffer.any_order) {
    // A small update would vanish beside the typical element, but not beside the small elements.
    bound.typical = std::clamp(scale.typical_change, scale.typical / 16, scale.typical);
    bound.follows_start = true;
    bound.limits_share_of_change = bound.limits_average;
  }
  return bound;
}

ErrorBound further_error_bound(const BufferSpec& buffer, const ResultScale& scale,
                               const Noise& noise, double usual_typical, const Noise& usual_noise) {
  // A tolerance that was found by trial on the usual data would fail by chance on other data.
  constexpr double kSlack = 2;
  const Tolerance& stated = buffer.tolerance;
  const double growth = usual_typical > 0 ? std::max(1.0, scale.mean / usual_typical) : 1;
  // Against the mean, the results that underflow beside far larger ones count for nothing.
  ErrorBound bound{.relative = kSlack * stated.relative.value_or(0),
                   .absolute = kSlack * stated.absolute.value_or(0) * growth,
                   .typical = scale.mean,
                   .follows_start = buffer.role == Role::inout && !buffer.any_order};
  if (is_integer(buffer.type)) return bound;
  const double narrow_intermediates =
      is_narrow(buffer.type) ? epsilon_of(buffer.type) / 2 * noise.amplification : 0;
  bound.limits_average = has_telling_average(buffer);
  // The reference sums in the same type on all data, though its noise may be small here by chance.
  const double narrow_sum = hidden_noise(buffer, usual_noise) * cancellation_of(buffer, noise);
  bound.relative = std::max(
      {bound.relative, derived_relative(buffer, noise) + narrow_intermediates, narrow_sum});
  // As in exp(x) - 1, a small result may have the rounding errors of one of the usual size.
  bound.absolute +=
      4 * smallest_step_of(buffer.type) + kDeviations * wide_epsilon(buffer) * usual_typical;
  return bound;
}

bool saturates_on_one_sign(const BufferSpec& buffer, const Noise& usual_noise) {
  if (is_integer(buffer.type)) return false;
  const double epsilon =
      sums_in_own_type(buffer, usual_noise) ? epsilon_of(buffer.type) : summing_epsilon(buffer);
  return buffer.tolerance.terms.value_or(usual_noise.terms) * epsilon > 0.25;
}

}  // namespace hiptune
