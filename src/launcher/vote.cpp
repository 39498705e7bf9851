#include "launcher/vote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "database/record.hpp"

namespace hiptune {
namespace {

class ObserversOfRound : public ObserverList {
 public:
  using ObserverList::ObserverList;
  void on_finish(const Results& /*results*/) override {}
};

/// Returns the user's first configuration, and then others at random. A model goes where its
/// baseline's allies are, so of its search only a sample drawn beforehand may vote.
std::vector<Assignment> voters_of(const Instance& instance, const Options& options) {
  constexpr std::size_t kSample = 15;
  const Space& space = instance.space();
  const SearchPlan plan = plan_search(search_options(options), space);
  const Assignment first = instance.own_configuration();
  std::vector<Assignment> voters;
  for (std::optional<Config> next; (next = space.after(next));) {
    if (Assignment other = space.assignment(*next); other != first)
      voters.push_back(std::move(other));
  }
  std::ranges::shuffle(voters, Random(0));
  voters.insert(voters.begin(), first);
  if (!plan.covers(space)) voters.resize(std::min(voters.size(), kSample));
  return voters;
}

class Election {
 public:
  explicit Election(std::vector<Assignment> voters) : judges_{voters, std::move(voters)} {}

  const Judges& judges() const { return judges_; }
  /// Only the voters that have sided with no baseline yet can make a larger group, or as large.
  bool is_decided() const { return judges_.baselines.size() < std::max<std::size_t>(votes_, 1); }

  void count(Results results) {
    const Assignment baseline = results.run.default_configuration.value();
    std::map<std::string, Status> statuses;
    for (const Trial& trial : results.trials) statuses[describe(trial.parameters)] = trial.status;
    const auto status_of = [&](const Assignment& voter) {
      const auto found = statuses.find(describe(voter));
      return found == statuses.end() ? Status::pruned : found->second;
    };
    // A baseline that differs from itself has a race, and its results speak for no one.
    const bool is_sound = !is_fault(status_of(baseline));
    const std::size_t votes =
        is_sound ? std::ranges::count(judges_.voters, Status::ok, status_of) : 0;
    // Those before the baseline could not run.
    std::vector<Assignment>& rest = judges_.baselines;
    rest.erase(rest.begin(), std::next(std::ranges::find(rest, baseline)));
    std::erase_if(rest, [&](const Assignment& voter) {
      return status_of(voter) != Status::wrong_result &&
             (is_sound || status_of(voter) != Status::ok);
    });
    rank(std::move(results), votes);
  }

  bool has_begun() const { return leader_.has_value(); }

  Results outcome() && {
    Results results = std::move(leader_.value());
    Evidence& evidence = results.run.evidence;
    evidence.judge_identity = kMajority;
    evidence.warnings.clear();
    if (rival_) {
      evidence.warnings.push_back(fmt::format(
          "there is no majority: as many configurations agree with {} as with {}, whose results it "
          "takes. A `reference` would settle it",
          describe(*rival_), describe(results.run.default_configuration.value())));
    }
    return results;
  }

 private:
  /// Of two groups of one size, the one that writes less has probably skipped some of its work.
  void rank(Results results, std::size_t votes) {
    if (leader_ && votes < votes_) return;
    rival_.reset();
    if (leader_ && votes == votes_) {
      if (results.run.evidence.elements_written <= leader_->run.evidence.elements_written)
        std::swap(results, *leader_);
      if (votes > 0) rival_ = leader_->run.default_configuration;
    }
    leader_ = std::move(results);
    votes_ = votes;
  }

  Judges judges_;
  std::optional<Results> leader_;
  std::size_t votes_ = 0;
  /// The baseline of another group that is as large as the leader's.
  std::optional<Assignment> rival_;
};

Assignment witness_for(const Contender& contender) {
  if (contender.source == nullptr) return contender.parameters;
  const Record& record = *contender.source->record;
  const auto differences = [&](const Record::Row& row) {
    return std::transform_reduce(row.values.begin(), row.values.end(),
                                 contender.row->values.begin(), 0, std::plus(),
                                 std::not_equal_to());
  };
  const Scope values =
      extended({}, record.parameters(std::ranges::max(record.rows, {}, differences)));
  Assignment witness = contender.parameters;
  for (auto& [name, value] : witness) value = values.at(name);
  return witness;
}

}  // namespace

Results search_by_vote(Snapshot& snapshot, const Instance& instance, Options options,
                       const SeriesContext& series) {
  // A later search compiles nothing anew, and times only the few that pass.
  constexpr int kMostSearches = 8;
  ObserversOfRound observers(options.observers);
  options.observers = {&observers};
  Election election(voters_of(instance, options));
  for (int searches = 0; searches < kMostSearches && !election.is_decided(); ++searches) {
    try {
      Results results = snapshot.search(options, election.judges(), series);
      if (results.stop_reason == StopReason::interrupted) return results;
      election.count(std::move(results));
    } catch (const NoBaseline&) {
      if (!election.has_begun()) throw;
      break;
    }
  }
  return std::move(election).outcome();
}

std::optional<SingleCheck> check_against_witness(Snapshot& snapshot, const Contender& contender) {
  try {
    SingleCheck check = snapshot.check(contender.parameters, judged_by(witness_for(contender)));
    check.evidence.judge_identity = kMajority;
    // A contender with no record has won no vote, so only a call that writes nothing can pass it.
    const bool lacks_witness = contender.source == nullptr && !check.evidence.wrote_nothing;
    if (!is_fault(check.trial.status) && !lacks_witness) return check;
  } catch (const NoBaseline&) {
    // The witness has faulted, or does not compile for this call.
  }
  return std::nullopt;
}

std::optional<std::string> faults_warning(const Results& results) {
  constexpr std::size_t kMostNamed = 6;
  std::vector<std::string> named;
  const Trial* first = nullptr;
  std::size_t faults = 0;
  for (const Trial& trial : results.trials) {
    if (!is_kernel_fault(trial.status) && trial.status != Status::timed_out) continue;
    if (first == nullptr) first = &trial;
    if (++faults > kMostNamed) continue;
    const std::string_view verb = trial.status == Status::crashed     ? "faults"
                                  : !trial.resources                  ? "compiles too slowly"
                                  : trial.status == Status::timed_out ? "hangs"
                                                                      : "is wrong";
    named.push_back(fmt::format("{} {}", describe(trial.parameters), verb));
  }
  if (first == nullptr) return std::nullopt;
  if (faults > kMostNamed) named.push_back(fmt::format("and {} more", faults - kMostNamed));
  return one_line(fmt::format("left out {} of {} configurations: {}. The first: {}", faults,
                              results.trials.size(), fmt::join(named, "; "), first->message));
}

}  // namespace hiptune
