#include "measure/noise.hpp"

#include <cmath>

namespace hiptune {
namespace {

bool can_be_moved(const BufferSpec& buffer) {
  return (buffer.role == Role::input || buffer.role == Role::inout) && !is_integer(buffer.type);
}

Fill domain_of(const BufferSpec& buffer) {
  if (buffer.takes_any_data || buffer.fills.size() != 1) return {-HUGE_VAL, HUGE_VAL};
  return buffer.fills[0];
}

}  // namespace

ResultCopies::ResultCopies(Device& device, BufferSet& buffers, const Answers& answers)
    : device_(device), buffers_(buffers) {
  for (const auto& [index, answer] : answers) {
    const Elements live = buffers.buffers()[index].elements();
    copies_[index] = device.allocate(live.bytes());
    device.copy(of(index), live.address, live.bytes());
  }
}

void ResultCopies::put_back() const {
  for (const auto& [index, copy] : copies_) {
    const Elements live = buffers_.buffers()[index].elements();
    device_.copy(live.address, copy->address(), live.bytes());
  }
}

void NoiseProbe::run_perturbed(const Perturbation& perturbation) {
  buffers_.start();
  Perturbation own = perturbation;
  for (const GuardedBuffer& buffer : buffers_.buffers()) {
    // The kernel takes two streams of random numbers.
    own.seed += 2;
    own.step = std::copysign(std::max(std::abs(perturbation.step), epsilon_of(buffer.spec().type)),
                             perturbation.step);
    if (can_be_moved(buffer.spec()))
      utilities_.perturb(buffer.elements(), own, domain_of(buffer.spec()));
  }
  buffers_.place_views();
  run_reference_();
}

void NoiseProbe::measure_spread(Noises& noises) {
  // Atomics may happen to keep their order once, so only two equal runs end this early.
  constexpr int kRunsIfEqual = 2;
  constexpr int kRuns = 8;
  bool differs = false;
  for (int run = 0; run < (differs ? kRuns : kRunsIfEqual); ++run) {
    buffers_.start();
    run_reference_();
    for (const auto& [index, answer] : answers_) {
      if (is_integer(answer.spec().type)) continue;
      const double error = utilities_.differences(answer.comparison()).largest_error;
      noises[index].spread = std::max(noises[index].spread, error);
      differs = differs || error > 0;
    }
  }
}

/// The moves are towards zero, so that the largest of many values depends on only one.
std::map<std::size_t, double> NoiseProbe::changed_by(double share_of_inputs) {
  run_perturbed({.step = 1.0 / 8, .share = share_of_inputs, .towards_zero = true});
  std::map<std::size_t, double> shares;
  for (const auto& [index, answer] : answers_) {
    shares[index] = static_cast<double>(utilities_.differences(answer.comparison()).different) /
                    static_cast<double>(answer.components());
  }
  return shares;
}

/// Where a share p of the inputs changes, a result that depends on n of them changes with the
/// probability 1 - exp(-n p). That falls below one half at about p = 1 / n.
void NoiseProbe::count_terms(Noises& noises) {
  constexpr int kRungBits = 3;
  constexpr int kMostBits = 36;
  const std::map<std::size_t, double> by_none = changed_by(0);
  std::map<std::size_t, double> by_all = changed_by(1);
  for (const auto& [index, answer] : answers_) {
    noises[index].terms = answer.spec().tolerance.guessed_terms;
    // Nothing can be learnt where no input moves the result, or where atomics move it anyway.
    if (by_none.at(index) >= by_all.at(index) / 4) by_all.erase(index);
  }
  for (int bits = kRungBits; bits <= kMostBits && !by_all.empty(); bits += kRungBits) {
    const double spacing = std::ldexp(1, bits);
    for (const auto& [index, changed] : changed_by(1 / spacing)) {
      if (!by_all.contains(index) || changed >= by_all.at(index) / 2) continue;
      const double measured =
          spacing * std::max(1.5 * changed / by_all.at(index), std::ldexp(1, -kRungBits));
      // A narrow result hides a change in one of many terms, so for a sum the guess still counts.
      double& terms = noises[index].terms;
      terms = bits == kRungBits ? measured : std::max(terms, measured);
      by_all.erase(index);
    }
  }
}

/// The root of an epsilon is far above the rounding, and its square is not. A narrow input cannot
/// move by so little.
double NoiseProbe::step_for_rounding() const {
  double step = 0;
  for (const GuardedBuffer& buffer : buffers_.buffers()) {
    if (!can_be_moved(buffer.spec())) continue;
    const double epsilon = epsilon_of(buffer.spec().type);
    step = std::max(
        step, bytes_of(component_of(buffer.spec().type)) > 2 ? std::sqrt(epsilon / 2) : epsilon);
  }
  return step;
}

void NoiseProbe::measure_rounding(Noises& noises) {
  // With a larger step, as 8-bit inputs need, the second difference is mostly curvature.
  constexpr double kLargestStep = 0x1p-7;
  // Storing a result gives a bend of less than this many epsilons.
  constexpr double kBendOfStoring = 0.6;
  const double step = step_for_rounding();
  if (step == 0) return;
  const bool needs_samples = std::ranges::any_of(
      answers_, [](const auto& answer) { return has_few_results(answer.second.spec()); });
  std::map<std::size_t, Differences> pooled;
  for (std::uint64_t round = 1; round <= (needs_samples ? 4 : 1); ++round) {
    run_perturbed({.seed = round << 32, .step = -step});
    const ResultCopies mirror(utilities_.device(), buffers_, answers_);
    run_perturbed({.seed = round << 32, .step = step});
    for (const auto& [index, answer] : answers_) {
      if (is_integer(answer.spec().type)) continue;
      const Differences own = utilities_.differences(answer.comparison(), mirror.of(index),
                                                     epsilon_of(answer.spec().type) / 4);
      pooled[index].largest_error = std::max(pooled[index].largest_error, own.largest_error);
      pooled[index].bends += own.bends;
      pooled[index].sum_of_bend_logarithms += own.sum_of_bend_logarithms;
    }
  }
  for (const auto& [index, all] : pooled) {
    noises[index].amplification = all.largest_error / step;
    if (all.bends == 0 || step > kLargestStep) continue;
    // A geometric mean takes no notice of the few elements that lie at a kink or a jump.
    const double bend = std::exp2(all.sum_of_bend_logarithms / static_cast<double>(all.bends));
    noises[index].rounding =
        std::max(0.0, bend - kBendOfStoring * epsilon_of(answers_.at(index).spec().type));
  }
}

}  // namespace hiptune
