// An application with memory and streams of its own, which runs scale.json through a launcher.
#include <deque>
#include <hiptune/launcher.hpp>
#include <iostream>
#include <thread>

#include "../../docs/examples/gpu_memory.hpp"

namespace {

using hiptune::Launcher;

/// Owns a stream and a pair of buffers, and checks what a launch leaves in them.
class Worksite {
 public:
  explicit Worksite(int n) : n_(n), x_(std::vector<float>(n, 2)), y_(std::vector<float>(n, 0)) {
    require(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking));
    owner_.reset(stream_, [](hipStream_t own) { static_cast<void>(hipStreamDestroy(own)); });
  }

  hipStream_t stream() const { return stream_; }

  const hiptune::LaunchChoice& launch(Launcher& scale, float alpha) const {
    return scale(stream_, n_, alpha, x_.get(), y_.get());
  }

  void expect(float alpha) const {
    require(hipStreamSynchronize(stream_));
    if (y_.read() != std::vector<float>(n_, 2 * alpha)) throw std::runtime_error("a wrong result");
  }

 private:
  int n_;
  GpuMemory<float> x_;
  GpuMemory<float> y_;
  hipStream_t stream_ = nullptr;
  std::shared_ptr<void> owner_;
};

void run_in_threads(Launcher& scale) {
  std::deque<Worksite> sites;
  for (int i = 0; i < 8; ++i) sites.emplace_back(1000 + i % 3);
  std::vector<std::jthread> threads;
  threads.reserve(sites.size());
  for (const Worksite& site : sites) {
    threads.emplace_back([&] {
      for (int round = 2; round < 20; ++round) {
        site.launch(scale, static_cast<float>(round));
        site.expect(static_cast<float>(round));
      }
    });
  }
}

/// The stream that is captured is not the one that was warmed up.
void run_in_graph(Launcher& scale) {
  const Worksite warm(1000);
  const Worksite site(1000);
  const Worksite cold(77);
  warm.launch(scale, 3);
  warm.expect(3);
  for (const Worksite* captured : {&site, &cold}) {
    require(hipStreamBeginCapture(captured->stream(), hipStreamCaptureModeGlobal));
    captured->launch(scale, 5);
    hipGraph_t graph = nullptr;
    require(hipStreamEndCapture(captured->stream(), &graph));
    hipGraphExec_t instance = nullptr;
    require(hipGraphInstantiateWithFlags(&instance, graph, 0));
    captured->expect(0);
    require(hipGraphLaunch(instance, captured->stream()));
    captured->expect(5);
    require(hipGraphExecDestroy(instance));
    require(hipGraphDestroy(graph));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  using hiptune::WhenUntuned;
  if (argc != 3)
    throw std::invalid_argument("usage: PROBLEM once|threads|graph|background|devices|exit");
  const std::string task = argv[2];
  const bool tunes = task == "background" || task == "exit";
  Launcher scale(
      hiptune::Problem::load(argv[1]),
      {.database = tunes || std::filesystem::exists("db.json")
                       ? std::optional<std::filesystem::path>("db.json")
                       : std::nullopt,
       .when_untuned = tunes ? WhenUntuned::tune_in_background : WhenUntuned::use_nearest,
       .tuning = {.budget = 3, .timing = {.cache = hiptune::CacheState::warm, .iters = 2}}});
  if (task == "threads") run_in_threads(scale);
  if (task == "graph") run_in_graph(scale);
  const Worksite site(1000);
  std::cout << "first: " << site.launch(scale, 3).description << '\n';
  site.expect(3);
  if (task == "devices") {
    require(hipSetDevice(1));
    std::cout << "on the second: " << site.launch(scale, 3).is_tuned << '\n';
    site.expect(3);
    require(hipSetDevice(0));
  }
  if (task == "exit") {
    // The test's kernel makes this file once it hangs.
    while (!std::filesystem::exists("hanging")) std::this_thread::yield();
    std::exit(0);
  }
  scale.wait_for_tuning();
  std::cout << "tuned: " << site.launch(scale, 4).is_tuned << '\n';
  site.expect(4);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
