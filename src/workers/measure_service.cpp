#include "workers/measure_service.hpp"

#include <fcntl.h>
#include <sys/file.h>

namespace hiptune {
namespace {

/// The turn lasts until the descriptor is closed, or the worker dies.
Descriptor await_turn(const std::string& file) {
  if (file.empty()) return Descriptor();
  Descriptor lock(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock || ::flock(lock.get(), LOCK_EX) != 0)
    throw Error(fmt::format("cannot lock {}: {}", file, std::strerror(errno)));
  return lock;
}

bool still_works(Device& device) {
  try {
    device.synchronize();
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

}  // namespace

std::optional<Body> MeasureService::answer(Body request) {
  if (const auto* delivery = std::get_if<DataDelivery>(&request)) {
    for (const std::string& hash : delivery->forget) data_.erase(hash);
    data_[delivery->data.hash()] = delivery->data;
    return std::nullopt;
  }
  auto* setup = std::get_if<EvaluatorSetup>(&request);
  if (setup != nullptr) turn_file_ = setup->turn_file;
  const Descriptor turn = await_turn(turn_file_);
  if (const auto* teardown = std::get_if<Teardown>(&request)) {
    if (evaluator_ && evaluator_->times()) clocks_.note_work();
    evaluator_.reset();
    turn_file_.clear();
    return teardown->wants_reply ? std::optional<Body>(*teardown) : std::nullopt;
  }
  for (Data* data : setup != nullptr ? data_in(*setup) : data_in(std::get<MeasureRequest>(request)))
    *data = data_.at(data->hash());
  return setup != nullptr ? prepare(std::move(*setup)) : measure(std::get<MeasureRequest>(request));
}

Body MeasureService::prepare(EvaluatorSetup setup) {
  // The old buffers go first, since the new ones may need their memory.
  evaluator_.reset();
  if (!device_) device_ = open_(setup.device);
  evaluator_ = std::make_unique<Evaluator>(*device_, std::move(setup), spans_, announce_, clocks_,
                                           call_back_);
  return SetupReply{evaluator_->reference_timing(), evaluator_->warnings(),
                    evaluator_->reference_writes_nothing(), evaluator_->elements_written()};
}

Body MeasureService::measure(const MeasureRequest& request) {
  try {
    if (request.kind == MeasureRequest::Kind::copy)
      return MeasureReply{.copy_rate = evaluator_->copy_rate(request.copy_bytes)};
    if (request.kind == MeasureRequest::Kind::check)
      return MeasureReply{
          .measurements = {evaluator_->check(request.candidates.front(), request.audits.front())}};
    if (request.kind == MeasureRequest::Kind::single)
      return MeasureReply{
          .measurements = {evaluator_->measure(request.candidates.front(), request.best_ms,
                                               request.audits.front(), request.audit_when)}};
    const std::vector<Measurement> measurements =
        evaluator_->race(request.candidates, request.audits, request.race_seconds);
    return MeasureReply{.measurements = {measurements.begin(), measurements.end()}};
  } catch (const DeviceError& error) {
    using Cause = Failure::Cause;
    return Failure{still_works(*device_) ? Cause::launch_refused : Cause::device_lost,
                   error.what()};
  }
}

}  // namespace hiptune
