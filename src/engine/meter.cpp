#include "engine/meter.hpp"

namespace hiptune {
namespace {

constexpr int kMostAttempts = 3;
constexpr double kDefaultSetupSeconds = 300;
/// A plain reference may well be this much slower than the slowest kernel worth waiting for.
constexpr double kReferenceFactor = 10;
constexpr double kLeastSetupSeconds = 10;

}  // namespace

Meter::Meter(Backend backend, int rank, std::optional<double> timeout_s, Workplace& workplace)
    : spec_{"measure", backend, {}, {}},
      workplace_(workplace),
      rank_(rank),
      track_(workplace.trace.add_track(fmt::format("measure {}", name_of(backend)))),
      worker_(std::make_unique<Worker>(spec_, workplace, rank, track_)),
      timeout_(Timeout::for_launches(timeout_s)),
      setup_limit_s_(timeout_s ? std::max(kReferenceFactor * *timeout_s, kLeastSetupSeconds)
                               : kDefaultSetupSeconds) {}

std::vector<Target> Meter::await_devices() {
  std::vector<Target> devices = worker_->await_hello().devices;
  if (devices.empty()) throw Error("it finds no device");
  return devices;
}

void Meter::prepare(BenchSetup setup) {
  setup_ = std::move(setup);
  setup_->device = index_;
  send_setup();
}

void Meter::supply(const std::vector<Data*>& needed) {
  for (Supply& supply : supplies_.missing(needed)) worker_->send(std::move(supply));
}

void Meter::send_setup() {
  supply(data_in(*setup_));
  step_.reset();
  worker_->send(*setup_);
  worker_->expect_within(kDefaultSetupSeconds);
}

void Meter::restart() {
  ready_ = false;
  // The old one goes first, and with it its hold on the device's memory.
  worker_.reset();
  supplies_ = Supplies();
  worker_ = std::make_unique<Worker>(spec_, workplace_, rank_, track_);
  if (setup_) send_setup();
}

void Meter::submit(Measure request) {
  request_ = std::move(request);
  attempts_ = 0;
  send_request();
}

void Meter::send_request() {
  supply(data_in(*request_));
  step_.reset();
  worker_->send(*request_);
  worker_->expect_within(setup_limit_s_);
}

void Meter::update() {
  while (std::optional<Worker::Event> event = worker_->next_event()) {
    std::visit([&](auto& content) { handle(std::move(content)); }, *event);
  }
}

void Meter::begin_step(const Step& step) {
  if (step_) timeout_.observe(seconds_since(step_start_) / step_->launches);
  step_ = step;
  step_start_ = Clock::now();
  worker_->expect_within(step.launches * (step.candidate ? timeout_.seconds() : setup_limit_s_));
}

void Meter::handle(Body body) {
  if (const auto* step = std::get_if<Step>(&body)) {
    begin_step(*step);
  } else if (const auto* failure = std::get_if<Failure>(&body)) {
    handle_failure(*failure);
  } else if (const auto* prepared = std::get_if<Prepared>(&body)) {
    if (!prepared_) prepared_ = *prepared;
    ready_ = true;
    failed_setups_ = 0;
    worker_->expect_within(std::nullopt);
    if (request_) send_request();
  } else if (const auto* measured = std::get_if<Measured>(&body)) {
    verdicts_ = *measured;
    request_.reset();
    worker_->expect_within(std::nullopt);
  }
}

void Meter::handle_failure(const Failure& failure) {
  using Cause = Failure::Cause;
  if (!ready_) {
    if (failure.cause == Cause::input && !prepared_) throw InputError("{}", failure.message);
    fail_setup(failure.message);
  } else if (failure.cause == Cause::launch_refused) {
    blame({Status::launch_failed, failure.message, {}, {}});
    worker_->expect_within(std::nullopt);
  } else {
    blame({Status::crashed, failure.message, {}, {}});
    restart();
  }
}

void Meter::handle(const Loss& loss) {
  if (!ready_ && !loss.from_outside) {
    fail_setup(one_line(fmt::format("it {} {}", loss.how, loss.output)));
    return;
  }
  if (!ready_ && ++failed_setups_ == kMostAttempts) {
    throw Error("the measuring worker {} again and again; is the machine out of memory?", loss.how);
  }
  if (ready_ && request_ && (!loss.from_outside || ++attempts_ == kMostAttempts)) {
    blame({loss.timed_out ? Status::timed_out : Status::crashed,
           (loss.timed_out ? "a launch " : "the worker ") + loss.how,
           {},
           loss.output});
  }
  restart();
}

void Meter::blame(Measurement measurement) {
  const Step step = step_.value_or(Step{});
  const std::string& size = setup_->cases[step.test_case].label;
  if (!size.empty()) measurement.message += ", at " + size;
  verdicts_.emplace().measurements.resize(request_->candidates.size());
  verdicts_->measurements[step.candidate.value_or(0)] = std::move(measurement);
  request_.reset();
}

void Meter::fail_setup(const std::string& cause) {
  if (!prepared_ && step_) {
    throw Error("the reference failed at {}: {}", setup_->cases[step_->test_case].label, cause);
  }
  if (!prepared_) throw Error("cannot set up the device: {}", cause);
  if (++failed_setups_ == kMostAttempts) throw Error("the device stays unusable: {}", cause);
  restart();
}

void Meter::dismiss() {
  if (idle()) worker_->dismiss();
}

}  // namespace hiptune
