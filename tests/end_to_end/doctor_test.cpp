#include <unistd.h>

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Makes the folder system/ show one AMD GPU, with its driver and its device files.
void write_amd_system(const Sandbox& box) {
  const std::string card = "system/sys/bus/pci/devices/0000:03:00.0/";
  box.write(card + "vendor", "0x1002\n");
  box.write(card + "class", "0x120000\n");
  std::filesystem::create_symlink("../../drivers/amdgpu", box.path(card + "driver"));
  box.write("system/dev/kfd", "");
  box.write("system/dev/dri/renderD129", "");
}

const std::string kInThatSystem = "HIPTUNE_SYSTEM_ROOT=$PWD/system ";

Outcome doctor_on_stand_in(const Sandbox& box, const std::string& environment,
                           const std::string& flags) {
  static const ScratchFolder kTwins;
  return box.run(fmt::format("{} STAND_IN_TWINS={} {}{} hiptune doctor --backend amd {}",
                             kWithStandIn, kTwins.path().string(), kInThatSystem, environment,
                             flags));
}

/// The advice is the line after the fault's.
void expect_fault(const Outcome& outcome, const std::string& subject, const std::string& advice) {
  CHECK(outcome.code == 1);
  const std::size_t line = outcome.output.find("FAULT " + subject);
  REQUIRE_MESSAGE(line != std::string::npos, outcome.output);
  const std::size_t next = outcome.output.find('\n', line) + 1;
  CHECK_HAS(outcome.output.substr(next, outcome.output.find('\n', next) - next), advice);
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd") || has_gpu())) {
  TEST_CASE("doctor --test passes on the stand-in, and its file has no personal data" * kSlow) {
    const Sandbox box;
    write_amd_system(box);
    const Outcome outcome = doctor_on_stand_in(
        box, "AMD_LOG_LEVEL=1 HOME=/home/of/someone HIPTUNE_OFFLINE_COMPILER=/home/of/someone/cc",
        "--test --hang");
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    CHECK_HAS(outcome.output, "/home/of/someone/cc");
    const std::string file = box.read("hiptune_doctor.txt");
    for (const char* line :
         {"hiptune doctor, format 1\n", "ok    AMD driver", "note  environment: AMD_LOG_LEVEL",
          "note  offline compiler", "~/cc", "ok    xgemm_fp8: right", "ok    spmv: right",
          "ok    xgemm bf16 MATRIX_CORE=2", "ok    timer graph", "ok    the gate gives way",
          "ok    recovery from a fault", "ok    recovery from a hang"})
      CHECK_HAS(file, line);
    CHECK(occurrences(file, "someone") == 0);
  }

  TEST_CASE("doctor gives the advice that fits each fault of the runtime" * kSlow) {
    struct Planted {
      const char* environment;
      const char* test;
      const char* subject;
      const char* advice;
    };
    for (const Planted& planted :
         {Planted{"STAND_IN_ARCHITECTURE=gfx950", "gate", "run-time compiler", "ROCm 7.0"},
          {"STAND_IN_FAULT='skip_xaxpy;'", "gate", "a first kernel", "dmesg"},
          {"STAND_IN_FAULT='skip_xgemm;skip_xgemm_split;'", "cores", "xgemm 16 MATRIX_CORE=2",
           "--set MATRIX_CORE=0"},
          {"STAND_IN_FAULT=slow_clock", "timers", "timer event", "--timer host"},
          {"STAND_IN_FAULT=empty_graphs", "timers", "timer graph", "--timer event"},
          {"STAND_IN_FAULT=deaf_gate", "gate", "the gate opens", "--timer host"},
          {"STAND_IN_FAULT=no_recovery", "recovery", "recovery from a fault", "resumes"}}) {
      INFO(std::string(planted.environment));
      const Sandbox box;
      write_amd_system(box);
      expect_fault(doctor_on_stand_in(
                       box, fmt::format("HIPTUNE_OFFLINE_COMPILER=false {}", planted.environment),
                       fmt::format("--test --only {}", planted.test)),
                   planted.subject, planted.advice);
    }
  }

  TEST_CASE("doctor says why a GPU that is present cannot be used, and a tuner points to it") {
    const Sandbox box;
    write_amd_system(box);
    const std::string doctor = kInThatSystem + "hiptune doctor";
    expect_fault(box.run(doctor), "amd backend", "rocminfo");
    const Outcome tuned = box.run(kInThatSystem + "hiptune tune scale.json --budget 1");
    CHECK(tuned.code != 0);
    CHECK_HAS(tuned.output, "an AMD GPU that cannot be used");
    CHECK_HAS(box.run("mkdir -p system/tmp/nvidia-mps/control; " + doctor).output, "MPS");
    // These capabilities would let root open any file.
    const std::string as_a_user =
        ::geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search env " : "";
    expect_fault(box.run("chmod 0 system/dev/kfd; " + as_a_user + doctor), "/dev/kfd",
                 "usermod -aG render");
    const Outcome bare =
        box.run("rm -rf system/dev system/sys/bus/pci/devices/*/driver; " + doctor);
    expect_fault(bare, "AMD driver", "modprobe amdgpu");
    expect_fault(bare, "/dev/kfd", "--device /dev/kfd");
  }

  TEST_CASE("doctor says which of hiprtc's headers is parsed" * kSlow) {
    const Sandbox box;
    write_amd_system(box);
    CHECK_HAS(doctor_on_stand_in(box, "", "").output, "only the needed part is parsed");
    CHECK_HAS(doctor_on_stand_in(box, "HIPTUNE_WHOLE_HEADER=1", "").output, "all of it is parsed");
  }

  TEST_CASE("doctor replaces no file but its own") {
    const Sandbox box;
    box.write("notes.txt", "mine");
    CHECK(box.run("hiptune doctor --output notes.txt").code == 2);
    CHECK(box.read("notes.txt") == "mine");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("doctor --test passes on a GPU") {
    const Outcome outcome = Sandbox().run("hiptune doctor --test");
    CHECK_MESSAGE(outcome.code == 0, outcome.output);
    CHECK_HAS(outcome.output, "All tests passed");
  }
}

}  // namespace
}  // namespace hiptune::testing
