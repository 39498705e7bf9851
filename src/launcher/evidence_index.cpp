#include "launcher/evidence_index.hpp"

#include <cmath>

#include "database/record.hpp"

namespace hiptune {
namespace {

using Entries = EvidenceIndex::Entries;

const Entries& entries_at(const std::unordered_map<std::string, Entries>& map,
                          const std::string& key) {
  static const Entries kNone;
  const auto found = map.find(key);
  return found == map.end() ? kNone : found->second;
}

std::string failure_key(const Assignment& parameters, const CallClass& call) {
  return describe(sorted_by_name(parameters)) + call.device + call.kind;
}

bool counts_for(const Demand& demand, const Evidence& evidence) {
  if (demand.included_files != nullptr &&
      !std::ranges::includes(evidence.included_files, *demand.included_files))
    return false;
  return (evidence.judge == demand.judge && evidence.judge_identity == demand.judge_identity) ||
         (evidence.judge == Judge::reference && demand.judge != Judge::reference);
}

/// With nothing to compare with, a configuration can still crash or write out of bounds.
bool failure_counts_for(const Demand& demand, Evidence evidence) {
  if (evidence.judge == Judge::none) {
    evidence.judge = demand.judge;
    evidence.judge_identity = demand.judge_identity;
  }
  return counts_for(demand, evidence);
}

bool has_passed(const Record& record, const Assignment& parameters) {
  return std::ranges::any_of(record.rows, [&](const Record::Row& row) {
    return std::ranges::equal(row.values, parameters, {}, {}, &Assignment::value_type::second);
  });
}

double logarithm_of(std::int64_t size) {
  return std::log(static_cast<double>(std::max<std::int64_t>(size, 1)));
}

}  // namespace

EvidenceIndex::EvidenceIndex(const LauncherSetup& setup, Databases databases,
                             const Database* shipped)
    : setup_(setup), databases_(std::move(databases)), shipped_(shipped) {
  for (const auto& database : databases_) add_database(*database);
}

bool EvidenceIndex::is_of_problem(const Record& record) const {
  return record.kernel == setup_.problem.name && record.precision == setup_.precision &&
         std::ranges::is_permutation(record.names, setup_.problem.parameters, {}, {},
                                     &ParameterRule::name);
}

void EvidenceIndex::add_database(const Database& database) {
  const ValidatedProblem& problem = setup_.problem;
  const auto is_of_other_source = [&](const auto& entry) {
    return is_of_problem(entry.second) && !entry.second.evidence.is_of_older_kind() &&
           entry.second.source_hash != problem.source_hash();
  };
  // A hash of the older kind may be of the present source, unless another has come in between.
  const bool has_changed = is_shipped(database) ||
                           std::ranges::any_of(database.records(), is_of_other_source) ||
                           std::ranges::any_of(database.checks(), is_of_other_source);
  for (const auto* list : {&database.records(), &database.checks()}) {
    for (const auto& [name, record] : *list) {
      if (!is_of_problem(record)) continue;
      const bool is_current = record.evidence.definition_hash == problem.definition_hash;
      const bool may_be_current = record.evidence.is_of_older_kind() &&
                                  (record.source_hash == setup_.adapted_source_hash ||
                                   (!has_changed && !database.has_older_source(record)));
      std::optional<CallClass> call;
      try {
        call = setup_.classifier.classify(record);
      } catch (const ExpressionError&) {
        // The present problem allows no call with its sizes.
      }
      if (!call) {
        if (may_be_current && problem.has_arrays())
          by_key_[setup_.classifier.older_key(record)].push_back(
              &entries_.emplace_back(Entry{&record}));
        continue;
      }
      const Entry& entry = entries_.emplace_back(Entry{&record, std::move(*call), is_current});
      if (is_current) add_verdicts(entry);
      if (list == &database.checks() ||
          (record.objective != setup_.options.tuning.objective && !problem.has_arrays()))
        continue;
      if (is_current || may_be_current)
        by_key_[entry.call.device + entry.call.key].push_back(&entry);
      groups_[fmt::format("{}{}{}", is_current, entry.call.device, entry.call.kind)].emplace(
          volume_of(entry.call), &entry);
    }
  }
}

void EvidenceIndex::add_verdicts(const Entry& entry) {
  const Record& record = *entry.record;
  by_identity_[entry.call.identity()].push_back(&entry);
  by_bucket_[entry.call.bucket()].push_back(&entry);
  for (const Record::Failure& failure : record.failures) {
    if (!is_kernel_fault(failure.status)) continue;
    failures_[failure_key(record.parameters({failure.values}), entry.call)].push_back(&entry);
    failures_by_configuration_[configuration_key(record, failure.values)].push_back(&entry);
  }
}

Entries EvidenceIndex::tuned_for(const CallClass& call, const std::string& older_key) const {
  constexpr std::size_t kMost = 4;
  Entries tuned = entries_at(by_key_, call.device + call.key);
  const Entries& older = entries_at(by_key_, older_key);
  tuned.insert(tuned.end(), older.begin(), older.end());
  const std::string method = method_text(setup_.options.tuning.timing);
  const auto merit = [&](const Entry* entry) {
    const Record& record = *entry->record;
    const bool is_for_it = !record.evidence.is_fallback || entry->call.numbers == call.numbers;
    return std::tuple(entry->is_current, is_for_it,
                      setup_.problem.has_arrays() || method_text(record.method) == method,
                      std::string_view(record.date), record.sequence);
  };
  std::ranges::stable_sort(tuned, std::greater(), merit);
  tuned.resize(std::min(tuned.size(), kMost));
  return tuned;
}

double EvidenceIndex::volume_of(const CallClass& call) const {
  double volume = 0;
  for (std::size_t i = 0; i < setup_.problem.sizes.size(); ++i)
    volume += logarithm_of(call.numbers[i]);
  return volume;
}

/// No record is nearer than its volume is, so the walk outwards from the call's can end early.
void EvidenceIndex::add_nearest(const Group& group, const CallClass& call, Entries& nearest) const {
  constexpr std::size_t kMost = 8;
  const double volume = volume_of(call);
  std::multimap<double, const Entry*> best;
  const auto take = [&](const Group::value_type& item) {
    if (best.size() == kMost && std::abs(item.first - volume) >= best.rbegin()->first) return false;
    double distance = 0;
    for (std::size_t i = 0; i < setup_.problem.sizes.size(); ++i)
      distance +=
          std::abs(logarithm_of(call.numbers[i]) - logarithm_of(item.second->call.numbers[i]));
    best.emplace(distance, item.second);
    if (best.size() > kMost) best.erase(std::prev(best.end()));
    return true;
  };
  const auto middle = group.lower_bound(volume);
  std::ignore = std::all_of(middle, group.end(), take);
  std::ignore = std::all_of(std::make_reverse_iterator(middle), group.rend(), take);
  for (const auto& [distance, entry] : best) nearest.push_back(entry);
}

Entries EvidenceIndex::nearest_to(const CallClass& call, const Target& device) const {
  constexpr std::size_t kMostGroups = 6;
  std::multimap<std::tuple<bool, MatchLevel, bool>, const Group*> ranked;
  for (const auto& [name, group] : groups_) {
    const Entry& any = *group.begin()->second;
    // A CPU's winner says nothing about a GPU.
    if (any.record->device.is_gpu() == device.is_gpu() &&
        setup_.classifier.has_same_choices(any.call, call))
      ranked.emplace(
          std::tuple(!any.is_current, match_level(*any.record, device), any.call.kind != call.kind),
          &group);
  }
  Entries nearest;
  std::size_t groups = 0;
  for (const auto& [rank, group] : ranked) {
    if (groups++ < kMostGroups) add_nearest(*group, call, nearest);
  }
  return nearest;
}

Entries EvidenceIndex::of_class(const CallClass& call) const {
  constexpr std::ptrdiff_t kMost = 32;
  Entries entries = entries_at(by_identity_, call.identity());
  const Entries& alike = entries_at(by_bucket_, call.bucket());
  entries.insert(entries.end(), alike.begin(), alike.begin() + std::min(std::ssize(alike), kMost));
  return entries;
}

const EvidenceIndex::Entry* EvidenceIndex::any_failure(const Assignment& parameters,
                                                       const CallClass& call,
                                                       const Demand& demand) const {
  for (const Entry* entry : entries_at(failures_, failure_key(parameters, call))) {
    const Evidence& evidence = entry->record->evidence;
    if (!evidence.blames_call && failure_counts_for(demand, evidence)) return entry;
  }
  return nullptr;
}

bool EvidenceIndex::has_ever_failed(const Assignment& parameters, const Demand& demand) const {
  return std::ranges::any_of(
      entries_at(failures_by_configuration_, describe(sorted_by_name(parameters))),
      [&](const Entry* entry) {
        const Evidence& evidence = entry->record->evidence;
        return evidence.has_plain_buffers() && !evidence.blames_call &&
               failure_counts_for(demand, evidence);
      });
}

bool EvidenceIndex::may_have_passed(const Assignment& parameters, const CallClass& call) const {
  return std::ranges::any_of(entries_at(by_bucket_, call.bucket()), [&](const Entry* entry) {
    return has_passed(*entry->record, parameters);
  });
}

EvidenceIndex::Finding EvidenceIndex::find(const Assignment& parameters, const CallClass& call,
                                           const Demand& demand) const {
  const CallClassifier& classifier = setup_.classifier;
  const Entries& failures = entries_at(failures_, failure_key(parameters, call));
  for (const Entry* entry : failures) {
    if (entry->call.numbers == call.numbers && failure_counts_for(demand, entry->record->evidence))
      return {Standing::failed, entry};
  }
  const auto is_pass = [&](const Entry& entry) {
    return counts_for(demand, entry.record->evidence) && has_passed(*entry.record, parameters);
  };
  const bool has_failed = any_failure(parameters, call, demand) != nullptr;
  for (const Entry* entry : entries_at(by_identity_, call.identity())) {
    if (is_pass(*entry))
      return {Standing::passed, entry,
              has_failed ? call.exact_ranges() : classifier.ranges_of(call, parameters)};
  }
  if (has_failed) {
    // A pass of this call would have covered the one that failed.
    CallClass sized = call;
    sized.is_any_size = false;
    const std::vector<SizeRange> ranges = classifier.ranges_of(sized, parameters);
    for (const Entry* entry : failures) {
      if (classifier.covers(call, ranges, entry->call) &&
          failure_counts_for(demand, entry->record->evidence))
        return {Standing::failed_nearby, entry};
    }
    return {};
  }
  for (const Entry* entry : entries_at(by_bucket_, call.bucket())) {
    if (!is_pass(*entry)) continue;
    std::vector<SizeRange> ranges = classifier.ranges_of(entry->call, parameters);
    if (classifier.covers(entry->call, ranges, call))
      return {Standing::passed, entry, std::move(ranges)};
  }
  return {};
}

}  // namespace hiptune
