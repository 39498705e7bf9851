// Decides how far a result may lie from the reference's. docs/verification.md derives the formula.
#pragma once

#include "model/workload.hpp"

namespace hiptune {

/// What was measured of the way in which the reference computes one buffer.
struct Noise {
  /// One element depends on this many elements of the inputs.
  double terms = 1;
  /// A relative change in the inputs changes some element by this many times as much.
  double amplification = 0;
  /// The reference's own relative rounding error, beyond that of storing its result.
  double rounding = 0;
  /// The largest relative difference between two runs on the same data, as atomics make it.
  double spread = 0;
  /// See KernelInterface. It is the kernel's own where that is coarser than the reference's.
  double coarse_rounding = 0;
  /// See KernelInterface. Only the baseline's counts, so that a lossy cast cannot excuse itself.
  double intermediate_rounding = 0;
};

/// The sizes of what the reference wrote to one buffer.
struct ResultScale {
  double typical = 0;
  double mean = 0;
  /// The typical change to an in-place buffer.
  double typical_change = 0;
};

/// An element passes where |got - wanted| <= absolute + relative * max(|wanted|, typical).
struct ErrorBound {
  double relative = 0;
  double absolute = 0;
  double typical = 0;
  /// Counts an element's value before the launch beside |wanted| and `typical`.
  bool follows_start = false;
  /// Require the errors to be small on average too, and small beside the reference's change to
  /// an in-place buffer.
  bool limits_average = false;
  bool limits_share_of_change = false;
};

/// With fewer results than this, all of them may have cancelled to nearly zero by chance.
inline bool has_few_results(const BufferSpec& buffer) { return buffer.count < 16; }

ErrorBound usual_error_bound(const BufferSpec& buffer, const ResultScale& scale,
                             const Noise& noise);

/// The bound on any data but the usual, on which the buffer has `usual_typical` and `usual_noise`.
ErrorBound further_error_bound(const BufferSpec& buffer, const ResultScale& scale,
                               const Noise& noise, double usual_typical, const Noise& usual_noise);

/// Returns whether a sum of terms of one sign grows until a further term hardly changes it.
bool saturates_on_one_sign(const BufferSpec& buffer, const Noise& usual_noise);

}  // namespace hiptune
