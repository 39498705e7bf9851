// The launcher, in this process on the cpu backend, and in an application on a GPU or the stand-in.
#include "hiptune/launcher.hpp"

#include <thread>

#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

Launcher launcher_in(const Sandbox& box, WhenUntuned policy,
                     const std::string& file = "problem.json") {
  LauncherOptions options{
      .when_untuned = policy,
      .tuning = {.timing = {.statistic = Statistic::min, .iters = 9}, .launch_timeout_s = 2},
      .session = {.backend = Backend::cpu, .cache_folder = box.path("cache")}};
  if (policy >= WhenUntuned::tune_now || std::filesystem::exists(box.path("db.json")))
    options.database = box.path("db.json");
  return Launcher(Problem::load(box.path(file)), options);
}

/// Launches, checks the result, and returns the choice.
LaunchChoice scaled(Launcher& scale, int n, float alpha) {
  const std::vector<float> x(n, 2);
  std::vector<float> y(n);
  LaunchChoice choice = scale(nullptr, n, alpha, x.data(), y.data());
  CHECK(y == std::vector<float>(n, 2 * alpha));
  return choice;
}

/// Mode 0 is slow, and mode 1 is fast but right only where alpha is 1. Mode 2 lies between them.
constexpr const char* kThreeSpeeds =
    R"(if (i == 0) for (const long long end = clock64() + (MODE == 0 ? 4000000 : MODE == 2 ? 1000000 : 0); clock64() < end;) {}
    y[i] = (MODE == 1 ? 1 : alpha) * x[i];)";

void check_application(const std::string& program) {
  const Sandbox box(Caching::own);
  const auto run = [&](const std::string& task, const std::string& variables = "") {
    const Outcome outcome = box.run(fmt::format("{} {} scale.json {}", variables, program, task));
    REQUIRE_MESSAGE(outcome.code == 0, task, outcome.output);
    return outcome.output;
  };
  CHECK_HAS(run("threads", "HIPTUNE_CAPTURE=seen HIPTUNE_CAPTURE_DATA=1"),
            "which is no winner, as no record suits");
  CHECK(box.run("sort seen/scale_32_shapes.csv").output == "1000\n1001\n1002\nn\n");
  CHECK_HAS(run("graph"), "a graph gets the baseline");
  const std::string tuner = program.substr(0, program.rfind("launcher_application")) + "hiptune";
  CHECK_HAS(
      box.run(tuner + " tune seen/scale_32/problem.json --budget 1 --cache warm --iters 2").output,
      "results match");
  REQUIRE(box.run(fmt::format("{0} sweep scale.json --shapes seen/scale_32_shapes.csv --budget 2 "
                              "--cache warm --iters 2 --output swept"
                              " && {0} db add db.json swept",
                              tuner))
              .code == 0);
  CHECK_HAS(run("once"), "tuned: 1");
  box.run("rm db.json");
  const std::string background = run("background");
  CHECK_HAS(background, "no winner");
  CHECK_HAS(background, "tuned: 1");
  CHECK_HAS(run("once"), "which took");
}

