#include "measure/evaluator.hpp"

#include <algorithm>

#include "measure/energy.hpp"
#include "measure/statistics.hpp"
#include "measure/weak_answers.hpp"

namespace hiptune {
namespace {

InputError too_large(const EvaluatorSetup& setup, double bytes, std::string_view qualifier) {
  constexpr double kGiB = 1 << 30;
  return InputError(fmt::format(
      "the sizes {} do not fit the device: with the copies that checking needs they take {:.1f} "
      "GiB, and {} has {:.1f} GiB{}",
      setup.cases[0].label, bytes / kGiB, setup.target.name,
      static_cast<double>(setup.target.memory_bytes) / kGiB, qualifier));
}

bool has_failed(const Measurement& measurement) { return measurement.status != Status::ok; }

}  // namespace

double footprint(const EvaluatorSetup& setup) {
  auto bytes = static_cast<double>(Stopwatch::footprint(setup.target, setup.method));
  for (const TestCase& test : setup.cases) {
    for (const BufferSpec& buffer : test.buffers) {
      bytes += static_cast<double>(GuardedBuffer::footprint(buffer));
    }
  }
  return bytes;
}

void require_room(const EvaluatorSetup& setup) {
  const double bytes = footprint(setup);
  if (bytes > static_cast<double>(setup.target.memory_bytes)) throw too_large(setup, bytes, "");
}

Evaluator::Evaluator(Device& device, EvaluatorSetup setup, SpanSink& spans, Announce announce,
                     ClockWarmer& clocks, CallBack call_back)
    : device_(device),
      setup_(std::move(setup)),
      spans_(spans),
      announce_(std::move(announce)),
      utilities_(device, setup_.target, setup_.utilities),
      stopwatch_(utilities_, setup_.target, setup_.method) {
  try {
    // A missing counter should end the run now, and not after the search.
    if (setup_.energy != EnergyOf::none) device_.joules();
  } catch (const DeviceError& error) {
    throw InputError(fmt::format("energy cannot be measured here: {}", error.what()));
  }
  try {
    const ScopedTimer timer(spans_, Activity::verify);
    if (setup_.target.is_gpu() && !setup_.untimed) clocks.warm_up(utilities_, stopwatch_);
    checker_.emplace(CheckContext{utilities_, setup_, announce_, std::move(call_back)});
    if (setup_.reference && !setup_.reference_is_baseline && !setup_.untimed) time_reference();
  } catch (const OutOfDeviceMemory&) {
    throw too_large(setup_, footprint(setup_), ", not all of it free");
  }
}

void Evaluator::time_reference() {
  announce_({.launches = 2 * setup_.method.iters_inner});
  const LoadedProgram reference(device_, setup_.reference.value());
  BufferSet& buffers = checker_->buffers();
  const auto batch = stopwatch_.batch(
      enqueuer(buffers.bind(reference, setup_.cases[0].reference, Placement::apart)));
  buffers.start();
  reference_timing_ = summarise({stopwatch_.sample(batch)}, setup_.method.statistic);
}

std::vector<std::string> Evaluator::warnings() {
  return weak_answer_warnings(checker_->tuned_key(), setup_.is_of_call);
}

std::uint64_t Evaluator::elements_written() {
  std::uint64_t count = 0;
  for (const auto& [index, answer] : checker_->tuned_key().usual())
    count += answer.components() - answer.summary().unchanged;
  return count;
}

Measurement Evaluator::check(const Candidate& candidate, Audit audit) {
  const LoadedCandidate loaded = load(candidate, 0);
  const ScopedTimer timer(spans_, Activity::verify);
  Measurement result = checker_->check(loaded);
  return has_failed(result) ? result : checker_->audit(loaded, audit);
}

double Evaluator::copy_rate(std::uint64_t bytes) {
  constexpr std::size_t kSamples = 9;
  const ScopedTimer timer(spans_, Activity::time);
  const auto both = device_.allocate(2 * bytes);
  const Address from = both->address();
  utilities_.fill({from, ElementType::float32, bytes / sizeof(float)}, 0, {-1, 1});
  const auto batch = stopwatch_.batch([&] { device_.copy(from + bytes, from, bytes); });
  std::vector<double> samples;
  while (samples.size() < kSamples) {
    announce_({.launches = setup_.method.iters_inner});
    samples.push_back(stopwatch_.sample(batch));
  }
  return 2e-6 * static_cast<double>(bytes) / summarise(samples, setup_.method.statistic).time;
}

Stopwatch::Enqueue Evaluator::enqueuer(std::vector<Call> calls) const {
  std::erase_if(calls, [](const Call& call) { return !call.timed; });
  return [&device = device_, calls = std::move(calls)] {
    for (const Call& call : calls) device.launch(call);
  };
}

LoadedCandidate Evaluator::load(const Candidate& candidate, std::size_t index) {
  const ScopedTimer timer(spans_, Activity::load);
  announce_({.candidate = index, .launches = timeouts_for_first_use(candidate)});
  return {.index = index, .candidate = &candidate, .program = {device_, candidate.program}};
}

Stopwatch::Enqueue Evaluator::warm_up(const LoadedCandidate& loaded, int calls) {
  BufferSet& buffers = checker_->buffers();
  const Stopwatch::Enqueue once =
      enqueuer(buffers.bind(loaded.program, *loaded.candidate->workloads[0]));
  for (int call = 0; call < calls; ++call) {
    announce_({.candidate = loaded.index});
    buffers.restore_results(false);
    once();
    device_.synchronize();
  }
  announce_({.candidate = loaded.index, .launches = setup_.method.iters_inner});
  return stopwatch_.batch(once);
}

void Evaluator::take_sample(LoadedCandidate& loaded, const Stopwatch::Enqueue& batch,
                            bool poisons_outputs) {
  announce_({.candidate = loaded.index, .launches = setup_.method.iters_inner});
  checker_->buffers().restore_results(poisons_outputs);
  loaded.samples.push_back(stopwatch_.sample(batch));
}

/// The launch of a check is neither gated nor cold, which matters little if it takes this long.
bool Evaluator::check_shows_it_hopeless(const LoadedCandidate& loaded,
                                        std::optional<double> best_ms) const {
  constexpr double kLongMilliseconds = 20;
  const double ms = checker_->last_run_ms();
  return best_ms && setup_.target.is_gpu() && !setup_.method.iters && ms > kLongMilliseconds &&
         is_hopeless(ms, *best_ms, true) &&
         std::ranges::all_of(loaded.candidate->workloads[0]->launches, &LaunchSpec::timed) &&
         std::ranges::none_of(setup_.cases[0].buffers, &BufferSpec::any_order);
}

void Evaluator::take_samples(LoadedCandidate& loaded, std::optional<double> best_ms) {
  const TimingMethod& method = setup_.method;
  int warmup = method.warmup;
  // The first launch of the warm-up is timed, so that a hopeless configuration needs no other.
  if (best_ms && !method.iters && warmup > 0 && method.iters_inner == 1) {
    take_sample(loaded, warm_up(loaded, 0), false);
    if (is_hopeless(loaded.samples[0], *best_ms, setup_.target.is_gpu())) return;
    loaded.samples.clear();
    --warmup;
  }
  const Stopwatch::Enqueue batch = warm_up(loaded, warmup);
  while (method.iters ? std::ssize(loaded.samples) < *method.iters
                      : wants_another_sample(loaded.samples, best_ms))
    take_sample(loaded, batch, false);
}

std::optional<Energy> Evaluator::energy_of(const LoadedCandidate& loaded, double ms,
                                           double seconds) {
  const ScopedTimer timer(spans_, Activity::time);
  BufferSet& buffers = checker_->buffers();
  const Stopwatch::Enqueue once =
      enqueuer(buffers.bind(loaded.program, *loaded.candidate->workloads[0]));
  buffers.start();
  return measure_energy(device_,
                        {.launch = once, .launch_ms = ms, .seconds = seconds, .on_batch = [&] {
                           announce_({.candidate = loaded.index});
                         }});
}

/// The reference updates an in-place buffer only once, and a sorted output must start as poison.
Measurement Evaluator::check_sample(const LoadedCandidate& loaded, DataSet set, bool had_poison) {
  const auto rules_it_out = [&](const BufferSpec& buffer) {
    const bool is_updated = buffer.role == Role::inout || (buffer.view && buffer.view->overlaps);
    return is_updated ? setup_.method.iters_inner > 1 : buffer.any_order && !had_poison;
  };
  if (std::ranges::any_of(setup_.cases[0].buffers, rules_it_out)) return {};
  const ScopedTimer timer(spans_, Activity::verify);
  return checker_->check_timed(loaded, set);
}

/// A leader may win if the run is stopped. Other rows may go into a database, and the faster ones
/// are the likelier to. The cpu backend is there to check, and so has more time for it.
bool Evaluator::deserves_audit(double ms, std::optional<double> best_ms, AuditWhen when) const {
  constexpr double kShareOfSearch = 0.015;
  constexpr double kLaunchesPerAudit = 11;
  constexpr double kContender = 1.5;
  if (when == AuditWhen::always || !best_ms || ms < *best_ms) return true;
  if (when == AuditWhen::leading) return false;
  const double for_any_row = setup_.target.is_gpu() ? 0.2 : 4;
  const double for_contenders = for_any_row + kShareOfSearch * seconds_since(start_);
  return audit_seconds_ + kLaunchesPerAudit * ms / 1e3 <
         (ms < kContender * *best_ms ? for_contenders : for_any_row);
}

Measurement Evaluator::measure(const Candidate& candidate, std::optional<double> best_ms,
                               Audit audit, AuditWhen when) {
  const TimingMethod& method = setup_.method;
  LoadedCandidate loaded = load(candidate, 0);
  Measurement result;
  {
    const ScopedTimer timer(spans_, Activity::verify);
    result = checker_->check(loaded);
  }
  if (has_failed(result) || setup_.untimed) return result;
  if (check_shows_it_hopeless(loaded, best_ms)) {
    loaded.samples = {checker_->last_run_ms()};
  } else {
    {
      const ScopedTimer timer(spans_, Activity::time);
      take_samples(loaded, best_ms);
    }
    if (Measurement timed = check_sample(loaded, DataSet::usual, false); has_failed(timed))
      return timed;
  }
  loaded.timing = summarise(loaded.samples, method.statistic);
  constexpr double kSecondsForEnergy = 0.25;
  if (setup_.energy == EnergyOf::all)
    loaded.timing->energy = energy_of(loaded, loaded.timing->time, kSecondsForEnergy);
  if (deserves_audit(loaded.timing->time, best_ms, when)) {
    const ScopedTimer timer(spans_, Activity::verify);
    const Clock::time_point start = Clock::now();
    result = checker_->audit(loaded, audit);
    // The first audit also pays for the reference.
    if (best_ms) audit_seconds_ += seconds_since(start);
  }
  if (!has_failed(result) || result.fails_only_on_wider_data) result.timing = loaded.timing;
  return result;
}

/// Returns whether all passed. The data changes from round to round, so that it is of no use to
/// remember the last answer. A warm cache is left as the warm-up leaves it.
bool Evaluator::race_one_round(std::vector<LoadedCandidate>& all_loaded, int round,
                               std::vector<Measurement>& results) {
  const TimingMethod& method = setup_.method;
  const bool is_cold = method.cache == CacheState::cold;
  for (std::size_t turn = 0; turn < all_loaded.size(); ++turn) {
    // The order turns, so that no one always follows the same rival.
    const std::size_t place = round % 2 == 0 ? turn : all_loaded.size() - 1 - turn;
    LoadedCandidate& loaded = all_loaded[(place + round / 2) % all_loaded.size()];
    const DataSet set =
        checker_->load_for_timing(is_cold && round % 2 == 1 ? DataSet::fresh : DataSet::usual);
    {
      const ScopedTimer timer(spans_, Activity::time);
      if (turn == 0) checker_->buffers().start();
      // A warm cache must be warm with this one's accesses, not the last rival's.
      const int calls = round == 0 ? method.warmup : is_cold ? 0 : 1;
      take_sample(loaded, warm_up(loaded, calls), is_cold);
    }
    if (Measurement verdict = check_sample(loaded, set, is_cold); has_failed(verdict)) {
      results[loaded.index] = std::move(verdict);
      return false;
    }
  }
  return true;
}

std::vector<Measurement> Evaluator::race(const std::vector<Candidate>& candidates,
                                         const std::vector<Audit>& audits, double gpu_seconds) {
  constexpr int kFewestRounds = 7;
  constexpr int kMostRounds = 201;
  constexpr double kSecondsForEnergy = 0.5;
  const double seconds = setup_.target.is_gpu() ? gpu_seconds : 0;
  const TimingMethod& method = setup_.method;

  std::vector<Measurement> results;
  std::vector<LoadedCandidate> all_loaded;
  for (const Candidate& candidate : candidates) {
    const LoadedCandidate& loaded = all_loaded.emplace_back(load(candidate, all_loaded.size()));
    const ScopedTimer timer(spans_, Activity::verify);
    results.push_back(checker_->check(loaded));
    if (!has_failed(results.back())) results.back() = checker_->audit(loaded, audits[loaded.index]);
  }
  if (std::ranges::any_of(results, has_failed)) return results;
  const Clock::time_point start = Clock::now();
  for (int round = 0; method.iters ? round < *method.iters
                                   : round < kFewestRounds ||
                                         (round < kMostRounds && seconds_since(start) < seconds);
       ++round) {
    if (!race_one_round(all_loaded, round, results)) return results;
  }
  const ScopedTimer timer(spans_, Activity::verify);
  for (const LoadedCandidate& loaded : all_loaded) {
    Measurement& result = results[loaded.index];
    if (Measurement last = checker_->check(loaded); has_failed(last)) {
      result = std::move(last);
    } else {
      result.timing = summarise(loaded.samples, method.statistic);
      result.verification = checker_->describe(loaded, audits[loaded.index]);
      if (setup_.energy != EnergyOf::none)
        result.timing->energy = energy_of(loaded, result.timing->time, kSecondsForEnergy);
    }
  }
  return results;
}

}  // namespace hiptune
