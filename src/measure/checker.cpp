#include "measure/checker.hpp"

#include "support/clock.hpp"

namespace hiptune {
namespace {

/// In the order of Leftovers.
constexpr std::array<std::string_view, 3> kLeftoverWords{
    "", ", with ordinary numbers in the outputs and workspaces",
    ", with what its last launch left in the outputs and workspaces"};

}  // namespace

Checker::Checker(CheckContext context) : context_(std::move(context)) {
  while (keys_.size() < context_.setup.cases.size())
    keys_.push_back(std::make_unique<AnswerKey>(context_, keys_.size()));
}

std::optional<Violation> Checker::judge(const LoadedCandidate& loaded, const Attempt& attempt,
                                        const Answers& answers) {
  AnswerKey& key = *keys_[attempt.test_case];
  key.allow_for(loaded.candidate->program);
  std::optional<Violation> violation = key.buffers().inspect(answers, attempt.leftovers);
  if (violation && violation->is_of_values && key.calibrate(attempt.set))
    violation = key.buffers().inspect(answers, attempt.leftovers);
  if (!violation &&
      context_.setup.cases[attempt.test_case].callback == DeviceCallback::Kind::check) {
    if (std::string verdict = key.call_back(); !verdict.empty())
      violation = Violation{.text = std::move(verdict), .is_of_values = true};
  }
  return key.dropped().contains(attempt.set) ? std::nullopt : violation;
}

std::optional<Violation> Checker::run(const LoadedCandidate& loaded, const Attempt& attempt) {
  AnswerKey& key = *keys_[attempt.test_case];
  const bool loses_leftovers =
      attempt.leftovers == Leftovers::last_launch && key.must_recall(attempt.set);
  const Answers* const answers = key.load(attempt.set);
  if (answers == nullptr) return std::nullopt;
  context_.announce({.candidate = loaded.index,
                     .test_case = attempt.test_case,
                     .launches = timeouts_for_first_use(*loaded.candidate),
                     .data = attempt.set,
                     .timing = loaded.timing});
  try {
    const std::vector<Call> calls =
        key.buffers().bind(loaded.program, *loaded.candidate->workloads[attempt.test_case]);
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
    return Violation{fault.what()};
  }
  return judge(loaded, attempt, *answers);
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

Measurement Checker::verdict_on(const Violation& violation, const Attempt& attempt,
                                std::string_view circumstance) const {
  const std::string& size = context_.setup.cases[attempt.test_case].label;
  const bool is_by_baseline = context_.setup.reference_is_baseline && violation.is_of_values &&
                              (!context_.setup.cases[0].callback || widens_integers(attempt.set));
  const bool is_of_vote = context_.setup.is_of_vote();
  std::string message = violation.text;
  if (is_by_baseline)
    message =
        fmt::format("it differs from the {}: {}", is_of_vote ? "majority" : "baseline", message);
  message += fmt::format("{}{}{}{}", size.empty() ? "" : ", at ", size, circumstance,
                         on_data(attempt.set));
  if (is_by_baseline && attempt.set == DataSet::usual) {
    message += fmt::format(
        "; if it may differ, {}name {} in `workspaces`",
        is_of_vote ? ""
                   : fmt::format("give {} \"compare\": false, or in Python ", violation.buffer),
        violation.buffer);
  }
  return {.status = Status::wrong_result,
          .message = std::move(message),
          .fails_only_on_wider_data = is_wider(attempt.set)};
}

Measurement Checker::try_once(const LoadedCandidate& loaded, const Attempt& attempt) {
  if (!loaded.candidate->workloads[attempt.test_case]) return {};
  std::optional<Violation> violation = run(loaded, attempt);
  if (violation && repair(attempt.test_case)) violation = run(loaded, attempt);
  if (!violation) return {};
  return verdict_on(*violation, attempt,
                    kLeftoverWords.at(static_cast<std::size_t>(attempt.leftovers)));
}

Measurement Checker::check(const LoadedCandidate& loaded) {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    Measurement verdict = try_once(loaded, {.test_case = i});
    if (verdict.status != Status::ok) return verdict;
  }
  return {};
}

Measurement Checker::audit(const LoadedCandidate& loaded, Audit depth) {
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
  // Wider data comes last, since a failure on it alone may yet be ignored.
  if (depth == Audit::whole)
    attempts.insert(attempts.end(), on_wider_data.begin(), on_wider_data.end());
  for (const Attempt& attempt : attempts) {
    Measurement verdict = try_once(loaded, attempt);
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

Measurement Checker::check_timed(const LoadedCandidate& loaded, DataSet set) {
  const Attempt attempt{.set = set};
  const Answers* const answers = keys_[0]->load(set);
  std::vector<Call> calls = buffers().bind(loaded.program, *loaded.candidate->workloads[0]);
  std::erase_if(calls, [](const Call& call) { return call.timed; });
  context_.announce({.candidate = loaded.index});
  buffers().run(calls);
  const std::optional<Violation> violation =
      answers != nullptr ? judge(loaded, attempt, *answers) : std::nullopt;
  if (!violation || repair(0)) return {};
  return verdict_on(*violation, attempt, ", in a timed launch");
}

Verification Checker::describe(const LoadedCandidate& loaded, Audit depth) {
  Verification verification;
  if (usual_answers().empty()) return verification;
  run(loaded, {});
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
