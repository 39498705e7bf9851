#include "measure/weak_answers.hpp"

namespace hiptune {
namespace {

/// Integers of 0 and 1 are a mask, and no sign of saturation.
bool is_saturated(const Answer& answer) {
  constexpr std::uint64_t kEnoughResults = 16;
  const Summary& summary = answer.summary();
  const std::uint64_t written = answer.components() - summary.unchanged;
  const std::uint64_t at_ends = summary.least.count + summary.greatest.count;
  const bool is_mask =
      is_integer(answer.spec().type) && summary.greatest.value - summary.least.value <= 1;
  return written >= kEnoughResults && !is_mask && at_ends > summary.unchanged &&
         10 * (at_ends - summary.unchanged) > 9 * written;
}

std::optional<std::string> weakness_of(const Answer& answer, bool is_of_call) {
  // Half of the usual data lies outside the domain of a root or a logarithm.
  constexpr double kMostly = 0.4;
  const BufferSpec& spec = answer.spec();
  const Summary& summary = answer.summary();
  const auto all = static_cast<double>(answer.components());
  const double untouched = static_cast<double>(summary.unchanged) / all;
  const double not_finite = 1 - static_cast<double>(summary.finite) / all;
  if (spec.role == Role::inout && (is_of_call ? untouched == 1 : untouched > 0.99)) {
    return fmt::format("leaves {}{} unchanged; if the kernel only reads it, make it an input",
                       untouched < 1 ? "nearly all of " : "", spec.name);
  }
  if (spec.role == Role::output && untouched > kMostly) {
    return fmt::format("leaves {:.0f}% of {} unwritten; check its count and the reference's grid",
                       100 * untouched, spec.name);
  }
  if (not_finite > kMostly) {
    return fmt::format(
        "makes {:.0f}% of {} NaN or infinite; a 'fill', or in Python `ranges`, can keep the inputs "
        "in range",
        100 * not_finite, spec.name);
  }
  if (spec.count > 1 && summary.like_first == answer.components())
    return fmt::format("makes {} constant; check the scalars and the data", spec.name);
  if (is_saturated(answer)) {
    return fmt::format("makes nearly all of {} either {} or {}; check the scalars and the data",
                       spec.name, summary.least.value, summary.greatest.value);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> weak_answer_warnings(AnswerKey& key, bool is_of_call) {
  std::vector<std::string> warnings;
  for (const auto& [index, answer] : key.usual()) {
    // What a problem states as expected is meant as it is.
    if (answer.spec().expected || answer.spec().count == 0) continue;
    const std::optional<std::string> weakness = weakness_of(answer, is_of_call);
    if (!weakness) continue;
    const Answers* const fresh = is_of_call ? key.fresh_answers() : nullptr;
    if (fresh == nullptr || weakness_of(fresh->at(index), is_of_call))
      warnings.push_back("the check proves little, as the reference " + *weakness);
  }
  return warnings;
}

}  // namespace hiptune
