#include "measure/checker.hpp"

#include "support/clock.hpp"

namespace hiptune {
namespace {

/// These are in the order of Leftovers.
constexpr std::array<std::string_view, 3> kLeftoverWords{
    "", ", with ordinary numbers in the outputs and workspaces",
    ", with what its last launch left in the outputs and workspaces"};

}  // namespace

Checker::Checker(CheckContext context) : context_(std::move(context)) {
  while (keys_.size() < context_.setup.cases.size())
    keys_.push_back(std::make_unique<AnswerKey>(context_, keys_.size()));
}

std::optional<Complaint> Checker::judge(const Attempt& attempt, const Answers& answers) {
  AnswerKey& key = *keys_[attempt.test_case];
  std::optional<Complaint> complaint = key.buffers().inspect(answers, attempt.leftovers);
  if (complaint && complaint->is_of_values && key.calibrate(attempt.set))
    complaint = key.buffers().inspect(answers, attempt.leftovers);
  if (!complaint &&
      context_.setup.cases[attempt.test_case].callback == DeviceCallback::Kind::check) {
    if (std::string verdict = key.call_back(); !verdict.empty())
      complaint = Complaint{.text = std::move(verdict), .is_of_values = true};
  }
  return key.dropped().contains(attempt.set) ? std::nullopt : complaint;
}

std::optional<Complaint> Checker::run(const Entrant& entrant, const Attempt& attempt) {
  AnswerKey& key = *keys_[attempt.test_case];
  const bool loses_leftovers =
      attempt.leftovers == Leftovers::last_launch && key.must_recall(attempt.set);
  const Answers* const answers = key.load(attempt.set);
  if (answers == nullptr) return std::nullopt;
  context_.announce({.candidate = entrant.index,
                     .test_case = attempt.test_case,
                     .launches = timeouts_for_first_use(*entrant.candidate),
                     .data = attempt.set,
                     .timing = entrant.timing});
  try {
    const std::vector<Call> calls =
        key.buffers().bind(entrant.program, *entrant.candidate->workloads[attempt.test_case]);
    if (loses_leftovers) {
      key.buffers().load(DataSet::fresh);
      key.buffers().start();
      key.buffers().run(calls);
      key.buffers().load(attempt.set);
    }
    key.buffers().start(attempt.leftovers);
    Device& device = context_.utilities.device();
    if (attempt.test_case == 0) device.synchronize();
    const Clock::time_point start = Clock::now();
    key.buffers().run(calls);
    if (attempt.test_case == 0) {
      device.synchronize();
      last_run_ms_ = milliseconds_since(start);
    }
  } catch (const KernelFault& fault) {
    return Complaint{fault.what()};
  }
  return judge(attempt, *answers);
}

/// An earlier configuration's stray write must not cost this one its row. Returns whether there was
/// one.
bool Checker::repair(std::size_t test_case) {
  if (keys_[test_case]->intact()) return false;
  // The old buffers go first, since the new ones may need their memory.
  keys_[test_case].reset();
  keys_[test_case] = std::make_unique<AnswerKey>(context_, test_case);
  return true;
}

Measurement Checker::verdict_on(const Complaint& complaint, const Attempt& attempt,
                                std::string_view circumstance) const {
  const std::string& size = context_.setup.cases[attempt.test_case].label;
  const bool is_by_baseline = context_.setup.reference_is_baseline && complaint.is_of_values &&
                              (!context_.setup.cases[0].callback || widens_integers(attempt.set));
  const bool may_be_meant = is_by_baseline && attempt.set == DataSet::usual;
  return {.status = Status::wrong_result,
          .message = fmt::format(
              "{}{}{}{}{}{}{}", is_by_baseline ? "it differs from the baseline: " : "",
              complaint.text, size.empty() ? "" : ", at ", size, circumstance, on_data(attempt.set),
              may_be_meant
                  ? fmt::format("; if it may differ, give {} \"compare\": false", complaint.buffer)
                  : ""),
          .fails_only_on_wider_data = is_wider(attempt.set)};
}

Measurement Checker::try_once(const Entrant& entrant, const Attempt& attempt) {
  if (!entrant.candidate->workloads[attempt.test_case]) return {};
  std::optional<Complaint> complaint = run(entrant, attempt);
  if (complaint && repair(attempt.test_case)) complaint = run(entrant, attempt);
  if (!complaint) return {};
  return verdict_on(*complaint, attempt,
                    kLeftoverWords.at(static_cast<std::size_t>(attempt.leftovers)));
}

Measurement Checker::check(const Entrant& entrant) {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    Measurement verdict = try_once(entrant, {.test_case = i});
    if (verdict.status != Status::ok) return verdict;
  }
  return {};
}

Measurement Checker::audit(const Entrant& entrant, Audit depth) {
  if (depth == Audit::none || usual_answers().empty()) return {};
  std::vector<Attempt> attempts;
  std::vector<Attempt> on_wider_data;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    for (const DataSet set : further_sets_of(context_.setup.cases[i]))
      (is_wider(set) ? on_wider_data : attempts).push_back({i, set});
    // What the launch on fresh data left is wrong for the usual data.
    attempts.push_back({i, DataSet::usual, Leftovers::last_launch});
    attempts.push_back({i, DataSet::usual, Leftovers::plausible_numbers});
  }
  // These come last, since a failure on them alone may yet be forgiven.
  if (depth == Audit::whole)
    attempts.insert(attempts.end(), on_wider_data.begin(), on_wider_data.end());
  for (const Attempt& attempt : attempts) {
    Measurement verdict = try_once(entrant, attempt);
    if (verdict.status != Status::ok) return verdict;
  }
  return {.audited = true};
}

DataSet Checker::load_for_timing(DataSet wanted) {
  const bool exists = std::ranges::count(further_sets_of(context_.setup.cases[0]), wanted) > 0;
  if (exists && keys_[0]->load(wanted) != nullptr) return wanted;
  keys_[0]->load(DataSet::usual);
  return DataSet::usual;
}

Measurement Checker::check_timed(const Entrant& entrant, DataSet set) {
  const Attempt attempt{.set = set};
  const Answers* const answers = keys_[0]->load(set);
  std::vector<Call> calls = buffers().bind(entrant.program, *entrant.candidate->workloads[0]);
  std::erase_if(calls, [](const Call& call) { return call.timed; });
  context_.announce({.candidate = entrant.index});
  buffers().run(calls);
  const std::optional<Complaint> complaint =
      answers != nullptr ? judge(attempt, *answers) : std::nullopt;
  if (!complaint || repair(0)) return {};
  return verdict_on(*complaint, attempt, ", in a timed launch");
}

Verification Checker::describe(const Entrant& entrant, Audit depth) {
  Verification verification;
  if (usual_answers().empty()) return verification;
  run(entrant, {});
  for (const auto& [index, answer] : usual_answers())
    verification.buffers.push_back(answer.accuracy());
  verification.data_sets.emplace_back(name_of(DataSet::usual));
  const DroppedSets& dropped = keys_[0]->dropped();
  for (const auto& [set, reason] : dropped) verification.dropped.emplace(name_of(set), reason);
  for (const DataSet set : further_sets_of(context_.setup.cases[0])) {
    if (dropped.contains(set) || (widens_integers(set) && dropped.contains(DataSet::bytes)) ||
        (is_wider(set) && depth == Audit::without_wider_data))
      continue;
    verification.data_sets.emplace_back(name_of(set));
  }
  return verification;
}

}  // namespace hiptune
