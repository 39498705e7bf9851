// A problem that is known to be sound, and that is ready to be made concrete.
#pragma once

#include "hiptune/problem_definition.hpp"
#include "model/element_layout.hpp"
#include "model/view.hpp"
#include "source/source.hpp"

namespace hiptune {

/// Says which configurations decide what is right, where no reference does.
struct Judges {
  /// The first that can run takes the place of the problem's own baseline.
  std::vector<Assignment> baselines = {};
  /// The configurations that count in a vote. They are tried first, and all get their audits.
  std::vector<Assignment> voters = {};
};

/// What a launcher adds to a problem, besides the sizes, scalars and contents in the options.
struct CallSetup {
  std::map<std::string, View> views = {};
  /// For each buffer that is on loan (see BufferSpec), what puts the call's content into it.
  std::map<std::string, std::function<void()>> loans = {};
  Judges judges = {};
};

/// Its definitions are written out in every expression that used them, every expression and
/// argument knows its place, every launch lists its arguments, and its sources are loaded.
struct ValidatedProblem : ProblemDefinition {
  Source kernel_source = {};
  /// Empty where the reference lies in the problem's own source.
  std::optional<Source> reference_source = {};
  /// The kernel's source was loaded with these.
  SourceOptions source_options = {};
  /// See Evidence. It stays as it is where a launcher adapts the problem to a call.
  std::string definition_hash = {};
  /// Set by a launcher, whose searches and checks are of one call.
  std::optional<CallSetup> call = {};

  /// The parameters that edits read.
  std::set<std::string, std::less<>> edit_parameters = {};

  /// Returns nothing unless HostCode::generate_source or an edit gives the configuration a source
  /// of its own.
  std::optional<Source> generated_source(const Assignment& configuration, const Scope& scope) const;
  const Source& source_of_reference() const {
    return reference_source ? *reference_source : kernel_source;
  }
  /// Results and records name the source by this. It covers only what the user wrote.
  std::string source_hash() const { return kernel_source.hash; }
  /// Covers the source as hiptune has adapted it, which a new version may do otherwise. Journals
  /// hold this hash, and so do the results and records of version 0.2.
  std::string adapted_source_hash() const;
  bool is_verified() const;
  /// Returns whether the results on which most configurations agree are the right ones.
  bool is_judged_by_vote() const { return host.compiler && !is_verified(); }
  /// Returns whether any buffer has `expected` content.
  bool states_results() const;
  /// Returns whether any output or inout is compared.
  bool has_results() const;
  /// Returns whether each configuration has this buffer for itself, with a size or type of its own.
  bool varies(const BufferArgument& buffer) const;
  /// The name must be that of an argument.
  const Argument& argument(const std::string& argument_name) const;
};

/// Returns the type of a scalar or of a buffer's elements. Any other argument counts as `real`, and
/// so does a buffer whose type is a parameter that the scope lacks. Throws InputError where that
/// parameter's value names no type.
ElementType element_type_of(const Argument& argument, ElementType real, const Scope& scope = {});
/// Returns nothing for an argument that is no buffer.
std::optional<Role> role_of(const Argument& argument);

/// A T1 file's space can be counted even where its kernel cannot run.
enum class Needed { everything, space };

/// Throws an InputError that names the place and the cause of the first fault.
ValidatedProblem validate(const ProblemDefinition& definition, Needed needed = Needed::everything);

}  // namespace hiptune
