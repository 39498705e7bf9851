// A simulation of many ranks: the real scheduler, journal and MPI, with workers that only wait for
// as long as those of a recorded run took. Usage: mpirun -n N benchmark_scaling RESULTS_FILE
// SECONDS random|model [instant]
#include <cmath>

#include "engine/session_state.hpp"
#include "results/results_file.hpp"
#include "support/hash.hpp"
#include "workers/relay.hpp"
#include "workers/worker.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kCoresEach = 8;
constexpr std::size_t kCodeBytes = 30'000;
/// The check, two launches to warm up, and a few samples.
constexpr double kLaunchesEach = 7;

class ReplayedWorker : public Link {
 public:
  ReplayedWorker(const Results& recorded, int rank, bool instant)
      : recorded_(recorded), instant_(instant) {
    Target device = recorded.run.target;
    device.address = std::to_string(rank);
    device.memory_bytes = INT64_MAX;
    answer(Hello{{device}, "replayed"}, 0);
  }

  void send(std::string message) override {
    const Body request = decode(message).body;
    const std::string hash = content_hash(message);
    const Trial& like =
        recorded_.trials[std::stoul(hash.substr(0, 8), nullptr, 16) % recorded_.trials.size()];
    if (const auto* compile = std::get_if<CompileRequest>(&request)) {
      Program program{hash + std::string(kCodeBytes, ' '), {}};
      for (const std::string& name : compile->code.kernels)
        program.kernels.push_back({name, name, {}});
      answer(CompileResult{program, {}, like.compile_ms.value()}, *like.compile_ms);
    } else if (const auto* measure = std::get_if<MeasureRequest>(&request)) {
      for (int step = 0; step < kLaunchesEach; ++step) answer(Step{0}, 0);
      answer(
          MeasureReply{{measure->candidates.size(), Measurement{Status::ok, {}, like.timing, {}}},
                       {}},
          kLaunchesEach * like.timing.value().time);
    } else if (std::holds_alternative<EvaluatorSetup>(request)) {
      answer(SetupReply{}, 0);
    }
  }

  std::optional<std::string> receive() override {
    if (answers_.empty() || seconds_since(answers_.front().first) < 0) return std::nullopt;
    std::string message = std::move(answers_.front().second);
    answers_.pop_front();
    return message;
  }

  std::optional<Loss> loss() override { return std::nullopt; }
  void kill() override {}
  void add_to(Watch& watch) const override {
    if (!answers_.empty())
      watch.seconds = std::min(watch.seconds, -seconds_since(answers_.front().first));
  }

 private:
  void answer(Body body, double milliseconds) {
    answers_.emplace_back(
        Clock::now() + std::chrono::microseconds(instant_ ? 0 : std::lround(1e3 * milliseconds)),
        encode({std::move(body), {}}));
  }

  const Results& recorded_;
  bool instant_;
  std::deque<std::pair<Clock::time_point, std::string>> answers_;
};

void simulate(const std::vector<std::string>& arguments) {
  const Results recorded = read_results(arguments.at(0));
  std::unique_ptr<RankTransport> transport = join_mpi_job();
  const int rank = transport->rank();
  const LinkMaker make = [&](const WorkerSpec& /*spec*/, const Path& /*scratch*/) {
    return std::make_unique<ReplayedWorker>(recorded, rank, arguments.size() > 3);
  };
  if (rank > 0) return relay(*transport, {}, make);

  const auto cluster = std::make_shared<Cluster>(std::move(transport), make);
  const ScratchFolder folder;
  Session session(
      std::make_shared<SessionState>(SessionOptions{.compile_workers = kCoresEach}, cluster));
  const Options options{.sizes = recorded.run.sizes,
                        .strategy = from_name<StrategyKind>(arguments.at(2), "strategy", "usage"),
                        .time_limit_s = std::stod(arguments.at(1)),
                        .output = folder.path() / "out.json"};
  const std::vector<Trial> trials = session.tune(Problem::load(recorded.run.name), options).trials;
  // The start is left out, since the pipeline is still filling then.
  const std::size_t skipped = trials.size() / 10;
  fmt::print("{} ranks: {:.1f} trials a second\n", cluster->size(),
             static_cast<double>(trials.size() - 1 - skipped) /
                 (*trials.back().at_s - *trials[skipped].at_s));
}

}  // namespace
}  // namespace hiptune

int main(int argc, char** argv) { hiptune::simulate({argv + 1, argv + argc}); }
