#include "workers/measure_service.hpp"

namespace hiptune {
namespace {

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
  if (std::holds_alternative<Teardown>(request)) {
    evaluator_.reset();
    last_search_end_ = Clock::now();
    return std::nullopt;
  }
  auto* setup = std::get_if<EvaluatorSetup>(&request);
  for (Data* data : setup != nullptr ? data_in(*setup) : data_in(std::get<MeasureRequest>(request)))
    *data = data_.at(data->hash());
  return setup != nullptr ? prepare(std::move(*setup)) : measure(std::get<MeasureRequest>(request));
}

Body MeasureService::prepare(EvaluatorSetup setup) {
  // The old buffers go first, since the new ones may need their memory.
  evaluator_.reset();
  if (!device_) device_ = open_(setup.device);
  // Between the searches of a sweep, a GPU has no time to lower its clocks.
  constexpr double kSecondsStillWarm = 0.5;
  const bool is_warm = last_search_end_ && seconds_since(*last_search_end_) < kSecondsStillWarm;
  evaluator_ = std::make_unique<Evaluator>(*device_, std::move(setup), spans_, announce_, is_warm,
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
                                               request.audits.front(), request.is_voter)}};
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
