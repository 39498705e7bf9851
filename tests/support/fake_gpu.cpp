#include "tests/support/fake_gpu.hpp"

#include <cmath>
#include <cstring>

#include "backends/cpu/cpu_compiler.hpp"
#include "backends/cpu/cpu_device.hpp"
#include "measure/utility_kernels.hpp"

namespace hiptune::testing {
namespace {

constexpr int kReferenceId = -1;
constexpr std::size_t kLargeCopyBytes = kMiB;

std::chrono::nanoseconds fake_time;

/// The kernels that fill and compare really run, on the cpu backend.
const Program& utility_program() {
  static const Program kProgram =
      CpuCompiler().compile(UtilityKernels::compile_request(cpu_target())).program.value();
  return kProgram;
}

class LoggedFlag : public HostFlag {
 public:
  explicit LoggedFlag(FakeGpu& gpu) : gpu_(gpu) {}
  Address address() const override { return nullptr; }
  void set(int value) override {
    if (value != 0) gpu_.log.emplace_back("open");
  }

 private:
  FakeGpu& gpu_;
};

class FakeModule : public Module {
 public:
  explicit FakeModule(std::function<Function(const std::string&)> find) : find_(std::move(find)) {}
  Function function(const std::string& symbol, std::int64_t /*shared_bytes*/) override {
    return find_(symbol);
  }

 private:
  std::function<Function(const std::string&)> find_;
};

class FakeDevice : public Device {
 public:
  explicit FakeDevice(FakeGpu& gpu) : gpu_(gpu) {}

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override { return cpu_->allocate(bytes); }
  std::unique_ptr<HostFlag> allocate_flag() override { return std::make_unique<LoggedFlag>(gpu_); }
  std::unique_ptr<Module> load_blas(ElementType type) override { return cpu_->load_blas(type); }

  std::unique_ptr<Module> load(const std::string& code) override {
    if (code == utility_program().code) return load_utilities();
    return std::make_unique<FakeModule>([this, id = std::stoi(code)](const std::string&) {
      return Routine([this, id](const std::vector<std::string>& all) { run(id, all.back()); });
    });
  }

  void set(Address to, unsigned char byte, std::size_t bytes) override {
    cpu_->set(to, byte, bytes);
  }
  void copy(Address to, Address from, std::size_t bytes) override {
    if (bytes >= kLargeCopyBytes && gpu_.bandwidth_copy_faults) fault();
    if (bytes >= kLargeCopyBytes) work(1);
    cpu_->copy(to, from, bytes);
  }
  void upload(Address to, std::string_view bytes) override { cpu_->upload(to, bytes); }
  void download(void* to, Address from, std::size_t bytes) override {
    cpu_->download(to, from, bytes);
  }

  void launch(const Call& call) override {
    if (const auto* routine = std::get_if<Routine>(&call.function)) {
      (*routine)(call.arguments);
    } else {
      cpu_->launch(call);
    }
  }
  std::function<void()> capture(const std::function<void()>& enqueue) override { return enqueue; }
  void synchronize() override {
    if (lost_) fault();
  }

  double joules() override {
    const double step = std::floor(10 * FakeGpu::seconds());
    if (std::exchange(last_step_, step) != step && !gpu_.energy_counter_is_stuck)
      shown_joules_ = joules_;
    return shown_joules_;
  }

  void mark(Mark which) override {
    gpu_.log.emplace_back(which == Mark::start ? "start" : "stop");
    cpu_->mark(which);
  }
  double elapsed_ms() override { return cpu_->elapsed_ms(); }

 private:
  std::unique_ptr<Module> load_utilities() {
    const std::shared_ptr real = cpu_->load(utility_program().code);
    return std::make_unique<FakeModule>([this, real](const std::string& symbol) -> Function {
      const bool flushes = symbol == utility_program().kernel("flush_cache").symbol;
      if (!flushes && symbol != utility_program().kernel("gate").symbol)
        return real->function(symbol, 0);
      // Both take long, so that a time which wrongly included one would show.
      return Routine([this, flushes](const std::vector<std::string>& /*arguments*/) {
        gpu_.log.emplace_back(flushes ? "flush" : "gate");
        work(0.25);
      });
    });
  }

  void work(double ms) {
    gpu_.busy_ms += ms;
    FakeGpu::pass(ms);
  }

  [[noreturn]] void fault() {
    lost_ = true;
    throw DeviceError("an illegal address");
  }

  /// A scripted kernel writes one number to its last argument.
  void run(int id, const std::string& argument) {
    const FakeLaunch launch = id == kReferenceId ? FakeLaunch{} : gpu_.script(id);
    gpu_.log.push_back("kernel " + std::to_string(id));
    if (launch.effect == FakeLaunch::Effect::fault) fault();
    if (launch.effect == FakeLaunch::Effect::hang) throw FakeHang();
    float* result = nullptr;
    std::memcpy(&result, argument.data(), sizeof(result));
    *result = launch.effect == FakeLaunch::Effect::right ? 42 : 7;
    joules_ += 1e-3 * launch.ms * launch.watts;
    work(launch.ms);
  }

  FakeGpu& gpu_;
  std::unique_ptr<Device> cpu_ = open_cpu_device();
  bool lost_ = false;
  double joules_ = 0;
  double shown_joules_ = 0;
  double last_step_ = 0;
};

}  // namespace

FakeGpu::FakeGpu() {
  utility_program();
  fake_time = {};
  Clock::source = []() noexcept { return Clock::time_point(fake_time); };
}

FakeGpu::~FakeGpu() { Clock::source = std::chrono::steady_clock::now; }

Target FakeGpu::target() {
  return {.backend = Backend::nvidia,
          .name = "fake",
          .architecture = "sm_90",
          // The utility kernels then use one thread, which is quickest on the cpu backend.
          .compute_units = 0,
          .memory_bytes = std::int64_t{1} << 32,
          .last_level_cache_bytes = 4096};
}

void FakeGpu::pass(double milliseconds) {
  fake_time += std::chrono::nanoseconds(std::llround(1e6 * milliseconds));
}

double FakeGpu::seconds() { return std::chrono::duration<double>(fake_time).count(); }

CompileResult FakeGpu::compile(const CompileRequest& request) {
  const std::string& kernel = request.code.kernels.at(0);
  if (kernel == "fill") return {.program = utility_program(), .milliseconds = compile_ms};
  constexpr std::string_view kMacro = "#define ID ";
  const std::string& source = request.code.source;
  const int id = kernel == "reference"
                     ? kReferenceId
                     : std::stoi(source.substr(source.find(kMacro) + kMacro.size()));
  if (id != kReferenceId) compiled.push_back(id);
  if (uncompilable.contains(id)) return {.log = "error: as scripted", .milliseconds = compile_ms};
  Program program{.code = std::to_string(id)};
  // Slower kernels take fewer registers, which gives another objective another winner.
  for (const std::string& name : request.code.kernels)
    program.kernels.push_back({name, name, {.registers = 200 - id}});
  return {.program = program, .milliseconds = compile_ms};
}

std::unique_ptr<Device> FakeGpu::open() {
  ++times_opened;
  return std::make_unique<FakeDevice>(*this);
}

}  // namespace hiptune::testing
