// What the measuring kernels and the host tell each other.
#pragma once

namespace hiptune_measure {

using Count = unsigned long long;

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
};

/// The sizes of some components. Each thread has one of these, and the host adds them up.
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
};

/// How some finite components differ from the reference's. An error is relative to its scale.
struct Differences {
  Count compared;
  Count different;
  double largest_error;
  double sum_of_squared_errors;
  /// Absolute sums: of the errors, and of the reference's change to the buffer.
  double sum_of_squared_differences;
  double sum_of_squared_changes;
  /// The second differences, where there is a mirror image to take them with.
  Count bends;
  double sum_of_bend_logarithms;
};

}  // namespace hiptune_measure
