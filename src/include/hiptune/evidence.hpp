// What a verdict holds for. docs/evidence.md has the rules.
#pragma once

#include <cstdint>

#include "hiptune/names.hpp"
#include "hiptune/value.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// What results were compared with.
enum class Judge { none, baseline, reference };
template <>
inline constexpr std::array<std::string_view, 3> kNames<Judge>{"none", "baseline", "reference"};

/// The conditions of a run's verdicts, besides its device, sizes and scalars.
struct Evidence {
  /// Covers the user's files, options, parameter lists, constraints, launches, reference and
  /// tolerances. Empty in results and records from before version 0.3.
  std::string definition_hash = {};
  /// The sorted hashes of the headers that only the compiler found.
  std::vector<std::string> included_files = {};
  Judge judge = Judge::none;
  /// The baseline's parameters, or the build of a program whose function was the reference.
  std::string judge_identity = {};

  /// How the buffers overlapped, and which were not aligned to 16 bytes. Empty where none were.
  std::string overlaps = {};
  std::string alignment = {};
  /// Keeps apart the records of kernels that share a name, such as one for each type of array.
  std::string variant = {};

  /// See ProblemDefinition::any_size.
  bool any_size = false;
  /// Numbers in the source at which a kernel may behave otherwise.
  std::vector<std::int64_t> limits = {};
  /// The problem's list of values for each parameter whose list depends on nothing.
  Assignment values = {};

  /// Set where no configuration passed on wider data, so that only the usual range counted.
  bool forgives_wider_data = false;
  /// Set where the reference wrote nothing, so that any kernel that does nothing passed.
  bool wrote_nothing = false;
  /// How much of its results the reference changed. No file keeps this.
  std::uint64_t elements_written = 0;
  /// Set where a call's array was too short, so that its failures say nothing about other calls.
  bool blames_call = false;
  /// Set where a call got a search of its own, as no winner of its key could serve it.
  bool is_fallback = false;
  /// Warnings about weak checks, which a launcher repeats in each process.
  std::vector<std::string> warnings = {};

  bool is_of_older_kind() const { return definition_hash.empty(); }
  bool has_plain_buffers() const { return overlaps.empty() && alignment.empty(); }
};

}  // namespace hiptune
