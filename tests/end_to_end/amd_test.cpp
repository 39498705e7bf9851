#include "tests/end_to_end/code_objects.hpp"
#include "tests/end_to_end/modes.hpp"
#include "tests/support/problems.hpp"

namespace hiptune::testing {
namespace {

Outcome tune_on_stand_in(const Sandbox& box, const std::string& environment,
                         const std::string& flags = {}) {
  return box.run(
      fmt::format("{} {} hiptune tune scale.json --budget 1 --iters 1 --output out.json {}",
                  kWithStandIn, environment, flags));
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("hiprtc builds every tuner in every precision" * kSlow) {
    const Sandbox box;
    for (const std::string& tuner : built_in_tuners()) {
      for (const Precision& precision : load_problem(tuner).precisions) {
        for (const char* architecture : {"gfx90a", "gfx1030"}) {
          const Outcome outcome = box.run(fmt::format(
              "hiptune check {} --precision {} --arch {} --budget 1 --threads 1 --output out.json",
              tuner, precision.name, architecture));
          REQUIRE_MESSAGE(occurrences(outcome.output, "| compiles\n") == 1, outcome.output);
          CHECK(box.results()["trials"][0]["resources"]["registers"] > 0);
        }
      }
    }
  }

  TEST_CASE("check reports what the code object takes, and the compiler's refusal") {
    const Sandbox box;
    box.problem(R"({"parameters": {"BLOCK": [64], "ITEMS": [100, 100000]}, "constraints": null})",
                scale_kernel("__shared__ volatile float s[ITEMS]; s[i] = x[i]; y[i] = s[n];"));
    CHECK(box.run("hiptune check problem.json --arch gfx90a --output out.json").code == 0);
    std::map<int, Json> trials = box.trials_by("ITEMS");
    CHECK(trials[100]["resources"]["shared_bytes"] == 400);
    CHECK(trials[100]["resources"]["spills"] == 0);
    CHECK(trials[100000]["status"] == "compile_failed");
    CHECK_HAS(trials[100000]["log"], "exceeds limit");
    CHECK(box.run("hiptune check problem.json --arch gfx90a --set ITEMS=100000").code == 1);
  }

  TEST_CASE("an architecture that hiprtc does not know is reported once") {
    const Outcome outcome = Sandbox().run("hiptune check scale.json --arch gfx9999");
    CHECK(outcome.code == 1);
    CHECK(occurrences(outcome.output, "cannot compile for gfx9999") == 1);
    CHECK(occurrences(outcome.output, "compilation error") == 0);
  }

  TEST_CASE("the amd workers tune against a stand-in for the runtime, and release all") {
    for (const char* method :
         {"--timer event", "--timer graph --cache warm --size transA=112 --size transB=112"}) {
      const Sandbox box;
      const Outcome outcome =
          box.run(fmt::format("{} hiptune_xgemm -m 70 -n 33 -k 20 --budget 3 --strategy random "
                              "--iters 2 --output out.json {}",
                              kWithStandIn, method));
      REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
      CHECK(occurrences(outcome.output, "results match") == 3);
      const Json results = box.results();
      CHECK(results["device"]["backend"] == "amd");
      CHECK(results["device"]["wave_size"] == 64);
      CHECK_HAS(results["compiler"], "hiprtc");
      CHECK(box.read("report") == "0 handles left\n");
    }
  }

  TEST_CASE("the compiler's words are shown where it can build nothing" * kSlow *
            doctest::skip(!has_newer_hiprtc())) {
    const Outcome outcome =
        Sandbox(Caching::own)
            .run(fmt::format("{} HIPRTC_COMPILE_OPTIONS_APPEND=-no-such-option hiptune check "
                             "scale.json --arch gfx90a",
                             kWithNewerHiprtc));
    CHECK(outcome.code == 1);
    CHECK_HAS(outcome.output, "unknown argument: '-no-such-option'");
    CHECK(occurrences(outcome.output, "may not know") == 0);
  }

  TEST_CASE("variables that make launches block do not reach the workers") {
    CHECK(tune_on_stand_in(Sandbox(), "HIP_LAUNCH_BLOCKING=1 AMD_SERIALIZE_KERNEL=3").code == 0);
  }

  TEST_CASE("a partition is not taken for the whole chip, nor for its neighbour") {
    const Sandbox box;
    REQUIRE(tune_on_stand_in(box, "STAND_IN_UNITS=304").code == 0);
    CHECK_HAS(box.run("cat *journal*").output, "304 compute units");
    REQUIRE(tune_on_stand_in(box, "STAND_IN_UNITS=38").code == 0);
    CHECK_HAS(box.run("cat *journal*").output, "38 compute units");
    CHECK_HAS(
        tune_on_stand_in(box, "STAND_IN_DEVICES=a,a STAND_IN_FAULT=one_address", "--device all")
            .output,
        "Devices: 2.");
  }

  TEST_CASE("more blocks along y than every ROCm takes are pruned") {
    const Sandbox box;
    write_modes(box, 2, "y[i] = alpha * x[i];", R"({"launch": {"grid": [1, "65536 + MODE"]}})");
    CHECK(box.run("hiptune check problem.json --arch gfx90a --output out.json").code == 0);
    CHECK(box.trials_by("MODE")[0]["status"] == "ok");
    CHECK(box.trials_by("MODE")[1]["status"] == "pruned");
  }

  TEST_CASE("the flush follows the chip or its flag, and the results record it" * kSlow) {
    const Sandbox box;
    const auto flushed = [&](const std::string& flags) {
      tune_on_stand_in(box, "STAND_IN_ARCHITECTURE=gfx1032", "--fresh --cache cold " + flags);
      return box.results().value("flush_bytes", std::size_t{0});
    };
    CHECK(flushed("") == 64 * kMiB);
    CHECK(flushed("--flush-size 3") == 3 * kMiB);
  }

  TEST_CASE("rocBLAS is loaded by its numbered name, and AMD SMI gives the energy") {
    const Sandbox box;
    const Outcome outcome = box.run(fmt::format(
        "for name in librocblas.so.{{0,3,4,5}} libamd_smi.so.26; do "
        "ln -s $BUILD/lib/libhip_stand_in.so $name; done; "
        "{} LD_LIBRARY_PATH=$PWD STAND_IN_DEVICES=a,a hiptune_xaxpy -n 64 --budget 1 --iters 1 "
        "--device 1 --compare --energy finalists --output out.json",
        kWithStandIn));
    // The stand-in is found under that name, but is no rocBLAS.
    CHECK_HAS(outcome.output, "the library has no rocblas_");
    CHECK(box.results()["finalists"][0]["power_w"].get<double>() ==
          doctest::Approx(200).epsilon(0.2));
  }

  TEST_CASE("the build looks for HIP again when another ROCm is chosen") {
    const Sandbox box;
    box.write("CMakeLists.txt",
              fmt::format("cmake_minimum_required(VERSION 3.25)\nproject(look NONE)\n"
                          "include({}/src/backends/find_hip.cmake)\n"
                          "message(\"found ${{HIP_INCLUDE_DIR}}\")\n",
                          std::filesystem::current_path().string()));
    for (const std::string rocm : {"older", "newer"}) {
      box.write(rocm + "/include/hip/hiprtc.h", "");
      CHECK_HAS(box.run(fmt::format("ROCM_PATH=$PWD/{} cmake -B build -G Ninja", rocm)).output,
                rocm + "/include");
    }
    box.write("wheel/include/hip/hiprtc.h", "");
    box.write("rocm-sdk", "#!/bin/sh\necho $PWD/wheel\n");
    CHECK_HAS(box.run("chmod +x rocm-sdk; PATH=$PWD:$PATH cmake -B build").output, "wheel/include");
  }
}

}  // namespace
}  // namespace hiptune::testing
