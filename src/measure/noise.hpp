// Measures how the reference rounds, by running it on inputs that are moved a little.
#pragma once

#include <functional>

#include "measure/buffer_set.hpp"

namespace hiptune {

/// Each result's noise lies at the index of its buffer.
using Noises = std::map<std::size_t, Noise>;

class NoiseProbe {
 public:
  /// `answers` are for the data that is loaded. `run_reference` runs on the buffers as they are.
  NoiseProbe(UtilityKernels& utilities, BufferSet& buffers, const Answers& answers,
             std::function<void()> run_reference)
      : utilities_(utilities),
        buffers_(buffers),
        answers_(answers),
        run_reference_(std::move(run_reference)) {}

  /// Changes ever fewer inputs, and sees how many results still change.
  void count_terms(Noises& noises);
  /// Moves all inputs one way and then the other. The difference of the two results gives the
  /// amplification, and their second difference is nearly all rounding (Moré and Wild, 2011).
  void measure_rounding(Noises& noises);
  /// Repeats the run on the same inputs.
  void measure_spread(Noises& noises);

 private:
  void run_perturbed(const Perturbation& perturbation);
  /// Returns for each result the share of its components that change with some of the inputs.
  std::map<std::size_t, double> changed_by(double share_of_inputs);
  double step_for_rounding() const;

  UtilityKernels& utilities_;
  BufferSet& buffers_;
  const Answers& answers_;
  std::function<void()> run_reference_;
};

/// Holds a copy of the present content of each buffer that has an answer.
class ResultCopies {
 public:
  ResultCopies(Device& device, BufferSet& buffers, const Answers& answers);

  Address of(std::size_t buffer) const { return copies_.at(buffer)->address(); }
  void put_back() const;

 private:
  Device& device_;
  BufferSet& buffers_;
  std::map<std::size_t, std::unique_ptr<Allocation>> copies_;
};

}  // namespace hiptune
