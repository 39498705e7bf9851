// What a launcher costs the host, and whether it runs each shipped GEMM record rightly and as fast
// as the record says. Usage: benchmark_launcher_<backend> host|records, from the source tree's
// root.
#include "hiptune/launcher.hpp"

#include <future>

#include "docs/examples/gpu_memory.hpp"
#include "launcher/compiled_choice.hpp"
#include "launcher/runtime_modules.hpp"
#include "support/clock.hpp"

namespace hiptune {
namespace {

double median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// Returns the microseconds that the host spends in one call, in batches that fit the queue.
template <class Launch>
double host_time_of(const Launch& launch) {
  constexpr int kBatch = 200;
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < kBatch; ++i) launch(i);
  const double microseconds = 1e3 * milliseconds_since(start) / kBatch;
  require(hipStreamSynchronize(nullptr));
  return microseconds;
}

void measure_host(const Target& target) {
  int n = 4096;
  const GpuMemory x(std::vector<float>(n, 1));
  const GpuMemory y(std::vector<float>(2 * std::size_t{4096}));
  const Problem problem = Problem::load("tests/cases/scale.json");
  Launcher scale(problem);
  const Assignment parameters = scale(nullptr, n, 2, x.get(), y.get()).parameters;
  const CompiledChoice bare = ChoiceCompiler({}).compile(
      instance_with(validate(problem.definition()), {.sizes = {{"n", n}}}, target, parameters),
      parameters, CompilerKind::automatic);
  const LaunchSpec& spec = bare.workload.launches.at(0);
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  require(hipModuleLoadData(&module, bare.program->code.data()));
  require(hipModuleGetFunction(&kernel, module, bare.program->kernels.at(0).symbol.c_str()));
  std::array<std::vector<double>, 2> times;
  for (int round = 0; round < 101; ++round) {
    // The scalar and the output change in every call, which is the launcher's worst case.
    times[0].push_back(host_time_of([&](int i) {
      float alpha = 2 + static_cast<float>(i);
      std::array pointers{x.get(), y.get() + (i % 2 == 0 ? 0 : n)};
      std::array<void*, 4> arguments{&n, &alpha, static_cast<void*>(pointers.data()),
                                     static_cast<void*>(&pointers[1])};
      require(hipModuleLaunchKernel(kernel, spec.grid[0], 1, 1, spec.block[0], 1, 1, 0, nullptr,
                                    arguments.data(), nullptr));
    }));
    times[1].push_back(host_time_of(
        [&](int i) { scale(nullptr, n, 2 + i, x.get(), y.get() + (i % 2 == 0 ? 0 : n)); }));
  }
  require(hipModuleUnload(module));
  fmt::print("a bare launch takes {:.2f} us, and the launcher {:.2f} us\n", median_of(times[0]),
             median_of(times[1]));

  const GpuMemory matrix(std::vector<float>(std::size_t{3} << 20));
  for (const char* cache : {"whatever the cache has", "cached code"}) {
    const Clock::time_point start = Clock::now();
    Launcher gemm(Problem::load("xgemm"));
    const double making_ms = milliseconds_since(start);
    gemm(nullptr, 1024, 1024, 1024, 2, 2, matrix.get(), matrix.get() + (1 << 20),
         matrix.get() + (2 << 20));
    fmt::print(
        "with {}, the GEMM's launcher takes {:.1f} ms to make, and its first call {:.1f} ms\n",
        cache, making_ms, milliseconds_since(start) - making_ms);
  }
}

/// One record's GEMM, on small integers whose sums the host can repeat exactly.
class RecordRun {
 public:
  explicit RecordRun(const Record& record)
      : record_(record),
        sizes_(extended({}, record.sizes)),
        type_(record.precision.type),
        launcher_(Problem::load("xgemm"),
                  {.tuning = {.precision = record.precision, .sizes = record.sizes}}),
        a_(pattern(size("m") * size("k"), element)),
        b_(pattern(size("k") * size("n"), element)),
        c_(pattern(size("m") * size("n"), element)) {}

  /// A GPU draws less power on small integers, and so runs faster than on the records' data.
  void switch_to_random_data() {
    Random random(2);
    const auto draw = [&](std::int64_t) { return std::uniform_real_distribution(-1.0)(random); };
    a_ = GpuMemory(pattern(size("m") * size("k"), draw));
    b_ = GpuMemory(pattern(size("k") * size("n"), draw));
  }

  const LaunchChoice& launch(double beta) {
    return launcher_(nullptr, size("m"), size("n"), size("k"), 2, beta,
                     static_cast<void*>(a_.get()), static_cast<void*>(b_.get()),
                     static_cast<void*>(c_.get()));
  }

