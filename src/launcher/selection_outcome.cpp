// The part of Selection that stores its verdicts and states its decision.
#include <fmt/format.h>

#include "database/record.hpp"
#include "launcher/selection.hpp"
#include "support/figures.hpp"

namespace hiptune {

void Selection::store(const SingleCheck& check) {
  Record record = call_.record;
  record.verified = check.evidence.judge == Judge::reference;
  record.evidence = check.evidence;
  record.evidence.overlaps = call_.record.evidence.overlaps;
  record.evidence.alignment = call_.record.evidence.alignment;
  for (const Expression& constraint : setup_.problem.constraints) {
    // The records that come with a problem hold its constraints already.
    if (setup_.problem.records.empty()) record.conditions.push_back(constraint.text());
  }
  add_verdict(check.trial, record);
  indices_.push_back(planner_.store_.add_check(record));
  // A failure takes away what the configuration's passes have covered.
  if (!record.failures.empty()) ++planner_.epoch_;
}

LaunchChoice Selection::choice_of(const Contender& contender) const {
  LaunchChoice choice{.parameters = contender.parameters};
  const std::optional<std::string> outcome = planner_.searcher_.outcome_for(call_.call_class);
  if (contender.source == nullptr || contender.row->time_ms == 0) {
    const std::string reason =
        !first_failure_.empty()   ? first_failure_
        : !failed_before_.empty() ? describe(failed_before_[0].parameters) + " has failed before"
        : !contenders_.first_obstacle().empty() ? contenders_.first_obstacle()
        : may_check_                            ? "no record suits"
                                                : "no winner has passed for such a call";
    choice.description =
        fmt::format("{}, which is no winner, as {}", describe(choice.parameters), reason);
  } else {
    const Record& record = *contender.source->record;
    choice.origin = contender.is_tuned && outcome == "" ? LaunchChoice::Origin::search
                                                        : LaunchChoice::Origin::record;
    choice.is_tuned = contender.is_tuned;
    choice.level = match_level(record, call_.site.target);
    choice.exact_size = std::ranges::is_permutation(record.sizes, call_.record.sizes);
    choice.source_is_current = record.source_hash == setup_.problem.source_hash() ||
                               record.source_hash == setup_.adapted_source_hash ||
                               (record.evidence.is_of_older_kind() && contender.is_tuned);
    choice.time_ms =
        contender.row == record.rows.data() ? record.timing.time : contender.row->time_ms;
    choice.description = fmt::format("{}, which took {} ms as {}{}", describe(choice.parameters),
                                     significant(*choice.time_ms), record.title(),
                                     choice.source_is_current ? "" : ", with an older source");
    if (contender.is_tuned) choice.warnings = record.evidence.warnings;
  }
  if (outcome && !outcome->empty()) {
    choice.description += ". The search failed: " + *outcome;
    choice.warnings.push_back("the search in the background failed: " + *outcome);
  }
  return choice;
}

bool Selection::accept(const Contender& contender, const Evidence& evidence, Decision decision) {
  LaunchChoice choice = choice_of(contender);
  choice.is_checked = true;
  choice.verified = evidence.judge == Judge::reference;
  for (const std::string& warning : evidence.warnings) {
    if (std::ranges::count(choice.warnings, warning) == 0) choice.warnings.push_back(warning);
  }
  // A better configuration that was passed over may be right for another call that the pass covers.
  if (considered_.size() > 1 || (!may_check_ && !contender.is_tuned)) {
    decision.passed = call_.call_class;
    decision.ranges = call_.call_class.exact_ranges();
  }
  decision.plan =
      planner_.keep(call_, {std::move(choice), *contenders_.compiled(contender.parameters)});
  decision_ = std::move(decision);
  return true;
}

/// Only integers and an external kernel's grid can keep the reference from writing, since the check
/// has varied all other data.
std::string Selection::idle_call_name() {
  std::string name = call_.call_class.identity();
  const auto holds_integers = [&](const Argument& buffer) {
    return (role_of(buffer) == Role::input || setup_.problem.host.compiler) &&
           is_integer(element_type_of(buffer, setup_.precision.type));
  };
  for (const auto& [buffer, content] : host_copies_of(call_, holds_integers))
    name += content.hash();
  if (const std::optional<ExternalCompiler>& compiler = setup_.problem.host.compiler)
    name +=
        fmt::format(" {}", fmt::join(compiler->plan(call_.instance.own_configuration()).grid, " "));
  return name;
}

bool Selection::accept_for_idle_call(const Contender& contender, const Evidence& evidence) {
  const std::string name = idle_call_name();
  // Integers' content or an external kernel's grid may make the next such call write.
  const bool may_differ =
      setup_.problem.host.compiler || name != call_.call_class.identity() ||
      std::ranges::any_of(setup_.problem.arguments, [&](const Argument& buffer) {
        return role_of(buffer) == Role::inout &&
               is_integer(element_type_of(buffer, setup_.precision.type));
      });
  accept(contender, evidence,
         {.validity = may_differ ? Decision::Validity::this_call : Decision::Validity::lasting,
          .passed = call_.call_class,
          .ranges = call_.call_class.exact_ranges()});
  planner_.note_idle_call(name, decision_->plan);
  planner_.note_idle_call(call_.call_class.device + call_.call_class.key, decision_->plan);
  return true;
}

/// An external kernel's first configuration is no safer than any other, so its baseline is a winner
/// that has never failed, if there is one.
std::optional<Assignment> Selection::baseline_without_check() {
  if (!setup_.problem.host.compiler) return contenders_.baseline();
  EvidenceIndex::Entries records = tuned_records();
  std::ranges::copy_if(other_records(), std::back_inserter(records),
                       &EvidenceIndex::Entry::is_current);
  std::optional<Assignment> winner;
  contenders_.any_row_of(records, false, [&](const Contender& row) {
    if (!indices_.back()->has_ever_failed(row.parameters, demand_for(row.parameters)))
      winner = row.parameters;
    return winner.has_value();
  });
  if (!winner && !obstacle_.empty()) throw Error(obstacle_);
  return winner ? winner : contenders_.baseline();
}

Decision Selection::unchecked_baseline() {
  const std::optional<Assignment> baseline = baseline_without_check();
  if (!baseline)
    throw Error(fmt::format("{}: {}", setup_.problem.name, contenders_.first_obstacle()));
  const Demand demand = demand_for(*baseline);
  const Standing standing = find(*baseline).standing;
  if (standing == Standing::passed) {
    accept({*baseline}, find(*baseline).entry->record->evidence,
           {.passed = call_.call_class, .ranges = call_.call_class.exact_ranges()});
    return *decision_;
  }
  if (standing != Standing::unknown || indices_.back()->has_ever_failed(*baseline, demand)) {
    throw Error(fmt::format(
        "{}: no configuration has passed for such a call, and the baseline, {}, has failed before. "
        "{}",
        setup_.problem.name, describe(*baseline),
        call_.site.is_capturing ? "Make the call once before capturing a graph"
        : !obstacle_.empty()    ? "But " + obstacle_
                                : "Choose a `when_untuned` that may check"));
  }
  LaunchChoice choice = choice_of({*baseline});
  if (call_.site.is_capturing) {
    choice.warnings.push_back(
        fmt::format("a graph gets the baseline, {}, since nothing has been checked for this call. "
                    "Make the call once before capturing a graph",
                    describe(*baseline)));
  }
  return {.plan = planner_.keep(call_, {std::move(choice), *contenders_.compiled(*baseline)}),
          .passed = call_.call_class,
          .ranges = setup_.classifier.ranges_of(call_.call_class, *baseline)};
}

}  // namespace hiptune
