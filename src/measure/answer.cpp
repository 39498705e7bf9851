#include "measure/answer.hpp"

#include <cmath>

namespace hiptune {
namespace {

/// A checksum reads whole words, so the copy reaches a few bytes into the guard.
std::uint64_t bytes_in_words(const GuardedBuffer& buffer) {
  constexpr std::uint64_t kWord = sizeof(std::uint64_t);
  return (buffer.elements().bytes() + kWord - 1) / kWord * kWord;
}

/// Returns the next number up that has one significant digit.
double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)));
  return std::ceil(value / unit) * unit;
}

}  // namespace

Answer::Answer(UtilityKernels& utilities, const GuardedBuffer& buffer)
    : utilities_(&utilities),
      buffer_(&buffer),
      summary_(utilities.summarise(buffer.elements(), buffer.start())),
      scale_{.typical = typical_magnitude(summary_, components()),
             .mean = mean_magnitude(summary_, components())} {
  if (spec().role == Role::inout) {
    scale_.typical_change = typical_magnitude(
        utilities.summarise(buffer.elements(), buffer.start(), true), components());
  }
  retake();
}

void Answer::retake() {
  values_ = utilities_->device().allocate(bytes_in_words(*buffer_));
  utilities_->device().copy(values_->address(), buffer_->data(), bytes_in_words(*buffer_));
  checksum_ = checksum();
}

void Answer::set_bound(const ErrorBound& bound, std::optional<double> mean_square) {
  bound_ = bound;
  mean_square_ = mean_square;
}

std::uint64_t Answer::checksum() const {
  return utilities_->checksum(values_->address(), bytes_in_words(*buffer_));
}

Comparison Answer::comparison() const {
  return {.got = buffer_->data(),
          .wanted = values_->address(),
          .start = buffer_->start(),
          .scales = reinterpret_cast<const double*>(buffer_->scales()),
          .count = components(),
          .type = static_cast<int>(component_of(spec().type)),
          .is_complex = static_cast<int>(is_complex(spec().type)),
          .relative = bound_.relative,
          .absolute = bound_.absolute,
          .typical = bound_.typical,
          .follows_start = static_cast<int>(bound_.follows_start),
          .skips_unwritten = 0};
}

/// A miss is near if it is small beside the tolerance, or no more than 16-bit arithmetic explains.
std::string Answer::advice() const {
  const double largest = utilities_->differences(comparison()).largest_error;
  if (largest == 0 || largest > std::clamp(32 * bound_.relative, 0x1p-7, 0x1p-4)) return {};
  return fmt::format(" (if that is only rounding, give {} \"tolerance\": {:.1g})", spec().name,
                     rounded_up(std::max(2 * largest, bound_.relative)));
}

std::string Answer::explain(std::uint64_t component) const {
  const ElementType type = spec().type;
  const std::uint64_t at = component * bytes_of(component_of(type));
  const std::uint64_t index = at / bytes_of(type);
  const std::string got = buffer_->component(buffer_->data() + at);
  const std::string wanted = buffer_->component(values_->address() + at);
  const std::string start = buffer_->component(buffer_->start() + at);
  const char* const part = !is_complex(type) ? "" : component % 2 == 0 ? ".re" : ".im";
  std::string text =
      fmt::format("{}{}[{}]{} is {}{}, expected {}", spec().any_order ? "once sorted, " : "",
                  spec().name, index, part, format_component(type, got),
                  got == start && !spec().any_order ? " (as before the launch)" : "",
                  format_component(type, wanted));
  const double error = std::abs(component_value(type, got) - component_value(type, wanted));
  if (!std::isfinite(error) || (is_integer(type) && bound_.relative + bound_.absolute == 0))
    return text;
  double typical = bound_.typical;
  if (buffer_->scales() != nullptr)
    utilities_->device().download(&typical, buffer_->scales() + index * sizeof(double),
                                  sizeof(double));
  const double scale =
      std::max({typical, std::abs(component_value(type, wanted)),
                bound_.follows_start ? std::abs(component_value(type, start)) : 0});
  return fmt::format("{}: an error of {:.2g}, where {:.2g} is allowed{}", text, error,
                     bound_.absolute + bound_.relative * scale, advice());
}

std::optional<std::string> Answer::judge_averages() const {
  if (!mean_square_ && !bound_.limits_average) return std::nullopt;
  const Differences all = utilities_->differences(comparison());
  const double mean_square = all.sum_of_squared_differences / static_cast<double>(spec().count);
  if (mean_square_ && mean_square > *mean_square_) {
    return fmt::format("the mean squared error of {} is {:.3g}, over the limit of {}", spec().name,
                       mean_square, *mean_square_);
  }
  if (!bound_.limits_average || summary_.finite == 0) return std::nullopt;
  // Rounding takes few elements near the tolerance, whereas a wrong factor takes them all.
  const double average =
      std::sqrt(all.sum_of_squared_errors / static_cast<double>(summary_.finite));
  if (average > bound_.relative / 4) {
    return fmt::format("{} has an average relative error of {:.2g}, where {:.2g} is allowed{}",
                       spec().name, average, bound_.relative / 4, advice());
  }
  // A few changes may all be such as a rounding the other way would undo.
  constexpr std::uint64_t kEnoughChanges = 64;
  const double share = all.sum_of_squared_differences / all.sum_of_squared_changes;
  if (bound_.limits_share_of_change && components() - summary_.unchanged >= kEnoughChanges &&
      share > 0.5) {
    return fmt::format("the errors of {} are {:.0f}% of the reference's change to it{}",
                       spec().name, 100 * std::sqrt(share), advice());
  }
  return std::nullopt;
}

BufferAccuracy Answer::accuracy() const {
  return {.name = spec().name,
          .relative = bound_.relative,
          .absolute = bound_.absolute,
          .typical = bound_.typical,
          .largest_error = utilities_->differences(comparison()).largest_error};
}

}  // namespace hiptune
