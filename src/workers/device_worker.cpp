#include "workers/device_worker.hpp"

#include <cmath>

#include "measure/shared_memory.hpp"

namespace hiptune {
namespace {

constexpr int kMostAttempts = 3;
constexpr double kDefaultSetupSeconds = 300;
/// A plain reference may well be this much slower than the slowest kernel worth waiting for.
constexpr double kReferenceFactor = 10;
constexpr double kLeastSetupSeconds = 10;

}  // namespace

DeviceWorker::DeviceWorker(Backend backend, int rank, WorkerContext& context)
    : spec_{.role = "measure", .backend = backend},
      context_(context),
      rank_(rank),
      track_(context.trace.add_track(fmt::format("measure {}", name_of(backend)))),
      worker_(std::make_unique<Worker>(spec_, context, rank, track_)) {}

DeviceWorker::~DeviceWorker() {
  if (worker_ && has_opened_device_) worker_->dismiss();
}

std::vector<Target> DeviceWorker::await_devices() {
  std::vector<Target> devices = worker_->await_hello().devices;
  if (devices.empty()) throw Error("it finds no device");
  return devices;
}

void DeviceWorker::prepare(EvaluatorSetup setup, std::optional<double> timeout_s,
                           CallBack callback) {
  callback_ = std::move(callback);
  setup_ = std::move(setup);
  setup_->device = index_;
  setup_->turn_file = turn_file_;
  timeout_ = Timeout::for_launches(timeout_s);
  reference_timeout_ = Timeout::for_launches(std::nullopt);
  setup_limit_s_ = timeout_s ? std::max(kReferenceFactor * *timeout_s, kLeastSetupSeconds)
                             : kDefaultSetupSeconds;
  failed_setups_ = 0;
  baseline_failure_.clear();
  if (worker_) {
    send_setup();
  } else {
    restart();
  }
}

void DeviceWorker::release() {
  if (state_ == State::ready && !request_) {
    worker_->send(Teardown{});
    has_opened_device_ = true;
  } else if (state_ != State::unprepared) {
    worker_.reset();
  }
  state_ = State::unprepared;
  setup_.reset();
  callback_ = nullptr;
  prepared_.reset();
  request_.reset();
  reply_.reset();
}

void DeviceWorker::release_and_wait() {
  release();
  if (!worker_) return;
  worker_->send(Teardown{.wants_reply = true});
  worker_->expect_within(kLeastSetupSeconds);
  std::optional<Worker::Event> event;
  while (!(event = worker_->next_event())) Worker::wait_for_any({worker_.get()}, HUGE_VAL);
  worker_->expect_within(std::nullopt);
  const auto* body = std::get_if<Body>(&*event);
  if (body == nullptr || !std::holds_alternative<Teardown>(*body)) worker_.reset();
}

void DeviceWorker::deliver(const std::vector<Data*>& needed) {
  for (DataDelivery& delivery : data_cache_.missing(needed)) worker_->send(std::move(delivery));
}

void DeviceWorker::send_setup() {
  state_ = State::preparing;
  deliver(data_in(*setup_));
  step_.reset();
  worker_->send(*setup_);
  expect_first_step(kDefaultSetupSeconds);
}

/// The worker whose turn it is has a deadline of its own.
void DeviceWorker::expect_first_step(double seconds) {
  worker_->expect_within(turn_file_.empty() ? std::optional(seconds) : std::nullopt);
}

void DeviceWorker::restart() {
  state_ = State::preparing;
  // The old one goes first, and with it its hold on the device's memory.
  worker_.reset();
  data_cache_ = WorkerDataCache();
  worker_ = std::make_unique<Worker>(spec_, context_, rank_, track_);
  send_setup();
}

void DeviceWorker::submit(MeasureRequest request) {
  request_ = std::move(request);
  attempts_ = 0;
  send_request();
}

void DeviceWorker::send_request() {
  deliver(data_in(*request_));
  suspect_ = 0;
  step_.reset();
  worker_->send(*request_);
  expect_first_step(setup_limit_s_);
}

void DeviceWorker::update() {
  if (state_ == State::unprepared) return;
  while (std::optional<Worker::Event> event = worker_->next_event()) {
    std::visit([&](auto& content) { handle(std::move(content)); }, *event);
  }
}

void DeviceWorker::begin_step(const Step& step) {
  if (step_) {
    const double seconds = seconds_since(step_start_) / step_->launches;
    timeout_.observe(seconds);
    if (!step_->candidate) reference_timeout_.observe(seconds);
  }
  step_ = step;
  suspect_ = step.candidate.value_or(suspect_);
  step_start_ = Clock::now();
  worker_->expect_within(step.launches * limit_for(step));
}

double DeviceWorker::limit_for(const Step& step) const {
  if (step.candidate) return timeout_.seconds();
  if (step.data != DataSet::usual) return reference_timeout_.seconds();
  // The baseline is one of the configurations, and may hang as they may.
  return setup_->reference_is_baseline && !setup_->cases[0].callback ? timeout_.seconds()
                                                                     : setup_limit_s_;
}

/// The time that the caller's function takes says nothing about a launch.
void DeviceWorker::serve(const HostRequest& host_request) {
  const bool is_transfer = host_request.kind >= HostRequest::Kind::read;
  worker_->send(HostRequest{.content = is_transfer ? serve_shared_memory(host_request)
                                                   : callback_(host_request)});
  step_start_ = Clock::now();
  worker_->expect_within(host_request.kind != HostRequest::Kind::run_callback && step_
                             ? step_->launches * limit_for(*step_)
                             : setup_limit_s_);
}

void DeviceWorker::handle(Body body) {
  if (const auto* step = std::get_if<Step>(&body)) {
    begin_step(*step);
  } else if (const auto* host_request = std::get_if<HostRequest>(&body)) {
    serve(*host_request);
  } else if (const auto* failure = std::get_if<Failure>(&body)) {
    handle_failure(*failure);
  } else if (const auto* prepared = std::get_if<SetupReply>(&body)) {
    if (!prepared_) prepared_ = *prepared;
    state_ = State::ready;
    failed_setups_ = 0;
    worker_->expect_within(std::nullopt);
    if (request_) send_request();
  } else if (const auto* measured = std::get_if<MeasureReply>(&body)) {
    reply_ = *measured;
    request_.reset();
    worker_->expect_within(std::nullopt);
  }
}

void DeviceWorker::handle_failure(const Failure& failure) {
  using Cause = Failure::Cause;
  if (state_ != State::ready && failure.cause == Cause::input && !prepared_)
    throw InputError(failure.message);
  if (excuse_reference(failure.message)) {
    restart();
  } else if (state_ != State::ready) {
    fail_setup(failure.message);
  } else if (failure.cause == Cause::launch_refused) {
    blame({Status::launch_failed, failure.message, {}, {}});
    worker_->expect_within(std::nullopt);
  } else {
    blame({Status::crashed, failure.message, {}, {}});
    restart();
  }
}

/// Returns whether the reference has failed where the run can do without it: on data that the
/// problem never promised, or as a vote's baseline, whose place another configuration can take.
bool DeviceWorker::excuse_reference(const std::string& cause) {
  if (!step_ || step_->candidate || (state_ == State::ready && !request_)) return false;
  if (step_->data != DataSet::usual)
    return setup_->dropped.emplace(step_->data, "the reference fails: " + one_line(cause)).second;
  if (!setup_->is_of_vote() || !setup_->reference || prepared_) return false;
  baseline_failure_ = one_line(cause);
  setup_->reference.reset();
  return true;
}

void DeviceWorker::handle(const Loss& loss) {
  if (!loss.from_outside && excuse_reference("it " + loss.how)) {
    restart();
    return;
  }
  if (state_ != State::ready && !loss.from_outside) {
    fail_setup(one_line(fmt::format("it {} {}", loss.how, loss.output)));
    return;
  }
  if (state_ != State::ready && ++failed_setups_ == kMostAttempts) {
    throw Error(fmt::format(
        "the measuring worker {} again and again; is the machine out of memory?", loss.how));
  }
  if (state_ == State::ready && request_ && (!loss.from_outside || ++attempts_ == kMostAttempts)) {
    blame({loss.timed_out ? Status::timed_out : Status::crashed,
           (loss.timed_out ? "a launch " : "the worker ") + loss.how,
           {},
           loss.output});
  }
  restart();
}

void DeviceWorker::blame(Measurement measurement) {
  const MeasureRequest request = *std::exchange(request_, std::nullopt);
  if (request.kind == MeasureRequest::Kind::copy) {
    reply_ = {.copy_failure = std::move(measurement.message)};
    return;
  }
  const std::string& size = setup_->cases[step_ ? step_->test_case : 0].label;
  if (!size.empty()) measurement.message += ", at " + size;
  if (step_ && step_->candidate) {
    measurement.message += on_data(step_->data);
    measurement.fails_only_on_wider_data = is_wider(step_->data);
    if (measurement.fails_only_on_wider_data) measurement.timing = step_->timing;
  }
  reply_ = MeasureReply{};
  reply_->measurements.resize(request.candidates.size());
  reply_->measurements[suspect_] = std::move(measurement);
}

void DeviceWorker::fail_setup(const std::string& cause) {
  if (!prepared_ && step_) {
    throw Error(fmt::format(
        "the reference failed at {}: {}{}", setup_->cases[step_->test_case].label, cause,
        setup_->is_of_call ? "" : ". If it leaves a buffer, that buffer's 'count' is too small"));
  }
  if (!prepared_) throw Error(fmt::format("cannot set up the device: {}", cause));
  if (++failed_setups_ == kMostAttempts)
    throw Error(fmt::format("the device stays unusable: {}", cause));
  restart();
}

}  // namespace hiptune
