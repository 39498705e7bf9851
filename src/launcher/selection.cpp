#include "launcher/selection.hpp"

#include <fmt/format.h>

#include "database/record.hpp"
#include "engine/trial_recorder.hpp"
#include "launcher/given_strides.hpp"
#include "launcher/vote.hpp"

namespace hiptune {
namespace {

/// Each check needs a compile, so a long list of rows is not tried to its end.
constexpr int kMostChecksOfRows = 8;

bool is_empty(const LaunchSpec& launch) {
  return std::ranges::count(launch.grid, 0) + std::ranges::count(launch.block, 0) > 0;
}

}  // namespace

Selection::Selection(Planner& planner, const ConcreteCall& call, std::string obstacle)
    : planner_(planner),
      setup_(planner.setup_),
      call_(call),
      obstacle_(std::move(obstacle)),
      may_check_(obstacle_.empty() && !call.site.is_capturing &&
                 setup_.options.when_untuned != WhenUntuned::use_default),
      functions_(may_check_ && setup_.options.when_untuned == WhenUntuned::tune_now
                     ? Functions::all
                     : Functions::none),
      indices_{planner.store_.index()},
      contenders_(setup_, call, planner.programs_) {}

bool Selection::launches_nothing() const {
  // An external kernel's grid need not follow from the call's arguments.
  if (setup_.problem.host.compiler) return false;
  if (std::ranges::none_of(call_.instance.sizes(),
                           [](const auto& size) { return size.second.integer() <= 0; }))
    return false;
  try {
    return std::ranges::all_of(
        call_.instance.tuned_workload(call_.instance.own_configuration()).launches, is_empty);
  } catch (const ExpressionError&) {
    return false;
  }
}

/// A record no longer counts once a header that only the compiler finds has changed.
EvidenceIndex::Entries Selection::tuned_records() {
  EvidenceIndex::Entries tuned =
      indices_.back()->tuned_for(call_.call_class, setup_.classifier.older_key(call_.record));
  std::erase_if(tuned, [&](const EvidenceIndex::Entry* entry) {
    const std::vector<std::string>& files = entry->record->evidence.included_files;
    const CompiledChoice* first = nullptr;
    if (!files.empty())
      contenders_.any_row_of({entry}, true, [&](const Contender& row) {
        return (first = contenders_.compiled(row.parameters)) != nullptr;
      });
    return first != nullptr && !std::ranges::includes(files, first->included_files);
  });
  return tuned;
}

EvidenceIndex::Entries Selection::other_records() const {
  EvidenceIndex::Entries others = indices_.back()->nearest_to(call_.call_class, call_.site.target);
  std::ranges::copy(indices_.back()->of_class(call_.call_class), std::back_inserter(others));
  return others;
}

bool Selection::has_short_array() {
  return std::ranges::any_of(other_records(), [&](const EvidenceIndex::Entry* entry) {
    return entry->is_current && !entry->record->rows.empty() &&
           !setup_.classifier.keeps_lengths(entry->call, call_.call_class);
  });
}

/// The baseline judges where no reference can. If a reference has found the baseline wrong, the
/// slowest configuration that it has found right takes its place.
const std::optional<Assignment>& Selection::judge() {
  if (judge_) return *judge_;
  const auto has_failed = [&](const Assignment& parameters) {
    const Demand by_reference{.judge = Judge::none,
                              .included_files = &contenders_.compiled(parameters)->included_files};
    return setup_.problem.is_verified() &&
           indices_.back()->has_ever_failed(parameters, by_reference);
  };
  std::optional<Assignment> judge = contenders_.baseline();
  if (!judge || !has_failed(*judge)) return judge_.emplace(judge);
  for (const EvidenceIndex::Entry* entry : other_records()) {
    if (!entry->is_current || !entry->record->verified) continue;
    std::vector<Assignment> rows;
    contenders_.any_row_of({entry}, false, [&](const Contender& row) {
      rows.insert(rows.begin(), row.parameters);
      return false;
    });
    for (const Assignment& row : rows) {
      if (contenders_.compiled(row) != nullptr && !has_failed(row)) return judge_.emplace(row);
    }
  }
  // With no better judge, the baseline still serves the kinds of call on which it has not failed.
  const Demand any{.judge = Judge::none,
                   .included_files = &contenders_.compiled(*judge)->included_files};
  return judge_.emplace(indices_.back()->any_failure(*judge, call_.call_class, any) != nullptr
                            ? std::nullopt
                            : judge);
}

Demand Selection::demand_for(const Assignment& parameters) {
  Demand demand{.judge_identity = setup_.evidence.judge_identity};
  if (!setup_.problem.has_results()) {
    demand.judge = Judge::none;
  } else if (setup_.problem.is_judged_by_vote()) {
    demand = {.judge = Judge::baseline, .judge_identity = std::string(kMajority)};
  } else if (checks_against_baseline(setup_.problem, functions_)) {
    demand = {.judge = Judge::baseline, .judge_identity = describe(judge().value_or(Assignment{}))};
  }
  if (const CompiledChoice* compiled = contenders_.compiled(parameters))
    demand.included_files = &compiled->included_files;
  return demand;
}

EvidenceIndex::Finding Selection::find(const Assignment& parameters) {
  return indices_.back()->find(parameters, call_.call_class, demand_for(parameters));
}

Snapshot& Selection::snapshot() {
  if (!snapshot_)
    snapshot_ = std::make_unique<Snapshot>(setup_, call_, functions_, setup_.options.session);
  return *snapshot_;
}

SearchJob Selection::search_job(Options options, bool is_fallback) {
  SearchJob job{
      .record = call_.record, .call_class = call_.call_class, .options = std::move(options)};
  job.record.evidence.is_fallback = is_fallback;
  job.record.evidence.blames_call = has_short_array();
  if (!setup_.problem.reference && !setup_.problem.host.compiler)
    job.baseline =
        checks_against_baseline(setup_.problem, functions_) ? judge() : contenders_.baseline();
  return job;
}

/// Returns whether there is a decision already, as there is for a call that writes nothing.
bool Selection::search(bool is_fallback) {
  check_lock_.reset();
  const std::unique_ptr<SearchLock> lock = planner_.searcher_.lock_searches(call_.options);
  indices_.push_back(planner_.store_.index());
  if (!is_fallback && !tuned_records().empty()) return false;
  const SearchJob job = search_job(call_.options, is_fallback);
  const Results results = planner_.searcher_.search(snapshot(), job);
  indices_.push_back(planner_.store_.index());
  const std::optional<Trial> winner = results.winner();
  if (!winner) throw Error(no_winner_message(results));
  warnings_ = results.warnings;
  if (results.run.evidence.wrote_nothing)
    return accept_for_idle_call({winner->parameters}, results.run.evidence);
  considered_.clear();
  checks_ = 0;
  needs_vote_ = false;
  return false;
}

void Selection::start_background_search() {
  if (!planner_.searcher_.wants_in_background(call_.call_class)) return;
  SearchJob job = search_job(call_.options, false);
  planner_.searcher_.search_in_background(
      std::make_shared<Snapshot>(setup_, call_, Functions::on_host, setup_.options.session),
      std::move(job));
}

Results Selection::tune(Options options, const SessionOptions& session) {
  functions_ = Functions::all;
  if (!setup_.problem.is_verified()) require_given_strides(call_);
  const std::unique_ptr<SearchLock> lock = planner_.searcher_.lock_searches(options);
  const SearchJob job = search_job(std::move(options), false);
  Snapshot own(setup_, call_, functions_, session);
  return planner_.searcher_.search(own, job);
}

Decision Selection::decide() {
  if (launches_nothing()) {
    const Assignment own = call_.instance.own_configuration();
    return {
        .plan = planner_.keep(
            call_, {{.parameters = own, .description = "the grid is empty", .is_checked = true}}),
        .passed = call_.call_class,
        .ranges = call_.call_class.exact_ranges()};
  }
  if (!setup_.problem.is_verified()) require_given_strides(call_);
  Decision decision = select();
  if (!decision.plan->choice.verified) require_given_strides(call_);
  if (call_.site.is_capturing) decision.validity = Decision::Validity::while_capturing;
  return decision;
}

Decision Selection::select() {
  const WhenUntuned policy = setup_.options.when_untuned;
  const bool searches = functions_ == Functions::all;
  const Plan* const idle =
      may_check_ ? planner_.plan_for_idle_call(call_.call_class.device + call_.call_class.key)
                 : nullptr;
  if (const Plan* known = idle != nullptr ? planner_.plan_for_idle_call(idle_call_name()) : nullptr)
    return {.plan = known, .validity = Decision::Validity::this_call};
  if (searches && tuned_records().empty()) {
    // One check tells whether this call writes nothing either, so that a search would be in vain.
    if (idle != nullptr && contenders_.compiled(idle->choice.parameters) != nullptr &&
        call_.instance.allows(idle->choice.parameters) && check({idle->choice.parameters}, false) &&
        planner_.plan_for_idle_call(idle_call_name()) != nullptr)
      return *decision_;
    if (search(false)) return *decision_;
  }
  const bool is_tuned = !tuned_records().empty();
  const bool has_row =
      try_rows(tuned_records(), true) || (!searches && try_rows(other_records(), false));
  if (!has_row && !may_check_) return unchecked_baseline();
  if (!has_row && !try_last_resorts()) {
    throw Error(
        fmt::format("{}: no configuration is right for this call. {}", setup_.problem.name,
                    first_failure_.empty() ? contenders_.first_obstacle() : first_failure_));
  }
  for (const auto& [contender, check] : narrow_passes_) store(check);
  const bool has_written = decision_->validity == Decision::Validity::lasting;
  if (policy == WhenUntuned::tune_in_background && may_check_ && !is_tuned && has_written)
    start_background_search();
  return *decision_;
}

bool Selection::try_rows(const EvidenceIndex::Entries& records, bool are_tuned) {
  return contenders_.any_row_of(records, are_tuned, [&](const Contender& contender) {
    // Where no check will follow, only a row that has passed before is worth a compile.
    if ((!may_check_ || checks_ >= kMostChecksOfRows) &&
        !indices_.back()->may_have_passed(contender.parameters, call_.call_class))
      return false;
    return consider(contender);
  });
}

bool Selection::consider(const Contender& contender) {
  if (!considered_.insert(describe(contender.parameters)).second ||
      contenders_.compiled(contender.parameters) == nullptr)
    return false;
  EvidenceIndex::Finding finding = find(contender.parameters);
  if (finding.standing == Standing::unknown && may_check_ && !check_lock_) {
    check_lock_ = std::make_unique<SearchLock>(planner_.check_mutex_, setup_.cache_file("-check"),
                                               call_.options);
    indices_.push_back(planner_.store_.index());
    finding = find(contender.parameters);
  }
  if (finding.standing == Standing::passed) {
    return accept(contender, finding.entry->record->evidence,
                  {.passed = finding.entry->call, .ranges = std::move(finding.ranges)});
  }
  if (finding.standing == Standing::unknown)
    return may_check_ && !needs_vote_ && check(contender, false);
  failed_before_.push_back(contender);
  return false;
}

/// Returns nothing where there is no judge for it.
std::optional<SingleCheck> Selection::run_check(const Contender& contender) {
  const bool is_of_vote = setup_.problem.is_judged_by_vote();
  const bool needs_judge = !is_of_vote && setup_.problem.has_results() &&
                           checks_against_baseline(setup_.problem, functions_);
  if (needs_judge && !judge()) {
    if (contenders_.baseline())
      first_failure_ =
          "The baseline has failed before, so only the reference could check another; use "
          "`tune_now`";
    return std::nullopt;
  }
  ++checks_;
  ++planner_.checks_;
  if (is_of_vote) {
    std::optional<SingleCheck> verdict = check_against_witness(snapshot(), contender);
    needs_vote_ = !verdict;
    return verdict;
  }
  return snapshot().check(contender.parameters,
                          judged_by(needs_judge                ? judge()
                                    : setup_.problem.reference ? std::nullopt
                                                               : contenders_.baseline()));
}

bool Selection::check(const Contender& contender, bool has_failed_before) {
  const std::string name = call_.call_class.bucket() + describe(contender.parameters);
  if (!has_failed_before && !planner_.is_worth_a_check(name)) {
    failed_before_.push_back(contender);
    return false;
  }
  std::optional<SingleCheck> made = run_check(contender);
  if (!made) return false;
  SingleCheck& verdict = *made;
  if (verdict.trial.status == Status::ok && verdict.evidence.wrote_nothing)
    return accept_for_idle_call(contender, verdict.evidence);
  if (verdict.trial.status == Status::ok) {
    // What has failed on this very call, but on other data, passes for no later one.
    if (find(contender.parameters).standing == Standing::failed)
      return accept(contender, verdict.evidence, {.validity = Decision::Validity::this_call});
    store(verdict);
    EvidenceIndex::Finding finding = find(contender.parameters);
    return accept(
        contender, verdict.evidence,
        {.passed = call_.call_class,
         .ranges = finding.standing == Standing::passed ? finding.ranges
                                                        : call_.call_class.exact_ranges()});
  }
  if (first_failure_.empty())
    first_failure_ =
        fmt::format("{} fails: {}", describe(contender.parameters), verdict.trial.message);
  if (verdict.fails_only_on_wider_data) {
    narrow_passes_.emplace_back(contender, std::move(verdict));
    return contender.source != nullptr && contender.source->is_current &&
           contender.source->record->evidence.forgives_wider_data && accept_on_usual_data();
  }
  if (is_kernel_fault(verdict.trial.status)) {
    verdict.evidence.blames_call = has_short_array();
    store(verdict);
  } else {
    planner_.is_worth_a_check(name, true);
  }
  return false;
}

bool Selection::try_last_resorts() {
  const bool searches = functions_ == Functions::all;
  if (searches && setup_.problem.is_judged_by_vote())
    return search(true) || try_rows(tuned_records(), true);
  // Where the constraints rule the key's winners out, the call deserves a search of its own.
  const bool prefers_search =
      searches && contenders_.has_broken_constraint() && considered_.empty();
  if (!prefers_search && contenders_.baseline() && consider({*contenders_.baseline()})) return true;
  if (searches && try_rows(indices_.back()->of_class(call_.call_class), false)) return true;
  const auto has_failed_here = [&](const Contender& one) {
    return find(one.parameters).standing == Standing::failed;
  };
  const bool is_known_hopeless = !failed_before_.empty() && checks_ == 0 &&
                                 std::ranges::all_of(failed_before_, has_failed_here);
  if (searches && !is_known_hopeless &&
      narrow_passes_.size() < considered_.size() + (prefers_search ? 1 : 0)) {
    narrow_passes_.clear();
    if (search(true) || try_rows(tuned_records(), true)) return true;
  } else if (!searches && std::ranges::any_of(contenders_.reserves(), [&](const Assignment& one) {
               return consider({one});
             })) {
    return true;
  }
  if (accept_on_usual_data()) return true;
  const std::vector<Contender> failed = failed_before_;
  return std::ranges::any_of(failed, [&](const Contender& one) { return check(one, true); }) ||
         accept_on_usual_data();
}

/// As in a search, the kernel was probably never meant for wider data if nothing passes on that.
bool Selection::accept_on_usual_data() {
  if (narrow_passes_.empty()) return false;
  auto [contender, verdict] = std::exchange(narrow_passes_, {}).front();
  verdict.evidence.forgives_wider_data = true;
  verdict.evidence.warnings.push_back(wider_data_warning(verdict.trial));
  if (verdict.evidence.wrote_nothing) return accept_for_idle_call(contender, verdict.evidence);
  if (find(contender.parameters).standing == Standing::failed)
    return accept(contender, verdict.evidence, {.validity = Decision::Validity::this_call});
  verdict.trial.status = Status::ok;
  store(verdict);
  return accept(contender, verdict.evidence,
                {.passed = call_.call_class, .ranges = call_.call_class.exact_ranges()});
}

}  // namespace hiptune
