// An application that looks up the fp32 GEMM's parameters, compiles the kernel with them and runs
// it. Usage: tuned_gemm KERNEL_FOLDER SIZE. tuned.hpp comes from `hiptune db export`.
#ifdef HIPTUNE_NVIDIA
#include "backends/hip/hip_on_cuda.hpp"
#include "backends/hip/hiprtc_on_nvrtc.hpp"
#else
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#endif

#include <iostream>
#include <memory>
#include <random>
#include <vector>

#include "tuned.hpp"

namespace {

#define CHECK(call) \
  if ((call) != 0) throw std::runtime_error(#call " failed")

template <class Handle, class Release>
std::shared_ptr<void> owner_of(Handle handle, Release release) {
  return {handle, [release](Handle own) { static_cast<void>(release(own)); }};
}

std::string compiled(const std::string& source, const std::string& folder,
                     const std::string& architecture) {
  hiprtcProgram program = nullptr;
  CHECK(hiprtcCreateProgram(&program, source.c_str(), "gemm.hip", 0, nullptr, nullptr));
  const auto owner =
      owner_of(program, [](hiprtcProgram own) { return hiprtcDestroyProgram(&own); });
  const std::string target = "--gpu-architecture=" + architecture;
  const std::string include = "-I" + folder;
  std::vector<const char*> options{target.c_str(), include.c_str(), "-std=c++17"};
#ifdef HIPTUNE_NVIDIA
  options.push_back("--device-as-default-execution-space");
#else
  options.push_back("-O3");
#endif
  CHECK(hiprtcCompileProgram(program, static_cast<int>(options.size()), options.data()));
  std::size_t bytes = 0;
  CHECK(hiprtcGetCodeSize(program, &bytes));
  std::string code(bytes, '\0');
  CHECK(hiprtcGetCode(program, code.data()));
  return code;
}

std::shared_ptr<void> on_device(const std::vector<float>& numbers) {
  void* memory = nullptr;
  CHECK(hipMalloc(&memory, numbers.size() * sizeof(float)));
  auto owner = owner_of(memory, hipFree);
  CHECK(hipMemcpyAsync(memory, numbers.data(), numbers.size() * sizeof(float),
                       hipMemcpyHostToDevice, nullptr));
  return owner;
}

/// `before` and then `work`, 101 times. Returns the median of the milliseconds of `work`.
template <class Before, class Work>
float timed(Before before, Work work) {
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
  CHECK(hipEventCreateWithFlags(&start, hipEventDefault));
  const auto start_owner = owner_of(start, hipEventDestroy);
  CHECK(hipEventCreateWithFlags(&stop, hipEventDefault));
  const auto stop_owner = owner_of(stop, hipEventDestroy);
  std::vector<float> times(101);
  for (float& milliseconds : times) {
    before();
    CHECK(hipEventRecord(start, nullptr));
    work();
    CHECK(hipEventRecord(stop, nullptr));
    CHECK(hipStreamSynchronize(nullptr));
    CHECK(hipEventElapsedTime(&milliseconds, start, stop));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void run(const std::string& folder, int size) {
  hipDeviceProp_t device{};
  CHECK(hipInit(0));
  CHECK(hipSetDevice(0));
  CHECK(hipGetDeviceProperties(&device, 0));
  const tuned::Found found = tuned::lookup("xgemm", "32", device.name, device.gcnArchName,
                                           {{"m", size}, {"n", size}, {"k", size}});
  if (!found) throw std::runtime_error("nothing in the database suits this device; tune it");
  const auto number = [&](const char* name) { return static_cast<int>(found.number(name)); };
  if (number("SPLIT_K") > 1 || number("MATRIX_CORE") > 0)
    throw std::runtime_error("this example has only the plain launch of tuners/xgemm.json");

  const std::string code = compiled("#define PRECISION 32\n#define HIPTUNE_WAVE_SIZE " +
                                        std::to_string(device.warpSize) + '\n' + found.macros() +
                                        "#include \"xgemm.hip\"\n",
                                    folder, device.gcnArchName);
  hipModule_t module = nullptr;
  CHECK(hipModuleLoadData(&module, code.data()));
  const auto module_owner = owner_of(module, hipModuleUnload);
  hipFunction_t kernel = nullptr;
  CHECK(hipModuleGetFunction(&kernel, module, "xgemm"));
  const int tile_m = number("TILE_M");
  const int tile_n = number("TILE_N");
  const int blocks = ((size - 1) / tile_m + 1) * ((size - 1) / tile_n + 1);
  const int threads = tile_m * tile_n / (number("THREAD_M") * number("THREAD_N"));
  const int shared_bytes = number("STAGES") * number("TILE_K") * (tile_m + tile_n + 8) * 4;
#ifdef HIPTUNE_NVIDIA
  CHECK(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes));
#endif

  std::vector<float> numbers(static_cast<std::size_t>(size) * size);
  std::mt19937 random;
  for (float& value : numbers) value = std::uniform_real_distribution<float>(-1, 1)(random);
  const std::shared_ptr<void> matrices[] = {on_device(numbers), on_device(numbers),
                                            on_device(numbers)};
  void* a = matrices[0].get();
  void* b = matrices[1].get();
  void* c = matrices[2].get();
  float two = 2;
  void* arguments[] = {&size, &size, &size, &two, &two, &a, &b, &c, &size, &size, &size};
  const float milliseconds = timed(
      [&] {
        CHECK(
            hipMemcpyAsync(c, a, numbers.size() * sizeof(float), hipMemcpyDeviceToDevice, nullptr));
      },
      [&] {
        CHECK(hipModuleLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, nullptr,
                                    arguments, nullptr));
      });

  float corner = 0;
  CHECK(hipMemcpyAsync(&corner, c, sizeof(corner), hipMemcpyDeviceToHost, nullptr));
  CHECK(hipStreamSynchronize(nullptr));
  double wanted = numbers[0];
  for (std::size_t k = 0; k < static_cast<std::size_t>(size); ++k)
    wanted += double{numbers[k * size]} * numbers[k];
  if (!(std::abs(corner - 2 * wanted) < 0.01)) throw std::runtime_error("the product is wrong");
  std::cout << milliseconds << " ms; the database has " << found.time_ms << " ms"
            << (found.exact_size && found.match == tuned::Match::device
                    ? "\n"
                    : ", at another size or on another device\n");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3 || std::stoi(argv[2]) < 1)
      throw std::runtime_error("usage: tuned_gemm KERNEL_FOLDER SIZE");
    run(argv[1], std::stoi(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
