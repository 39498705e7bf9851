// Decides which calls share a search, and which share a verdict. docs/evidence.md has the rules.
#pragma once

#include "database/size_class.hpp"
#include "hiptune/launcher.hpp"
#include "problem/validated_problem.hpp"

namespace hiptune {

/// A call or a record, reduced to what evidence is about.
struct CallClass {
  std::string device;
  /// All that must be equal, besides the device: overlaps, alignment, the kind of strides, choices,
  /// and the classes of the scalars.
  std::string kind;
  /// Calls with one key share a search.
  std::string key;
  /// The sizes, and then the integer scalars.
  std::vector<std::int64_t> numbers;
  /// The elements of each buffer.
  std::vector<std::int64_t> lengths;
  /// Set where the problem takes any size, and the buffers lie as they do at `also_check`.
  bool is_any_size = false;

  /// A pass covers no call that differs in this.
  std::string bucket() const;
  /// Differs between any two calls that are not the same for all purposes of a check.
  std::string identity() const;
  std::vector<SizeRange> exact_ranges() const;
};

/// Parses the key, in which an array's name stands for its shape. Throws InputError.
std::vector<Expression> key_of(const ValidatedProblem& problem, const LauncherOptions& options);

class CallClassifier {
 public:
  /// The problem must outlive it.
  CallClassifier(const ValidatedProblem& problem, const Precision& precision,
                 std::vector<Expression> key);

  /// Takes the device, sizes, scalars and layout of a record, or of one that stands for a call.
  /// Returns nothing where those are another problem's.
  std::optional<CallClass> classify(const Record& record) const;
  /// Returns the key under which Python's Kernel of version 0.2 stored a winner, or would have.
  std::string older_key(const Record& record) const;
  /// Returns the place among the numbers of a size, or else of an integer scalar.
  std::size_t place_of(const std::string& name, bool is_size) const;

  /// Returns the range of each number for which a pass of this configuration is evidence.
  std::vector<SizeRange> ranges_of(const CallClass& passed, const Assignment& parameters) const;
  /// The two must be of one kind, and `ranges` those of the pass.
  bool covers(const CallClass& passed, std::span<const SizeRange> ranges,
              const CallClass& call) const;
  bool has_same_choices(const CallClass& a, const CallClass& b) const;
  bool keeps_lengths(const CallClass& passed, const CallClass& call) const;

 private:
  struct Array {
    std::size_t buffer;
    std::vector<std::size_t> extents;
    std::vector<std::size_t> strides;
  };

  void add_array(const std::string& name, const ArrayRule& rule);
  std::string classes_of(const Assignment& scalars, bool only_reals) const;

  const ValidatedProblem& problem_;
  Precision precision_;
  std::vector<Expression> key_;
  std::vector<std::int64_t> limits_;
  std::vector<std::string> integer_scalars_;
  std::vector<Expression> counts_;
  std::vector<Array> arrays_;
  /// The places of the numbers that a launch can depend on, and of those that lay out an array's
  /// rows.
  std::vector<std::size_t> drivers_;
  std::vector<std::size_t> inner_;
  std::vector<std::size_t> choices_;
  /// The choices of a problem with arrays, which part verdicts but not searches.
  std::vector<std::size_t> variants_;
};

}  // namespace hiptune