  bool is_right() {
    launch(2);
    const std::vector<char> c = c_.read();
    const std::int64_t m = size("m");
    const std::int64_t n = size("n");
    const std::int64_t k = size("k");
    Random random(1);
    for (int sample = 0; sample < 256; ++sample) {
      const auto row = sample == 0 ? m - 1 : static_cast<std::int64_t>(random_below(random, m));
      const auto column = sample == 0 ? n - 1 : static_cast<std::int64_t>(random_below(random, n));
      double sum = element(row + column * m);
      for (std::int64_t i = 0; i < k; ++i) {
        sum += element(size("transA") == 112 ? i + row * k : row + i * m) *
               element(size("transB") == 112 ? column + i * n : i + column * k);
      }
      const double got = component_value(
          component_of(type_),
          {&c[(row + column * m) * bytes_of(type_)], bytes_of(component_of(type_))});
      if (!(std::abs(got - 2 * sum) <= std::abs(2 * sum) * epsilon_of(component_of(type_))))
        return false;
    }
    return true;
  }

  const Record& record() const { return record_; }

 private:
  static constexpr std::int64_t kPeriod = 65'537;

  static int element(std::int64_t index) {
    return static_cast<int>((index % kPeriod * 2654435761 >> 13) % 3) - 1;
  }

  std::int64_t size(const char* name) const { return sizes_.at(name).integer(); }

  std::vector<char> pattern(std::int64_t count,
                            const std::function<double(std::int64_t)>& value_at) const {
    std::string period;
    for (std::int64_t i = 0; i < kPeriod; ++i) period += encode_scalar(type_, value_at(i));
    std::vector<char> bytes(count * bytes_of(type_));
    for (std::size_t at = 0; at < bytes.size(); at += period.size())
      period.copy(&bytes[at], bytes.size() - at);
    return bytes;
  }

  const Record& record_;
  Scope sizes_;
  ElementType type_;
  Launcher launcher_;
  GpuMemory<char> a_;
  GpuMemory<char> b_;
  GpuMemory<char> c_;
};

/// Reading a large buffer of its own flushes the cache, and holds the launch back meanwhile.
double cold_time_of(RecordRun& run, double beta) {
  constexpr int kFlushed = 1 << 26;
  static const GpuMemory flushed(std::vector<float>(kFlushed + 4));
  static Launcher flush(Problem::load("xdot"));
  std::array<hipEvent_t, 2> events{};
  for (hipEvent_t& event : events) require(hipEventCreateWithFlags(&event, hipEventDefault));
  std::vector<double> samples;
  while (samples.size() < 15) {
    flush(nullptr, kFlushed, flushed.get(), flushed.get(), flushed.get() + kFlushed);
    require(hipEventRecord(events[0], nullptr));
    run.launch(beta);
    require(hipEventRecord(events[1], nullptr));
    require(hipStreamSynchronize(nullptr));
    float milliseconds = 0;
    require(hipEventElapsedTime(&milliseconds, events[0], events[1]));
    samples.push_back(milliseconds);
  }
  for (hipEvent_t event : events) require(hipEventDestroy(event));
  return median_of(samples);
}

int measure_records(const Target& target) {
  const Database database = Database::read("results/database.json");
  std::vector<std::future<std::pair<std::unique_ptr<RecordRun>, bool>>> runs;
  // The compiles and the checks run side by side, and the timing afterwards.
  for (const auto& [key, record] : database.records()) {
    if (record.kernel != "xgemm" || record.device.name != target.name) continue;
    runs.push_back(std::async(std::launch::async, [&own = record] {
      auto run = std::make_unique<RecordRun>(own);
      const bool right = run->is_right();
      return std::pair(std::move(run), right);
    }));
  }
  for (const auto& run : runs) run.wait();
  int faults = 0;
  for (auto& future : runs) {
    const auto [run, right] = future.get();
    const Record& record = run->record();
    const bool is_winner = run->launch(2).parameters == record.parameters(record.rows[0]);
    faults += right && is_winner ? 0 : 1;
    run->switch_to_random_data();
    // These records do not say which beta they were timed with.
    fmt::print("{}: {}, {}, {:.3f} and {:.3f} of its time with beta 2 and 0\n", record.title(),
               right ? "right" : "WRONG", is_winner ? "its winner" : "NOT ITS WINNER",
               cold_time_of(*run, 2) / record.timing.time,
               cold_time_of(*run, 0) / record.timing.time);
  }
  return faults == 0 && !runs.empty() ? 0 : 1;
}

}  // namespace
}  // namespace hiptune

int main(int argc, char** argv) try {
  const hiptune::Target target = hiptune::load_runtime(std::nullopt).devices.at(0);
  if (argc != 2 || !target.is_gpu())
    throw std::invalid_argument("it needs a GPU, and host or records");
  if (argv[1] == std::string_view("records")) return hiptune::measure_records(target);
  hiptune::measure_host(target);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