TEST_SUITE("engine") {
  TEST_CASE("a launcher takes the winner, the nearest record or the default, and says which") {
    const Sandbox box;
    write_modes(box, 3, kThreeSpeeds);
    box.tune("problem.json -n 256 --statistic min --iters 9");
    box.run("hiptune db add db.json out.json --allow-cpu");
    Launcher nearest = launcher_in(box, WhenUntuned::use_nearest);
    CHECK(nearest.signature() == std::vector<std::string>{"n", "alpha", "x", "y"});
    const LaunchChoice exact = scaled(nearest, 256, 7);
    CHECK(describe(exact.parameters) == "MODE=2");
    CHECK((exact.is_tuned && exact.verified));
    const LaunchChoice other = scaled(nearest, 300, 7);
    CHECK((other.origin == LaunchChoice::Origin::record && !other.is_tuned && !other.exact_size));
    Launcher strict = launcher_in(box, WhenUntuned::use_default);
    CHECK(describe(scaled(strict, 3000, 7).parameters) == "MODE=0");
    CHECK(describe(scaled(strict, 300, 7).parameters) == "MODE=2");
    CHECK(describe(scaled(strict, 256, 7).parameters) == "MODE=2");
  }

  TEST_CASE("a winner for a special scalar serves no other, and a search's winner is kept") {
    const Sandbox box;
    write_modes(box, 3, kThreeSpeeds);
    Launcher tuning = launcher_in(box, WhenUntuned::tune_now);
    CHECK(describe(scaled(tuning, 256, 1).parameters) == "MODE=1");
    Launcher nearest = launcher_in(box, WhenUntuned::use_nearest);
    CHECK(describe(scaled(nearest, 256, 3).parameters) == "MODE=2");
    CHECK(describe(scaled(tuning, 256, 3).parameters) == "MODE=2");
    Launcher later = launcher_in(box, WhenUntuned::tune_now);
    CHECK(scaled(later, 256, 5).origin == LaunchChoice::Origin::record);
  }

  TEST_CASE("a search on a snapshot of zeros still finds a kernel wrong") {
    const Sandbox box;
    write_modes(box, 2, R"(if (MODE == 0) for (volatile int slow = 0; slow < 2000; ++slow) {}
      y[i] = MODE == 1 ? 0 : alpha * x[i];)",
                R"({"also_check": null})");
    Launcher scale = launcher_in(box, WhenUntuned::tune_now);
    std::vector<float> zeros(512);
    CHECK(describe(scale(nullptr, 256, 2, zeros.data(), zeros.data() + 256).parameters) ==
          "MODE=0");
  }

  TEST_CASE("eight threads go on while candidates hang and crash, and then switch") {
    const Sandbox box;
    write_modes(box, 4,
                R"(if (MODE == 0 && i == 0) for (volatile int slow = 0; slow < 1000000; ++slow) {}
      if (MODE == 1) while (clock64() > 0) {}
      if (MODE == 2) *(volatile float*)nullptr = 0;
      y[i] = alpha * x[i];)");
    Launcher scale = launcher_in(box, WhenUntuned::tune_in_background);
    std::atomic<int> wrong = 0;
    {
      std::vector<std::jthread> threads(8);
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          const std::vector<float> x(256, 2);
          std::vector<float> y(256);
          for (int round = 2; round < 20; ++round) {
            scale(nullptr, 256, round, x.data(), y.data());
            wrong += y.back() == static_cast<float>(2 * round) ? 0 : 1;
          }
        });
      }
    }
    CHECK(wrong == 0);
    scale.wait_for_tuning();
    CHECK(describe(scaled(scale, 256, 2).parameters) == "MODE=3");
    CHECK(Database::read(box.path("db.json")).records().size() == 1);
  }

  TEST_CASE("a stale database is marked, and a damaged one is refused and left alone") {
    const Sandbox box;
    write_modes(box, 3, kThreeSpeeds);
    box.tune("problem.json -n 256 --statistic min --iters 9");
    box.run("hiptune db add db.json out.json --allow-cpu; echo '// edited' >>problem.hip");
    Launcher stale = launcher_in(box, WhenUntuned::use_nearest);
    CHECK_HAS(scaled(stale, 256, 2).description, "with an older source");
    box.run("sed -i 's/MODE/KIND/g' problem.json problem.hip");
    Launcher renamed = launcher_in(box, WhenUntuned::use_nearest);
    CHECK_HAS(scaled(renamed, 256, 2).description, "KIND=0, which is no winner");
    Launcher running = launcher_in(box, WhenUntuned::tune_now);
    box.write("db.json", "{\"records\": [");
    CHECK_HAS(complaint_of([&] { launcher_in(box, WhenUntuned::tune_now); }),
              "db.json: parse error");
    CHECK(scaled(running, 256, 2).is_tuned);
    CHECK(box.read("db.json") == "{\"records\": [");
  }

  TEST_CASE("arguments that do not fit the signature are refused") {
    const Sandbox box;
    Launcher scale = launcher_in(box, WhenUntuned::use_nearest, "scale.json");
    std::vector<float> x(64);
    std::vector<double> wide(64);
    const float* const constant = x.data();
    float* const y = x.data() + 32;
    const auto complaint = [&](auto... arguments) {
      return complaint_of([&] { scale(nullptr, arguments...); });
    };
    CHECK_HAS(complaint(8, 1, constant), "scale(n, alpha, x, y): it takes 4 arguments");
    CHECK_HAS(complaint(8.5, 1, constant, y), "n is a size");
    CHECK_HAS(complaint(0, 1, constant, y), "n is a size");
    CHECK_HAS(complaint(8, constant, constant, y), "alpha is a scalar of type float32");
    CHECK_HAS(complaint(8, 1, wide.data(), y), "x holds float32, but points to float64");
    CHECK_HAS(complaint(8, 1, constant, constant), "y is written, but points to const");
    CHECK_HAS(complaint(8, 1, constant + 1, y), "x is not aligned");
    CHECK_HAS(complaint(8, 1, static_cast<float*>(nullptr), y), "x is a null pointer");
  }

  TEST_CASE("a launcher makes all of a GEMM's launches, with its workspace") {
    const Sandbox box;
    box.tune("xgemm -m 40 -n 8 -k 128 --size transA=112 --set SPLIT_K=4 --budget 1");
    box.run("hiptune db add db.json out.json --allow-cpu");
    Launcher gemm(Problem::load("xgemm"),
                  {.database = box.path("db.json"),
                   .signature = {"transA", "m", "n", "k", "alpha", "beta", "a", "b", "c"},
                   .session = {.backend = Backend::cpu, .cache_folder = box.path("cache")}});
    const std::vector<float> a(std::size_t{40} * 128, 0.5);
    const std::vector<float> b(std::size_t{128} * 8, 4);
    std::vector<float> c(std::size_t{40} * 8, 1);
    CHECK_HAS(gemm(nullptr, 112, 40, 8, 128, 3, 2, a.data(), b.data(), c.data()).description,
              "SPLIT_K=4");
    CHECK(c == std::vector<float>(c.size(), 3 * 2 * 128 + 2));
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("an application on the stand-in captures, tunes and launches, in threads and graphs" *
            kSlow) {
    check_application(fmt::format("{} launcher_application_amd", kWithStandIn));
  }

  TEST_CASE("each device gets its own record") {
    const Sandbox box;
    const Outcome outcome =
        box.run(fmt::format("export STAND_IN_DEVICES=one,two; {0} hiptune tune scale.json -n 1000 "
                            "--device 1 --budget 1 "
                            "--cache warm --iters 2 && hiptune db add db.json . && {0} "
                            "launcher_application_amd scale.json devices",
                            kWithStandIn));
    CHECK_HAS(outcome.output, "on the second: 1\ntuned: 0\n");
  }

  TEST_CASE("the example runs on the stand-in, and releases all" * kSlow) {
    const Sandbox box;
    box.run(fmt::format(
        "{} hiptune_xgemm -m 70 -n 33 -k 20 --budget 1 --cache warm --iters 2 --output out.json; "
        "hiptune db add tuned.json out.json; rm report",
        kWithStandIn));
    const Outcome outcome = box.run(fmt::format("{} tuned_gemm_amd 70 33 20", kWithStandIn));
    CHECK_MESSAGE(outcome.code == 0, outcome.output);
    CHECK(box.read("report") == "0 handles left\n");
  }

  TEST_CASE("an application that exits while a candidate hangs leaves no worker") {
    const Sandbox box;
    write_modes(box, 2, R"(y[i] = alpha * x[i];
      #ifndef __HIP_DEVICE_COMPILE__
      if (MODE == 1) for (creat("hanging", 0600); clock64() > 0;) {}
      #endif
      )");
    box.write("problem.hip", "extern \"C\" int creat(const char*, int);" + box.read("problem.hip"));
    // Each worker inherits the pipe, which therefore stays open as long as any of them lives.
    const Outcome outcome =
        box.run(fmt::format("set -o pipefail; {} timeout 60 launcher_application_amd problem.json "
                            "exit 9>&1 | timeout 90 cat",
                            kWithStandIn));
    CHECK_MESSAGE(outcome.code == 0, outcome.output);
    CHECK(Database::read(box.path("db.json")).records().empty());
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("an application on the GPU captures, tunes and launches, in threads and graphs") {
    check_application(fmt::format("launcher_application_{}", name_of(gpu_target().backend)));
  }
}

}  // namespace
}  // namespace hiptune::testing
