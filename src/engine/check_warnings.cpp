#include "engine/check_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/data_sets.hpp"
#include "problem/indices.hpp"
#include "support/figures.hpp"

namespace hiptune {
namespace {

using Warnings = std::vector<std::string>;

/// An integer input is suspect by its name, or because the reference cannot take larger values.
void warn_of_random_indices(const Results& results, const ValidatedProblem& problem,
                            Warnings& warnings) {
  const bool larger_ones_fail =
      results.final_round.verification.dropped.contains(std::string(name_of(DataSet::bytes)));
  std::vector<std::string> others;
  for (const Argument& argument : problem.arguments) {
    const auto* const buffer = argument.as<BufferArgument>();
    if (has_random_indices(argument)) {
      warnings.push_back(random_indices_warning(argument.name));
    } else if (larger_ones_fail && buffer != nullptr && buffer->role == Role::input &&
               buffer->type && is_integer(*buffer->type) && buffer->fills.empty() &&
               !buffer->content) {
      others.push_back(argument.name);
    }
  }
  if (!others.empty())
    warnings.push_back(random_indices_warning(fmt::format("{}", fmt::join(others, " or "))));
}

bool is_alone_right(const Assignment& parameters, const Results& results) {
  const auto its_row = std::ranges::find(results.trials, parameters, &Trial::parameters);
  if (its_row == results.trials.end() || its_row->status != Status::ok) return false;
  const auto is_another_that_passed = [&](const Trial& trial) {
    return trial.status == Status::ok && trial.identity != its_row->identity;
  };
  return std::ranges::none_of(results.trials, is_another_that_passed) &&
         std::ranges::count(results.trials, Status::wrong_result, &Trial::status) > 0;
}

void warn_of_lonely_reference(const Results& results, const Instance& instance,
                              Warnings& warnings) {
  const ValidatedProblem& problem = instance.problem();
  if (!problem.reference || problem.reference_source ||
      !std::ranges::equal(problem.launches, problem.reference->launches, {}, &LaunchRule::kernel,
                          &LaunchRule::kernel))
    return;
  if (const Assignment own = instance.first_values(); is_alone_right(own, results)) {
    warnings.push_back(
        fmt::format("only the reference's own configuration, {}, passed. If a result's layout "
                    "follows the block, as partial sums do, see 'Your own comparison' in "
                    "docs/verification.md. Otherwise the reference is suspect",
                    describe(own)));
  }
}

void warn_of_lonely_baseline(const Results& results, Warnings& warnings) {
  const std::optional<Assignment>& baseline = results.run.default_configuration;
  if (!baseline || !is_alone_right(*baseline, results)) return;
  warnings.push_back(fmt::format(
      "no other configuration has the results of the baseline, {}, which stands in for a "
      "reference. It may be the one that is wrong",
      describe(*baseline)));
}

/// A copy's rate is a fair limit only where it is long enough to hide the cost of its launch.
void warn_of_speed(const Results& results, double bytes, Warnings& warnings) {
  constexpr double kLongCopyBytes = 16 << 20;
  // No GPU's cache, and no single core's, reaches so many GB/s.
  const double beyond_any = results.run.target.is_gpu() ? 30'000 : 500;
  const std::optional<double> copy = results.final_round.copy_rate;
  const double limit = copy && bytes >= kLongCopyBytes ? 2 * *copy : beyond_any;
  const std::optional<Finalist> best = results.best();
  const double rate = best ? Throughput{bytes}.rate(best->timing.time) : 0;
  if (rate <= limit) return;
  warnings.push_back(fmt::format(
      "the winner would move the problem's 'bytes' at {} GB/s, which the device cannot. Either it "
      "skips work, or 'bytes' is too large",
      significant(rate)));
}

}  // namespace

std::vector<std::string> check_warnings_for(const Results& results, const Instance& instance) {
  Warnings warnings;
  if (!instance.has_contents()) warn_of_random_indices(results, instance.problem(), warnings);
  warn_of_lonely_reference(results, instance, warnings);
  warn_of_lonely_baseline(results, warnings);
  warn_of_speed(results, instance.stated_bytes(), warnings);
  return warnings;
}

}  // namespace hiptune
