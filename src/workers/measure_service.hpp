// What a measuring worker does with each request, apart from how requests reach it.
#pragma once

#include <map>

#include "measure/evaluator.hpp"
#include "workers/protocol.hpp"

namespace hiptune {

class MeasureService {
 public:
  using DeviceOpener = std::function<std::unique_ptr<Device>(int index)>;

  MeasureService(DeviceOpener open, SpanSink& spans, Evaluator::Announce announce,
                 CallBack call_back = {})
      : open_(std::move(open)),
        spans_(spans),
        announce_(std::move(announce)),
        call_back_(std::move(call_back)) {}

  /// Returns nothing for a request that has no reply.
  std::optional<Body> answer(Body request);

 private:
  Body prepare(EvaluatorSetup setup);
  Body measure(const MeasureRequest& request);

  DeviceOpener open_;
  SpanSink& spans_;
  Evaluator::Announce announce_;
  CallBack call_back_;
  std::map<std::string, Data> data_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Evaluator> evaluator_;
  ClockWarmer clocks_;
  std::string turn_file_;
};

}  // namespace hiptune
