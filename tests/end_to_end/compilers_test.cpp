// Files that were written for hipcc and nvcc, and the choice of a compiler for them.
#include "tests/support/source_cases.hpp"

namespace hiptune::testing {
namespace {

/// Checks problem.json into out.json, requires the exit code, and returns the output.
std::string check_for(const Sandbox& box, const std::string& flags, int code = 0) {
  const Outcome outcome = box.run("hiptune check problem.json --output out.json --arch " + flags);
  REQUIRE_MESSAGE(outcome.code == code, outcome.output);
  return outcome.output;
}

void expect_plain_cases_to_compile(const std::string& extension, const std::string& architecture) {
  const Sandbox box;
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(box.path("sources/plain"))) {
    if (entry.path().extension() != extension) continue;
    INFO(entry.path().filename());
    state_plain_case(box, entry.path().filename());
    check_for(box, architecture);
    ++files;
  }
  CHECK(files > 5);
}

void expect_launch_bounds_to_prune(const std::string& architecture) {
  const Sandbox box;
  state_source_case(box, "sources/plain/over-launch-bounds.hip");
  for (const char* compiler : {"runtime", "offline"}) {
    CHECK_HAS(check_for(box, architecture + " --set BLOCK=64,256 --compiler " + compiler),
              "__launch_bounds__");
    CHECK(box.trials_by("BLOCK").at(64)["status"] == "ok");
    CHECK(box.trials_by("BLOCK").at(256)["status"] == "pruned");
  }
}

/// Only a real host compiler takes the first lines, since the kernel needs them.
constexpr const char* kNeedsHostLibrary = R"(#include <bitset>
#include <ratio>
namespace app {
template <class T> __global__ void k(int n, const T* x, T* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sizeof(std::bitset<BLOCK>) * std::kilo::num * x[i];
}
}
int main() { app::k<double><<<1, 1>>>(0, nullptr, nullptr); }
)";

/// The compiler finds gain.h by itself, and the kernel compiles only while GAIN is 2.
void expect_an_edited_header_to_count(const std::string& architecture, const std::string& option) {
  const Sandbox box(Caching::own);
  box.write("gain.hip", "#include <gain.h>\nstatic_assert(GAIN == 2, \"another gain\");\n" +
                            box.read("sources/plain/noinline.hip"));
  state_source_case(box, "gain.hip", fmt::format(R"({{"compiler_options": "{}"}})", option));
  for (const char* compiler : {" --compiler runtime", " --compiler offline"}) {
    INFO(compiler);
    box.write("inc/gain.h", "#define GAIN 2\n");
    check_for(box, architecture + compiler);
    check_for(box, architecture + compiler);
    CHECK(box.results()["trials"][0]["cached"] == true);
    box.write("inc/gain.h", "#define GAIN 3\n");
    CHECK_HAS(check_for(box, architecture + compiler, 1), "another gain");
  }
}

void expect_an_overload_to_be_picked(const std::string& architecture) {
  const Sandbox box;
  state_source_case(
      box, "sources/overloads.cu",
      R"json({"launch": {"kernel": "k(int, const float*, float*)"}, "reference": null})json");
  check_for(box, architecture);
  check_for(box, architecture + " --compiler offline");
}

void expect_odd_folders_to_stay_text(const std::string& architecture) {
  const Sandbox box;
  const std::string folder = "my $(touch ran) `touch ran`; a,b 'c";
  box.write(folder + "/gain.h", "#define GAIN 2\n");
  state_source_case(box, "sources/includes/computed.hip", Json{{"include_paths", {folder}}}.dump());
  check_for(box, architecture + " --compiler offline");
  CHECK_FALSE(std::filesystem::exists(box.path("ran")));
  box.write(folder + "/gain.h", "#error edited\n");
  CHECK_HAS(check_for(box, architecture + " --compiler offline", 1), "edited");
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("what hipcc compiles is taken as it stands" * kSlow) {
    expect_plain_cases_to_compile(".hip", "gfx90a");
  }

  TEST_CASE("on AMD, a block over its launch bounds is pruned") {
    expect_launch_bounds_to_prune("gfx90a");
  }

  TEST_CASE("on AMD, the cache notices a header that the compiler found" * kSlow) {
    expect_an_edited_header_to_count("gfx90a", "-isystem inc");
  }

  TEST_CASE("on AMD, a parameter list picks an overload") {
    expect_an_overload_to_be_picked("gfx90a");
  }

  TEST_CASE("hipcc's shell reads nothing of a folder's name") {
    expect_odd_folders_to_stay_text("gfx90a");
  }
}

