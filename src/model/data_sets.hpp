// The kinds of data on which kernels are checked. docs/verification.md says what each is for.
#pragma once

#include <map>

#include "model/workload.hpp"

namespace hiptune {

/// `usual` is the data that is timed. `nearby` is that with small changes, which only the reference
/// runs on. `fresh` is drawn as the usual data is, from the run's own seed. The sets after it go
/// beyond the usual range, for the buffers whose range the problem leaves open.
enum class DataSet {
  usual,
  nearby,
  fresh,
  moderate,
  large,
  tiny,
  positive,
  negative,
  with_zeros,
  spike_at_start,
  spike_at_end,
  bytes,
  integer_spike_at_start,
  integer_spike_at_end,
  negative_integers,
  all_integers
};
template <>
inline constexpr std::array<std::string_view, 16> kNames<DataSet>{"the usual data",
                                                                  "nearby data",
                                                                  "fresh data",
                                                                  "moderate magnitudes",
                                                                  "large magnitudes",
                                                                  "tiny magnitudes",
                                                                  "positive data",
                                                                  "negative data",
                                                                  "data with zeros",
                                                                  "a spike at the start",
                                                                  "a spike at the end",
                                                                  "integers up to 255",
                                                                  "an integer spike at the start",
                                                                  "an integer spike at the end",
                                                                  "negative integers",
                                                                  "integers of the whole range"};

/// Says for each set that cannot be used why that is.
using DroppedSets = std::map<DataSet, std::string>;

inline bool is_wider(DataSet set) { return set > DataSet::fresh; }
inline bool widens_integers(DataSet set) { return set >= DataSet::bytes; }

/// Returns the end of a message about a failure on this set.
std::string on_data(DataSet set);

/// Returns what a buffer holds in this set. Its own fills stand for a set that leaves it alone.
std::vector<Fill> fills_in(DataSet set, const BufferSpec& buffer);

/// Given integers may be distinct or sorted for a reason, so a set only stretches them. Returns the
/// range that they then span, or nothing where the set leaves them alone.
std::optional<Fill> stretch_in(DataSet set, const BufferSpec& buffer);

/// Returns the sets from `fresh` on that differ from the usual data in some buffer of this case.
std::vector<DataSet> further_sets_of(const TestCase& test);

}  // namespace hiptune
