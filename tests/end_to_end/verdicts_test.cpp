// What must hold on every backend.
#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

void tune_on(const Sandbox& box, const std::string& backend, const std::string& arguments) {
  const Outcome outcome =
      box.run("hiptune tune --output out.json --backend " + backend + " " + arguments);
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
}

void expect_fault_verdicts(const std::string& backend) {
  const Sandbox box;
  tune_on(box, backend, "faults.json --timeout 2");
  std::map<int, Json> trials = box.trials_by("MODE");
  REQUIRE(trials.size() == 12);
  const auto expect = [&](int mode, const char* status, const char* part) {
    CAPTURE(mode);
    CHECK(trials[mode]["status"] == status);
    CHECK_HAS(trials[mode]["message"], part);
  };
  expect(0, "ok", "");
  expect(11, "ok", "");
  expect(1, "compile_failed", "this configuration does not compile");
  expect(2, "wrong_result", "y[0] is nan");
  expect(3, "wrong_result", "y[32768]");
  expect(4, "wrong_result", "y[7] is nan, expected -1.2532437, at n=65536");
  expect(5, "wrong_result", "past the end: y[65536]");
  expect(6, "crashed", "");
  expect(7, "timed_out", "more than 2 s");
  expect(8, "wrong_result", "n=1001");
  expect(9, "wrong_result", "input: x[11]");
  const std::string reason = trials[10]["message"];
  expect(10, backend == "cpu" ? "pruned" : "compile_failed",
         reason.find("local memory") == std::string::npos ? "shared" : "limit");
  const Json best = box.results()["best"];
  REQUIRE(best["ties"].size() == 1);
  CHECK(best["parameters"]["MODE"].get<int>() + best["ties"][0]["MODE"].get<int>() == 11);
}

void expect_half_sums(const std::string& backend) {
  const Sandbox box;
  std::filesystem::copy("kernels/common", box.path(""));
  box.write("sum.hip", R"(#include "numbers.hpp"
    extern "C" __global__ void sum(int n, const Half* x, Half* y) {
      Half parts[64];
      for (Half& part : parts) part = Half(0.0f);
      for (int i = 0; i < (MODE == 2 ? n / 2 : n); ++i) {
        Half& part = parts[MODE == 1 ? i % 64 : 0];
        part = Half(part + x[i]);
      }
      *y = Half(0.0f);
      for (const Half& part : parts) *y = Half(*y + part);
    })");
  box.write("sum.json", R"({"format": 1, "source": "sum.hip", "parameters": {"MODE": [0, 1, 2]},
    "arguments": [{"name": "n", "type": "int32", "value": 32768},
                  {"name": "x", "type": "float16", "count": 32768, "role": "input"},
                  {"name": "y", "type": "float16", "count": 1, "role": "output"}],
    "launch": {"kernel": "sum", "block": [1], "grid": [1]},
    "reference": {"kernel": "sum", "block": [1], "grid": [1]}})");
  tune_on(box, backend, "sum.json --iters 1");
  std::map<int, Json> trials = box.trials_by("MODE");
  CHECK(trials[0]["status"] == "ok");
  CHECK(trials[1]["status"] == "ok");
  CHECK(trials[2]["status"] == "wrong_result");
}

void expect_every_timing_method(const std::string& backend) {
  const Sandbox box;
  for (const char* timer : {"event", "host", "graph"}) {
    tune_on(box, backend,
            "xaxpy -n 1000 --budget 2 --warmup 0 --iters 4 --iters-inner 100 --statistic min "
            "--cache warm --timer " +
                std::string(timer));
    const Json results = box.results();
    CHECK(results["timing"] == Json{{"timer", timer},
                                    {"cache", "warm"},
                                    {"statistic", "min"},
                                    {"warmup", 0},
                                    {"iters", 4},
                                    {"iters_inner", 100}});
    CHECK(results["best"]["samples"] == 4);
    // y = alpha * x + y works in place, and its verdict must not depend on how often it has run.
    for (const Json& trial : results["trials"]) CHECK(trial["status"] == "ok");
  }
}

TEST_SUITE("engine") {
  TEST_CASE("faults.json on the cpu backend") { expect_fault_verdicts("cpu"); }
  TEST_CASE("long sums of halves on the cpu backend") { expect_half_sums("cpu"); }
  TEST_CASE("timing methods on the cpu backend") { expect_every_timing_method("cpu"); }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("faults.json on a GPU") { expect_fault_verdicts("auto"); }
  TEST_CASE("long sums of halves on a GPU") { expect_half_sums("auto"); }
  TEST_CASE("timing methods on a GPU") { expect_every_timing_method("auto"); }
}

}  // namespace
}  // namespace hiptune::testing