TEST_SUITE("engine" * doctest::skip(!has_backend("nvidia"))) {
  TEST_CASE("what nvcc compiles is taken as it stands" * kSlow) {
    expect_plain_cases_to_compile(".cu", "sm_90");
  }

  TEST_CASE("on NVIDIA, a block over its launch bounds is pruned") {
    expect_launch_bounds_to_prune("sm_90");
  }

  TEST_CASE("on NVIDIA, the cache notices a header that the compiler found") {
    expect_an_edited_header_to_count("sm_90", "--include-path=inc");
  }

  TEST_CASE("on NVIDIA, a parameter list picks an overload") {
    expect_an_overload_to_be_picked("sm_90");
  }

  TEST_CASE("our integer types agree with those of libcu++") {
    const Sandbox box;
    box.write("both.cu",
              "#include <cuda/std/cstdint>\n#include <cstdint>\n"
              "__device__ cuda::std::int32_t a; __device__ std::uintptr_t b;\n" +
                  box.read("sources/plain/noinline.hip"));
    state_source_case(box, "both.cu");
    check_for(box, "sm_90 --compiler runtime");
  }

  TEST_CASE("nvcc's shell reads nothing of a folder's name") {
    expect_odd_folders_to_stay_text("sm_90");
  }

  TEST_CASE("NVRTC keeps the vendor's libraries that it can compile" * kSlow) {
    const Sandbox box;
    for (const char* file : {"cub.cu", "cuda-groups.cu", "cuda-std.cu"}) {
      state_plain_case(box, file);
      const std::string output = check_for(box, "sm_90");
      CHECK_MESSAGE(box.results()["compiler_kind"] == "runtime", output);
    }
  }

  TEST_CASE("the offline compiler is chosen once, and the run says why") {
    const Sandbox box;
    box.write("host.cu", kNeedsHostLibrary);
    state_source_case(box, "host.cu", R"({"parameters": {"BLOCK": [64, 128]},
        "launch": {"kernel": "app::k<float>"}, "reference": null})");
    const std::string output = check_for(box, "sm_90");
    CHECK(occurrences(output, "Compiling the file as it stands with nvcc, since NVRTC") == 1);
    CHECK(occurrences(output, "compiles\n") == 2);
    const Json results = box.results();
    CHECK(results["compiler_kind"] == "offline");
    CHECK_HAS(results["compiler"], "nvcc");
    CHECK_HAS(results["compiler_reason"], "bitset");
    CHECK(results["trials"][0]["resources"]["registers"] > 0);

    CHECK_HAS(check_for(box, "sm_90 --compiler runtime", 1), "bitset");
    CHECK_HAS(
        box.run("HIPTUNE_OFFLINE_COMPILER=/nowhere hiptune check problem.json --arch sm_90").output,
        "There is no offline compiler to try");
  }

  TEST_CASE("an error in the source names its line, whichever compiler finds it") {
    const Sandbox box;
    box.write("bad.cu", "#include <bitset>\n__global__ void k(int, const float*, float*) { ugh; }");
    state_source_case(box, "bad.cu");
    const std::string output = check_for(box, "sm_90", 1);
    CHECK_HAS(output, "as it stands with nvcc");
    CHECK_HAS(output, "compilation error: bad.cu(2)");
  }

  TEST_CASE("an error that both compilers find keeps the run-time compiler") {
    const Sandbox box;
    box.write("bad.cu", "\n__global__ void k(int, const float*, float*) { ugh; }");
    state_source_case(box, "bad.cu");
    CHECK_HAS(check_for(box, "sm_90", 1), "compilation error: bad.cu(2)");
    CHECK(box.results()["compiler_kind"] == "runtime");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("code from the offline compiler runs") {
    const Sandbox box;
    std::vector<std::string> styles{"kernel_tuner", "ktt"};
    // These include HIP's headers, which nvcc does not have.
    if (gpu_target().backend == Backend::amd) styles.insert(styles.end(), {"filter", "halves"});
    for (const std::string& style : styles) {
      const Outcome outcome =
          box.run(fmt::format("hiptune tune styles/{}.json --iters 1 --compiler offline", style));
      CHECK_MESSAGE(occurrences(outcome.output, "results match\n") == 4, outcome.output);
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
