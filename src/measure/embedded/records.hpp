// What the measuring kernels and the host tell each other.
#pragma once

namespace hiptune_measure {

using Count = unsigned long long;

/// No block has more threads.
constexpr Count kBlock = 256;

/// Both searches start from all ones, which means that they found nothing.
struct Findings {
  Count first_changed_byte;
  Count first_wrong_component;
  /// Each search clears its word, so that a search that never ran cannot pass for a clean one.
  unsigned change_search_pending;
  unsigned value_search_pending;
};

/// A buffer's components beside the reference's, and how far they may differ.
struct Comparison {
  void* got;
  void* wanted;
  /// What the buffer held before the reference ran.
  void* start;
  /// Unless this is null, it has a number for each element that takes the place of `typical`.
  const double* scales;
  Count count;
  int type;
  int is_complex;
  double relative;
  double absolute;
  double typical;
  int follows_start;
  /// Lets a component that the reference left unchanged hold anything.
  int skips_unwritten;
};

/// A view as runs of words. The last axis varies fastest.
struct ViewLayout {
  enum Action { gather, scatter, clear };

  long long extents[9];
  long long stride_bytes[9];
  int axes;
  int word_bytes;
};

/// The least or the greatest of some finite components, and how many have that value.
struct Extreme {
  double value;
  Count count;

  /// `sign` is 1 for a greatest value, and -1 for a least.
  constexpr void join(const Extreme& part, double sign) {
    if (part.count == 0) return;
    if (count == 0 || sign * part.value > sign * value) *this = {part.value, 0};
    if (part.value == value) count += part.count;
  }
};

/// The sizes of some components. Each block has one of these, and the host joins them.
struct Summary {
  Count finite;
  Count nonzero;
  /// Counts those that have the bits that they had at the start.
  Count unchanged;
  /// Counts those that are equal to the same part of the first element.
  Count like_first;
  double sum_of_logarithms;
  double mean_magnitude;
  Extreme least;
  Extreme greatest;

  constexpr void join(const Summary& part) {
    finite += part.finite;
    nonzero += part.nonzero;
    unchanged += part.unchanged;
    like_first += part.like_first;
    sum_of_logarithms += part.sum_of_logarithms;
    mean_magnitude += part.mean_magnitude;
    least.join(part.least, -1);
    greatest.join(part.greatest, 1);
  }
};

/// How some finite components differ from the reference's. An error is relative to its scale.
struct Differences {
  Count different;
  double largest_error;
  double sum_of_squared_errors;
  /// Absolute sums: of the errors, and of the reference's change to the buffer.
  double sum_of_squared_differences;
  double sum_of_squared_changes;
  /// The second differences, where there is a mirror image to take them with.
  Count bends;
  double sum_of_bend_logarithms;

  constexpr void join(const Differences& part) {
    different += part.different;
    if (part.largest_error > largest_error) largest_error = part.largest_error;
    sum_of_squared_errors += part.sum_of_squared_errors;
    sum_of_squared_differences += part.sum_of_squared_differences;
    sum_of_squared_changes += part.sum_of_squared_changes;
    bends += part.bends;
    sum_of_bend_logarithms += part.sum_of_bend_logarithms;
  }
};

}  // namespace hiptune_measure
