// The configurations that could serve one call, and what keeps each from running.
#pragma once

#include "launcher/call.hpp"
#include "launcher/compiled_choice.hpp"
#include "launcher/evidence_index.hpp"

namespace hiptune {

struct Contender {
  /// In the order of the problem's parameters.
  Assignment parameters;
  /// The record that it comes from, and its row there. Null for one that no search has found.
  const EvidenceIndex::Entry* source = nullptr;
  const Record::Row* row = nullptr;
  bool is_tuned = false;
};

/// The call must outlive it.
class Contenders {
 public:
  Contenders(const LauncherSetup& setup, const ConcreteCall& call,
             std::shared_ptr<Programs> programs)
      : setup_(setup), call_(call), compiler_(setup.options.session, std::move(programs)) {}

  /// Gives `visit` each row that the problem allows for the call, until that returns true.
  bool any_row_of(const EvidenceIndex::Entries& entries, bool are_tuned,
                  const std::function<bool(const Contender&)>& visit);
  /// Returns null where the configuration does not compile, or does not fit the device.
  const CompiledChoice* compiled(const Assignment& parameters);
  /// Returns the source's own configuration or, where that cannot run, the first that can.
  const std::optional<Assignment>& baseline();
  /// Returns the baseline and a few others. Throws InputError where the constraints leave none.
  const std::vector<Assignment>& reserves();

  /// Says why the first that was left out could not run.
  const std::string& first_obstacle() const { return first_obstacle_; }
  /// Returns whether a row was left out since it breaks a constraint.
  bool has_broken_constraint() const { return has_broken_constraint_; }

 private:
  bool allows(const Assignment& parameters) const;
  bool is_offered(const Contender& contender) const;
  void note_obstacle(std::string text);

  const LauncherSetup& setup_;
  const ConcreteCall& call_;
  ChoiceCompiler compiler_;
  std::map<std::string, std::optional<CompiledChoice>> compiled_;
  std::optional<std::optional<Assignment>> baseline_;
  std::vector<Assignment> reserves_;
  std::string first_obstacle_;
  bool has_broken_constraint_ = false;
};

}  // namespace hiptune
