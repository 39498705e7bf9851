#include "measure/answer_key.hpp"

namespace hiptune {
namespace {

/// One part in this many of the device's memory may hold other configurations' inputs, and as much
/// again the answers for further data.
constexpr std::int64_t kSpareShare = 16;

bool is_repeatable(const std::optional<Program>& reference) {
  return reference && reference->interface && !reference->interface->has_atomics;
}

/// Leaves out the poison that an output keeps where it is not written.
double not_finite_in(const Answer& answer) {
  const Summary& summary = answer.summary();
  const double unwritten =
      answer.spec().role == Role::output ? static_cast<double>(summary.unchanged) : 0;
  return std::max(0.0, static_cast<double>(answer.components() - summary.finite) - unwritten);
}

}  // namespace

AnswerKey::AnswerKey(const CheckContext& context, std::size_t test_case)
    : context_(context),
      test_case_(test_case),
      buffers_(context.utilities, test(), context.setup.data_seed,
               context.setup.target.memory_bytes / kSpareShare, context.call_back),
      dropped_(context.setup.dropped) {
  find_inputs();
  find_outputs();
  learn_usual();
  checksum_ = buffers_.checksum();
}

/// The caller's memory is open only for this long, so that no configuration can write to it.
std::string AnswerKey::call_back() {
  Device& device = context_.utilities.device();
  // A launch that has faulted must show here, and one that still runs must not see the mapping.
  device.synchronize();
  std::map<const GuardedBuffer*, OpenedMemory> copies;
  for (const GuardedBuffer& buffer : buffers_.buffers()) {
    const std::uint64_t bytes = buffer.spec().byte_range().size();
    if (buffer.loan() != nullptr) buffer.loan()->push(kGuardBytes, bytes);
    const auto handle = test().callback_copies.find(buffer.spec().name);
    if (handle == test().callback_copies.end()) continue;
    const OpenedMemory& copy =
        copies.try_emplace(&buffer, device, handle->second, bytes, context_.call_back)
            .first->second;
    buffer.copy_shared(ViewLayout::scatter, buffer.data(), copy);
    copy.push(0, bytes);
  }
  device.synchronize();
  std::string verdict = context_.call_back({HostRequest::Kind::run_callback});
  for (GuardedBuffer& buffer : buffers_.buffers()) {
    const std::uint64_t bytes = buffer.spec().byte_range().size();
    if (buffer.loan() != nullptr && buffer.spec().role == Role::input) {
      // The function may have written to an input, which does no harm where that is a copy.
      buffer.reset();
    } else if (buffer.loan() != nullptr) {
      buffer.loan()->pull(kGuardBytes, bytes);
    } else if (const auto copy = copies.find(&buffer); copy != copies.end() &&
                                                       test().calls_reference_back() &&
                                                       is_result(buffer.spec().role)) {
      copy->second.pull(0, bytes);
      buffer.copy_shared(ViewLayout::gather, buffer.data(), copy->second);
    }
  }
  device.synchronize();
  return verdict;
}

/// The reference is loaded anew each time, since it may itself be a kernel that remembers.
void AnswerKey::run_reference(DataSet set, bool from_the_start) {
  Device& device = context_.utilities.device();
  context_.announce({.test_case = test_case_, .data = set});
  if (test().calls_reference_back() && !widens_integers(set)) {
    if (from_the_start) buffers_.start();
    if (const std::string failure = call_back(); !failure.empty()) throw CallbackFailure(failure);
    buffers_.sort_results();
  } else {
    const LoadedProgram reference(device, context_.setup.reference.value());
    const std::vector<Call> calls = buffers_.bind(
        reference, test().reference,
        context_.setup.reference_is_baseline ? Placement::as_in_call : Placement::apart);
    if (from_the_start) buffers_.start();
    buffers_.run(calls);
    device.synchronize();
  }
  // Announce the run, so that the coordinator learns how long the next one may take.
  context_.announce({.test_case = test_case_, .data = set});
}

void AnswerKey::learn_usual() {
  sheets_[DataSet::usual];
  if (has_reference()) {
    const auto run = [&] {
      run_reference(DataSet::usual, true);
      if (const auto violation = buffers_.inspect({})) throw Error(violation->text);
    };
    run();
    // What the reference leaves unwritten must be expected to hold the new poison.
    if (poison_integer_outputs()) run();
  } else if (test().states_results()) {
    context_.announce({.test_case = test_case_});
    for (GuardedBuffer& buffer : buffers_.buffers()) {
      if (!buffer.spec().expected) continue;
      buffers_.upload_with_pointers(buffer.data(), buffer.spec(), buffer.spec().expected);
      if (buffer.spec().any_order) buffer.sort();
    }
    poison_integer_outputs();
  } else {
    return;
  }
  keep_answers(DataSet::usual);
  if (context_.setup.is_of_call || context_.setup.reference_is_baseline) return;
  if (std::ranges::all_of(usual(),
                          [](const auto& answer) { return answer.second.summary().finite == 0; }))
    throw Error("it writes no finite number, so any kernel would match it");
}

/// Returns whether there are any.
bool AnswerKey::poison_integer_outputs() {
  bool any = false;
  for (GuardedBuffer& buffer : buffers_.buffers()) {
    const BufferSpec& spec = buffer.spec();
    // Where the order is free, so is the place of what is left unwritten.
    if (spec.role != Role::output || !is_integer(spec.type) || spec.any_order) continue;
    buffer.poison_against_content();
    any = true;
  }
  if (any) buffers_.reconcile_starts();
  return any;
}

void AnswerKey::keep_answers(DataSet set) {
  Answers answers;
  for (std::size_t i = 0; i < buffers_.buffers().size(); ++i) {
    const GuardedBuffer& buffer = buffers_.buffers()[i];
    if (buffer.spec().has_answer() && (has_reference() || buffer.spec().expected))
      answers.try_emplace(i, context_.utilities, buffer);
  }
  sheets_[set].answers = std::move(answers);
  set_error_bounds(set);
}

void AnswerKey::set_error_bounds(DataSet set) {
  const auto noise_on = [this](DataSet data, std::size_t index) {
    const std::optional<Noises>& noises = sheets_.at(data).noises;
    Noise noise = noises ? noises->at(index) : Noise();
    noise.coarse_rounding = coarse_rounding_;
    const std::optional<Program>& baseline = context_.setup.reference;
    if (baseline && baseline->interface && !test().calls_reference_back())
      noise.intermediate_rounding = baseline->interface->intermediate_rounding;
    return noise;
  };
  for (auto& [index, answer] : sheets_.at(set).answers) {
    const Noise noise = noise_on(set, index);
    if (set == DataSet::usual) {
      answer.set_bound(usual_error_bound(answer.spec(), answer.scale(), noise),
                       answer.spec().tolerance.mean_square);
    } else {
      answer.set_bound(further_error_bound(answer.spec(), answer.scale(), noise,
                                           usual().at(index).scale().typical,
                                           noise_on(DataSet::usual, index)));
    }
  }
}

void AnswerKey::allow_for(const Program& program) {
  const auto rounding_of = [](const Program& one) {
    return one.interface ? one.interface->coarse_rounding : 0;
  };
  const std::optional<Program>& reference = context_.setup.reference;
  const double rounding = std::max(rounding_of(program), reference ? rounding_of(*reference) : 0);
  if (std::exchange(coarse_rounding_, rounding) == rounding) return;
  for (const auto& [set, sheet] : sheets_) set_error_bounds(set);
}

/// Releases answers where one more set of them would take too much memory. A call's check shares
/// the device with its application, and so gives up even the usual ones.
void AnswerKey::make_room(bool takes_all) {
  constexpr std::int64_t kMostBytesOfCall = 1024 * kMiB;
  const bool is_of_call = context_.setup.is_of_call;
  const std::int64_t share = context_.setup.target.memory_bytes / kSpareShare;
  const std::int64_t budget = takes_all    ? 0
                              : is_of_call ? std::min(share, kMostBytesOfCall)
                                           : share;
  std::int64_t each = 0;
  for (const auto& [index, answer] : usual())
    each += static_cast<std::int64_t>(buffers_.buffers()[index].elements().bytes());
  const auto held = std::ranges::count_if(sheets_, [&](const auto& sheet) {
    return !sheet.second.answers.empty() && !must_recall(sheet.first);
  });
  if ((held + (is_of_call ? 1 : 0)) * each <= budget) return;
  for (auto& [set, sheet] : sheets_) {
    if (set == DataSet::usual && (!is_of_call || 2 * each <= budget)) continue;
    for (auto& [index, answer] : sheet.answers) answer.release();
  }
}

bool AnswerKey::must_recall(DataSet set) const {
  return std::ranges::any_of(sheets_.at(set).answers,
                             [](const auto& answer) { return answer.second.is_released(); });
}

/// Loads a set whose answers have been learnt, and gets back those that were released.
void AnswerKey::recall(DataSet set) {
  buffers_.load(set);
  if (!must_recall(set)) return;
  make_room();
  run_reference(set, true);
  const auto retake = [&] {
    for (auto& [index, answer] : sheets_.at(set).answers) answer.retake();
  };
  try {
    retake();
  } catch (const OutOfDeviceMemory&) {
    make_room(true);
    retake();
  }
}

/// Returns why the set cannot be used, if it cannot.
std::optional<std::string> AnswerKey::learn(DataSet set) {
  make_room();
  run_reference(set, true);
  if (const auto violation = buffers_.inspect({}))
    return "the reference makes a " + violation->text;
  try {
    keep_answers(set);
  } catch (const OutOfDeviceMemory&) {
    make_room(true);
    keep_answers(set);
  }
  const Answers& answers = sheets_.at(set).answers;
  // No one has said of an external kernel that it takes random data.
  const bool may_be_out_of_range = is_wider(set) || context_.setup.is_external;
  for (const auto& [index, answer] : answers) {
    // Where the usual data gives some such values, their number varies by chance.
    if (may_be_out_of_range && not_finite_in(answer) > 1.25 * not_finite_in(usual().at(index)))
      return fmt::format("the reference's {} is not finite", answer.spec().name);
  }
  if (!widens_integers(set)) return std::nullopt;
  // A result that follows the guards' content was read from out of bounds.
  buffers_.vary_guards(1);
  run_reference(set, true);
  bool differs = buffers_.inspect(answers).has_value();
  buffers_.vary_guards(0);
  if (differs && calibrate(set)) differs = buffers_.inspect(answers).has_value();
  return differs ? std::optional("the reference reads out of bounds") : std::nullopt;
}

/// The baseline can judge in a callback's place only if it has the callback's usual results.
bool AnswerKey::baseline_is_right() {
  if (baseline_is_right_) return *baseline_is_right_;
  recall(DataSet::usual);
  run_reference(DataSet::bytes, true);
  bool differs = buffers_.inspect(usual()).has_value();
  if (differs && calibrate(DataSet::usual)) differs = buffers_.inspect(usual()).has_value();
  return baseline_is_right_.emplace(!differs);
}

bool AnswerKey::writes_nothing() {
  // An external kernel's integers are never varied, so a warm-up on zeros may tell as little.
  const bool ignores_constants =
      context_.setup.is_external &&
      std::ranges::any_of(buffers_.buffers(), [](const GuardedBuffer& buffer) {
        return buffer.spec().role == Role::input && is_integer(buffer.spec().type);
      });
  const auto is_blank = [&](const Answers::value_type& entry) {
    const Answer& answer = entry.second;
    return answer.summary().unchanged == answer.components() ||
           (ignores_constants && answer.components() > 1 &&
            answer.summary().like_first == answer.components());
  };
  if (!has_reference() || !std::ranges::all_of(usual(), is_blank)) return false;
  // A call may write what is there already.
  const Answers* const fresh = fresh_answers();
  return fresh == nullptr || std::ranges::all_of(*fresh, is_blank);
}

const Answers* AnswerKey::fresh_answers() {
  return std::ranges::count(further_sets_of(test()), DataSet::fresh) > 0 ? load(DataSet::fresh)
                                                                         : nullptr;
}

const Answers* AnswerKey::load(DataSet set) {
  if (widens_integers(set) && test().calls_reference_back() && !dropped_.contains(DataSet::bytes) &&
      !baseline_is_right())
    dropped_[DataSet::bytes] = "the baseline, which would judge them, differs from the reference";
  // Where small integers are already out of bounds, others would only crash more workers.
  if (widens_integers(set) && dropped_.contains(DataSet::bytes)) return nullptr;
  if (dropped_.contains(set)) return nullptr;
  buffers_.load(set);
  if (set == DataSet::usual) {
    recall(set);
    return &usual();
  }
  std::optional<std::string> reason;
  try {
    if (sheets_[set].answers.empty()) {
      reason = learn(set);
    } else {
      recall(set);
    }
  } catch (const OutOfDeviceMemory&) {
    reason = "the device has too little free memory";
  } catch (const CallbackFailure& failure) {
    reason = "the reference fails: " + one_line(failure.what());
  }
  if (!reason) return &sheets_.at(set).answers;
  dropped_[set] = std::move(*reason);
  sheets_.erase(set);
  return nullptr;
}

void AnswerKey::measure_noise(DataSet set) {
  Sheet& sheet = sheets_.at(set);
  if (sheet.noises) return;
  Noises noises;
  bool counts_terms = false;
  bool has_floats = false;
  for (const auto& [index, answer] : sheet.answers) {
    const Tolerance& tolerance = answer.spec().tolerance;
    noises[index].terms = set == DataSet::usual
                              ? tolerance.guessed_terms
                              : sheets_.at(DataSet::usual).noises->at(index).terms;
    has_floats = has_floats || !is_integer(answer.spec().type);
    counts_terms = counts_terms ||
                   (set == DataSet::usual && !tolerance.terms && !is_integer(answer.spec().type));
  }
  if (has_floats && has_reference() && !dropped_.contains(DataSet::nearby)) {
    recall(set);
    NoiseProbe probe(context_.utilities, buffers_, sheet.answers,
                     [&] { run_reference(set == DataSet::usual ? DataSet::nearby : set, false); });
    try {
      if (counts_terms) probe.count_terms(noises);
      probe.measure_rounding(noises);
      if (!is_repeatable(context_.setup.reference)) probe.measure_spread(noises);
    } catch (const CallbackFailure& failure) {
      dropped_[DataSet::nearby] = "the reference fails: " + one_line(failure.what());
    } catch (const OutOfDeviceMemory&) {
      dropped_[DataSet::nearby] = "the device has too little free memory";
    }
  }
  sheet.noises = std::move(noises);
  set_error_bounds(set);
}

bool AnswerKey::calibrate(DataSet set) {
  if (sheets_.at(set).noises) return false;
  const Answers& answers = sheets_.at(set).answers;
  std::optional<ResultCopies> results;
  try {
    results.emplace(context_.utilities.device(), buffers_, answers);
  } catch (const OutOfDeviceMemory&) {
    dropped_[DataSet::nearby] = "the device has too little free memory";
  }
  measure_noise(DataSet::usual);
  measure_noise(set);
  if (results) {
    recall(set);
    buffers_.start();
    results->put_back();
  }
  const bool has_one_sign = set == DataSet::positive || set == DataSet::negative;
  for (const auto& [index, noise] : *sheets_.at(DataSet::usual).noises) {
    if (has_one_sign && saturates_on_one_sign(answers.at(index).spec(), noise))
      dropped_[set] = "the sums are too long for their type unless their terms cancel";
  }
  return true;
}

bool AnswerKey::intact() {
  buffers_.load(DataSet::usual);
  return buffers_.checksum() == checksum_ && std::ranges::all_of(sheets_, [](const auto& sheet) {
           return std::ranges::all_of(sheet.second.answers,
                                      [](const auto& answer) { return answer.second.intact(); });
         });
}

}  // namespace hiptune
