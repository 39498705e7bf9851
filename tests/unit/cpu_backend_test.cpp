#include <array>

#include "backends/cpu/cpu_compiler.hpp"
#include "backends/cpu/cpu_device.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

constexpr int kThreads = 128;

/// Runs `statements` on one block, and compares each thread `t`'s `out[t]`.
void expect_threads(int wave_size, const std::string& statements,
                    const std::function<long long(int)>& wanted) {
  INFO(statements);
  const CompileResult result =
      CpuCompiler().compile({{"__global__ void k(long long* out) { const int t = threadIdx.y * "
                              "blockDim.x + threadIdx.x;" +
                                  statements + "}",
                              {"k"}},
                             {},
                             wave_size});
  REQUIRE_MESSAGE(result.program, result.log);
  const auto device = open_cpu_device();
  const auto module = device->load(result.program->code);
  std::vector<long long> got(kThreads);
  device->launch({module->function(result.program->kernels[0].symbol, 0),
                  {1, 1, 1},
                  {16, kThreads / 16, 1},
                  1024,
                  {bytes_of_object(got.data())}});
  std::vector<long long> all(kThreads);
  for (int t = 0; t < kThreads; ++t) all[t] = wanted(t);
  CHECK(got == all);
}

TEST_SUITE("unit") {
  TEST_CASE("the cpu backend's waves") {
    for (const int wave : {32, 64}) {
      expect_threads(wave, "out[t] = __shfl_xor(t, 5);", [](int t) { return t ^ 5; });
      expect_threads(wave, "out[t] = __shfl(1.0 * t, 3);",
                     [&](int t) { return t / wave * wave + 3; });
      expect_threads(wave, "out[t] = __shfl_down(t, 2);",
                     [&](int t) { return t % wave < wave - 2 ? t + 2 : t; });
      expect_threads(wave, "out[t] = __shfl_up_sync(~0u, t, 1, 8);",
                     [](int t) { return t % 8 > 0 ? t - 1 : t; });
      expect_threads(wave, "if (t % 2) out[t] = __popcll(__ballot(t % 4 == 1));",
                     [&](int t) { return t % 2 * wave / 4; });
    }
  }

  TEST_CASE("the cpu backend's shared memory, atomics, vectors and math") {
    const auto mirrored = [](int t) { return kThreads - 1 - t; };
    expect_threads(32, "__shared__ int s[128]; s[t] = t; __syncthreads(); out[t] = s[127 - t];",
                   mirrored);
    expect_threads(64, "extern __shared__ int s[]; s[t] = t; __syncthreads(); out[t] = s[127 - t];",
                   mirrored);
    expect_threads(32, "atomicAdd(out, t); atomicMax(out + 1, t);", [](int t) {
      return t == 0 ? 8128 : t == 1 ? 127 : 0;
    });
    expect_threads(
        32, "float4 v = make_float4(t, 0, 0, t); out[t] = sqrtf(v.x * v.w) + alignof(float4);",
        [](int t) { return t + 16; });
    expect_threads(32, "out[t] = __float_as_int(1.0f) + (clock64() > 0);",
                   [](int) { return 0x3f800001; });
  }
}

}  // namespace
}  // namespace hiptune::testing
