// The kernels that compare a result with the reference's, and that describe the reference's.
#pragma once

#include "elements.hpp"

using hiptune_measure::Comparison;
using hiptune_measure::Differences;
using hiptune_measure::Findings;
using hiptune_measure::Summary;

__device__ inline double scale_of(const Comparison& job, Count index, double wanted) {
  const double typical = job.scales != nullptr ? job.scales[index >> job.is_complex] : job.typical;
  const double start = job.follows_start != 0 ? load(job.type, job.start, index).value : 0;
  return fmax(fmax(fabs(wanted), is_finite(start) ? fabs(start) : 0), typical);
}

// Called only for a component that differs from the reference's.
__device__ __attribute__((noinline)) bool is_near(const Comparison& job, Count index) {
  const double got = load_any(job.type, job.got, index).value;
  const Component wanted = load_any(job.type, job.wanted, index);
  if (job.skips_unwritten != 0 && wanted.bits == load_any(job.type, job.start, index).bits)
    return true;
  if (!is_finite(got) || !is_finite(wanted.value))
    return got != got && wanted.value != wanted.value;
  const double allowed = job.absolute + job.relative * scale_of(job, index, wanted.value);
  // 64-bit integers that differ can be equal as doubles.
  return allowed > 0 && fabs(got - wanted.value) <= allowed;
}

// Most of a large buffer is often just as in another, and this passes over it 16 bytes at a time.
// Gives `visit` every other component.
template <class Visit>
__device__ __forceinline__ void visit_changed(const Comparison& job, const void* third, bool skips,
                                              Visit visit) {
  Count each = 1;
  with_type(job.type, job.got,
            [&](const auto* elements) { each = skips ? 16 / sizeof(*elements) : 1; });
  ROLLED for (Count word = first_index(); word * each < job.count; word += stride()) {
    const Count end = (word + 1) * each;
    if (skips && end <= job.count) {
      const Words a = static_cast<const Words*>(job.got)[word];
      const Words b = static_cast<const Words*>(job.wanted)[word];
      const Words c = third != nullptr ? static_cast<const Words*>(third)[word] : a;
      if (((a.low ^ b.low) | (a.high ^ b.high) | (a.low ^ c.low) | (a.high ^ c.high)) == 0)
        continue;
    }
    ROLLED for (Count i = word * each; i < end && i < job.count; ++i) {
      if (!visit(i)) return;
    }
  }
}

extern "C" __global__ void find_wrong(Comparison job, Findings* findings) {
  if (first_index() == 0) findings->value_search_pending = 0;
  // Most components pass this test, which needs nothing but the two values.
  const double least_scale = job.scales != nullptr ? 0 : job.typical;
  visit_changed(job, nullptr, true, [&](Count i) {
    const Component got = load(job.type, job.got, i);
    const Component wanted = load(job.type, job.wanted, i);
    if (got.bits == wanted.bits || (got.value == 0 && wanted.value == 0)) return true;
    const double allowed = job.absolute + job.relative * fmax(fabs(wanted.value), least_scale);
    if (fabs(got.value - wanted.value) < allowed || is_near(job, i)) return true;
    atomicMin(&findings->first_wrong_component, i);
    return false;
  });
}

// A `mirror` is the result for inputs that were moved the opposite way. The errors are then half
// the difference of the two, and their sum bends away from twice `wanted` by little but rounding
// noise.
extern "C" __global__ void measure_differences(Comparison job, void* mirror, double least_bend,
                                               Differences* parts) {
  Differences own{};
  visit_changed(job, job.follows_start != 0 ? job.start : nullptr, mirror == nullptr, [&](Count i) {
    const double got = load(job.type, job.got, i).value;
    const double wanted = load(job.type, job.wanted, i).value;
    const double other = mirror != nullptr ? load_any(job.type, mirror, i).value : wanted;
    // find_wrong judges those that are not finite.
    if (!is_finite(got) || !is_finite(wanted) || !is_finite(other)) return true;
    const double difference = fabs(got - other) / (mirror != nullptr ? 2 : 1);
    const double scale = scale_of(job, i, wanted);
    const double error = scale > 0 ? fmax(difference - job.absolute, 0.0) / scale : 0;
    const double change = job.follows_start != 0 ? wanted - load(job.type, job.start, i).value : 0;
    own.different += got != wanted ? 1 : 0;
    own.largest_error = fmax(own.largest_error, error);
    own.sum_of_squared_errors += error * error;
    own.sum_of_squared_differences += difference * difference;
    own.sum_of_squared_changes += change * change;
    if (mirror == nullptr || wanted == 0) return true;
    // Three equal noises with the weights 1, 1 and -2 add up to the root of 6 times one.
    const double bend = fabs(got - wanted + (other - wanted)) / (2.449 * scale);
    ++own.bends;
    own.sum_of_bend_logarithms += log2(bend + least_bend);
    return true;
  });
  join_block(own, parts);
}

// With `of_change`, the magnitudes are those of the difference from `start`.
extern "C" __global__ void summarise(void* data, void* start, int of_change, Count count, int type,
                                     int is_complex, Summary* summaries) {
  Summary summary{};
  const double first_real = load_any(type, data, 0).value;
  const double first_imaginary = load_any(type, data, is_complex).value;
  ROLLED for (Count i = first_index(); i < count; i += stride()) {
    const Component now = load(type, data, i);
    const Component before = load(type, start, i);
    summary.unchanged += now.bits == before.bits ? 1 : 0;
    summary.like_first += now.value == (i % 2 == 0 ? first_real : first_imaginary) ? 1 : 0;
    if (is_finite(now.value)) {
      summary.least.join({now.value, 1}, -1);
      summary.greatest.join({now.value, 1}, 1);
    }
    const double magnitude = fabs(of_change != 0 ? now.value - before.value : now.value);
    if (!is_finite(magnitude)) continue;
    ++summary.finite;
    if (magnitude == 0) continue;
    ++summary.nonzero;
    summary.sum_of_logarithms += log2(magnitude);
    summary.mean_magnitude += magnitude / static_cast<double>(count);
  }
  join_block(summary, summaries);
}
