#include "tests/support/problems.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

void expect_all_ok(const Json& results, std::size_t fewest) {
  CHECK(results["trials"].size() >= fewest);
  for (const Json& trial : results["trials"]) CHECK_MESSAGE(trial["status"] == "ok", trial.dump());
}

/// Each precision has a sample of its own, and so has each `seed`.
void expect_every_tuner(const std::string& flags, std::size_t budget, int seed) {
  const Sandbox box;
  const Outcome outcome =
      box.run(fmt::format("for p in 16 bf16 32 64 3232 6464; do hiptune tune all --precision $p "
                          "--seed {}${{p#bf}} --budget {} "
                          "--output $p {} {} | grep failed & done; wait",
                          seed, budget, flags, kQuickly));
  CHECK(outcome.output == std::string());
  for (const std::string& tuner : built_in_tuners()) {
    for (const Precision& precision : load_problem(tuner).precisions) {
      INFO(tuner, " ", precision.name);
      expect_all_ok(box.results(fmt::format("{1}/hiptune_{0}_{1}.json", tuner, precision.name)),
                    std::min<std::size_t>(budget, 3));
    }
  }
}

TEST_SUITE("kernels") {
  TEST_CASE("every tuner in every precision, with waves of 32" * kSlow) {
    expect_every_tuner("--backend cpu", 3, 1);
  }
  TEST_CASE("every tuner in every precision, with waves of 64" * kSlow) {
    expect_every_tuner("--backend cpu --wave-size 64", 3, 2);
  }

  TEST_CASE("awkward sizes and scalars" * kSlow) {
    const Sandbox box;
    for (const char* arguments :
         {"xgemm -m 1 -n 2 -k 3 -alpha -1 -beta 0", "xgemm -m 263 -n 31 -k 67 -alpha 0.1 --seed 1",
          "transpose_fast -m 512 -n 128", "xgemv -m 1 -n 4099", "invert -n 127 -m 131",
          "xconvgemm --size kernelh=1 --size kernelw=7 --size num_kernels=3"}) {
      box.tune(fmt::format("{} --budget 8 {}", arguments, kQuickly));
      expect_all_ok(box.results(), 8);
    }
  }
}

TEST_SUITE("engine") {
  TEST_CASE("CLBlast's flags have their meaning") {
    const Sandbox box;
    const Outcome outcome = box.run(
        "hiptune_xgemv -backend cpu -platform 0 -device 0 -precision 3232 -m 9 -n 7 -alpha 3 "
        "-fraction 100 -runs 3 -threads 2 -max_l2_norm 1e-4 -output out.json");
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    for (const char* name : {"out.json", "out_xgemv_t.json"}) {
      const Json file = Json::parse(box.read(name));
      CHECK(file["arg_alpha"] == "3.00+3.00i");
      CHECK(file["arg_beta"] == "2.00+0.50i");
      CHECK(file["hiptune"]["trials"].size() ==
            std::max(1, file["hiptune"]["space_size"].get<int>() / 100));
      CHECK(file["hiptune"]["best"]["samples"] == 3);
    }
    for (const char* flags : {"-platform 1", "-fraction 0.5", "-runs 0", "-precision 32,64",
                              "-precision 3232", "-height 2"}) {
      CHECK(box.run(std::string("hiptune_xconvgemm -backend cpu ") + flags).code == 2);
    }
  }

  TEST_CASE("tune all goes on past a failure, resumes, and hands winners on" * kSlow) {
    const Sandbox box;
    box.run("mkdir -p out/hiptune_xdot_32.json");
    const std::string command = "hiptune tune all --backend cpu --budget 1 --iters 1 --output out";
    const Outcome first = box.run(command);
    CHECK(first.code == 1);
    // xgemm_fp8 has no fp32.
    const std::size_t tuners = built_in_tuners().size() - 1;
    CHECK(occurrences(first.output, "results match") == tuners - 1);
    CHECK_HAS(first.output, "| failed: cannot write out/hiptune_xdot_32.json");
    const Json inherited = box.results("out/hiptune_routine_xgemm_32.json")["best"]["parameters"];
    const Json winner = box.results("out/hiptune_xgemm_32.json")["best"]["parameters"];
    for (const auto& entry : winner.items()) {
      if (entry.key() == "SPLIT_K" || entry.key().starts_with("TRANS_")) continue;
      CHECK(inherited.at(entry.key()) == entry.value());
    }

    const Outcome second = box.run("rmdir out/hiptune_xdot_32.json; " + command);
    CHECK(second.code == 0);
    CHECK(occurrences(second.output, "results match") == 1);
    CHECK(occurrences(second.output, "| 1 of 1 |") == tuners);
    CHECK_FALSE(std::filesystem::exists(box.path("out/hiptune_all.progress")));
    CHECK_HAS(box.run("hiptune db add db.json out --allow-cpu && hiptune db export db.json").output,
              "inline Found lookup(");
    CHECK(box.run(command + " --size q=1").code == 2);
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("every tuner in every precision on a GPU") { expect_every_tuner("", 8, 3); }

  TEST_CASE("--compare verifies and times the vendor's library beside the winner") {
    const Sandbox box;
    for (const char* tuner : {"xaxpy", "xdot", "xger", "xgemv", "xgemv_t", "transpose_fast",
                              "xgemm", "xgemm --precision 16", "xaxpy --precision bf16",
                              "xgemm --precision 6464", "spmv --size rows=10000"}) {
      const Outcome outcome = box.run(fmt::format(
          "hiptune tune {} --compare --budget 2 --fresh --output out.json {}", tuner, kQuickly));
      REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
      const Json vendor = box.results()["vendor"];
      CHECK_MESSAGE(vendor["status"] == "ok", tuner, ": ", vendor.dump());
      CHECK(vendor.value("time_ms", 0.0) > 0);
      CHECK_HAS(outcome.output, "% of the speed of");
    }
  }

  TEST_CASE("buffers of more than 2^31 elements") {
    const Sandbox box;
    for (const char* tuner :
         {"xaxpy -n 2**31+5", "xdot -n 2**31+5", "xger -m 65540 -n 33001",
          "xgemv -m 65540 -n 33001", "xgemv_t -m 65540 -n 33001", "copy_pad -m 65540 -n 33001",
          "transpose_pad -m 65540 -n 33001", "xgemm -m 65540 -n 33001 -k 9",
          "xgemm_direct -m 65540 -n 9 -k 33001"}) {
      const Outcome outcome = box.run(fmt::format(
          "hiptune tune {} --precision 16 --budget 3 --output out.json {}", tuner, kQuickly));
      REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
      expect_all_ok(box.results(), 3);
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
