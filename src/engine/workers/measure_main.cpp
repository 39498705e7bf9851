// The measuring worker.
#include "engine/workers/serve.hpp"
#include "measure/bench.hpp"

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

class MeasuringWorker {
 public:
  int serve() {
    return server_.serve(
        [] {
          return Hello{list_devices(), {}};
        },
        [this](Body request) { return answer(std::move(request)); });
  }

 private:
  std::optional<Body> answer(Body request) {
    if (const auto* supply = std::get_if<Supply>(&request)) {
      for (const std::string& hash : supply->forget) data_.erase(hash);
      data_[supply->data.hash()] = supply->data;
      return std::nullopt;
    }
    auto* setup = std::get_if<BenchSetup>(&request);
    for (Data* data : setup != nullptr ? data_in(*setup) : data_in(std::get<Measure>(request)))
      *data = data_.at(data->hash());
    return setup != nullptr ? prepare(std::move(*setup)) : measure(std::get<Measure>(request));
  }

  Body prepare(BenchSetup setup) {
    device_ = open_device(setup.device);
    bench_ = std::make_unique<Bench>(*device_, std::move(setup), server_.spans(),
                                     [this](const Step& step) { server_.send(step); });
    return Prepared{bench_->reference_timing()};
  }

  Body measure(const Measure& request) {
    try {
      if (!request.race)
        return Measured{{bench_->measure(request.candidates.front(), request.best_ms)}, {}};
      const std::vector<Measurement> measurements = bench_->race(request.candidates);
      return Measured{{measurements.begin(), measurements.end()}, copy_rate(request.copy_bytes)};
    } catch (const DeviceError& error) {
      using Cause = Failure::Cause;
      return Failure{still_works(*device_) ? Cause::launch_refused : Cause::device_lost,
                     error.what()};
    }
  }

  std::optional<double> copy_rate(std::uint64_t bytes) {
    try {
      return bytes == 0 ? std::nullopt : std::optional(bench_->copy_rate(bytes));
    } catch (const OutOfDeviceMemory&) {
      return std::nullopt;
    }
  }

  Server server_;
  std::map<std::string, Data> data_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Bench> bench_;
};

}  // namespace
}  // namespace hiptune

int main() { return hiptune::MeasuringWorker().serve(); }
