// Kernels that are wrong in ways that are easy to miss, right kernels that are easy to refuse, and
// checks that prove little.
#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

std::string tune_case(const Sandbox& box, const std::string& backend, const std::string& name) {
  const Outcome outcome = box.run(fmt::format(
      "hiptune tune checking/{}.json --output out.json --iters 3 --backend {}", name, backend));
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
  return outcome.output;
}

void expect_verdicts(const std::string& backend, const std::string& name, const char* of_others) {
  CAPTURE(name);
  const Sandbox box;
  tune_case(box, backend, name);
  const std::map<int, Json> trials = box.trials_by("BUG");
  CHECK(trials.size() > 1);
  for (const auto& [bug, trial] : trials)
    CHECK_MESSAGE(trial["status"] == (bug == 0 ? "ok" : of_others), trial.dump());
}

void expect_faults_to_be_caught(const std::string& backend) {
  for (const char* name :
       {"gelu_bf16", "gemm_f16", "hist", "inputs_f32", "max_f32", "memo_device", "ref_half_nan",
        "sgd_bf16", "skip_output", "skip_workspace", "softmax_f32"})
    expect_verdicts(backend, name, "wrong_result");
  const Outcome no_reference =
      Sandbox().run("hiptune tune checking/ref_noop.json --backend " + backend);
  CHECK(no_reference.code == 1);
  CHECK_HAS(no_reference.output, "the reference writes nothing");
}

void expect_other_orders_to_pass(const std::string& backend) {
  for (const char* name : {"right_atomic", "right_gemm_noflops", "right_scan", "right_softmax"})
    expect_verdicts(backend, name, "ok");
}

std::string warnings_of(const Sandbox& box) { return box.results()["warnings"].dump(); }

void expect_weak_checks_to_be_named(const std::string& backend) {
  const Sandbox box;
  tune_case(box, backend, "ref_zero");
  CHECK_HAS(warnings_of(box), "constant");
  tune_case(box, backend, "odd");
  CHECK_HAS(warnings_of(box), "only the reference's own configuration, P=1, passed");
}

void expect_free_order(const std::string& backend) {
  const Sandbox box;
  Json problem = Json::parse(box.read("checking/keep.json"));
  problem["arguments"][3]["order"] = "any";
  box.write("checking/keep.json", problem.dump());
  CHECK(occurrences(tune_case(box, backend, "keep"), "results match") == 2);
}

TEST_SUITE("engine") {
  TEST_CASE("subtle faults are caught on the cpu backend") { expect_faults_to_be_caught("cpu"); }
  TEST_CASE("other orders of summing pass on the cpu backend") {
    expect_other_orders_to_pass("cpu");
  }
  TEST_CASE("weak checks are named on the cpu backend") { expect_weak_checks_to_be_named("cpu"); }
  TEST_CASE("a result's order can be free on the cpu backend") { expect_free_order("cpu"); }

  TEST_CASE("a free order does not excuse a wrong element") {
    const Sandbox box;
    write_modes(box, 3, "y[MODE == 0 ? i : n - 1 - i] = alpha * x[MODE == 2 && i == 9 ? 8 : i];");
    Json problem = Json::parse(box.read("problem.json"));
    box.tune("problem.json");
    CHECK(box.trials_by("MODE")[1]["status"] == "wrong_result");
    problem["arguments"][3]["order"] = "any";
    box.write("problem.json", problem.dump());
    box.tune("problem.json");
    CHECK(box.trials_by("MODE")[1]["status"] == "ok");
    CHECK(box.trials_by("MODE")[2]["status"] == "wrong_result");
  }

  TEST_CASE("an untimed launch reduces a result before it is compared") {
    const Sandbox box;
    box.write("parts.hip", R"(
      __global__ void part(int n, const float* x, float* parts, float* total) {
        float sum = 0;
        for (int i = blockIdx.x; i < (PARTS == 8 ? n - 1 : n); i += PARTS) sum += x[i];
        parts[blockIdx.x] = sum;
      }
      __global__ void add(int n, const float* x, float* parts, float* total) {
        *total = 0;
        for (int i = 0; i < PARTS; ++i) *total += parts[i];
      })");
    const Json launches = Json::parse(R"([{"kernel": "part", "block": 1, "grid": "PARTS"},
      {"kernel": "add", "block": 1, "grid": 1, "timed": false}])");
    Json problem = Json::parse(R"({"format": 1, "source": "parts.hip",
      "parameters": {"PARTS": [1, 4, 8]},
      "arguments": [{"name": "n", "type": "int32", "value": 256},
                    {"name": "x", "type": "float32", "count": 256, "role": "input"},
                    {"name": "parts", "type": "float32", "count": 8, "role": "workspace"},
                    {"name": "total", "type": "float32", "count": 1, "role": "output"}]})");
    problem["launch"] = problem["reference"] = launches;
    box.write("parts.json", problem.dump());
    box.tune("parts.json --iters 1");
    CHECK(box.trials_by("PARTS")[4]["status"] == "ok");
    CHECK(box.trials_by("PARTS")[8]["status"] == "wrong_result");
  }

  TEST_CASE("the results say how closely the winner was held, and on which data") {
    const Sandbox box;
    write_modes(box, 2, "y[i] = alpha * x[i] * (MODE == 1 ? 1.00002f : 1);");
    box.tune("problem.json --data-seed 77");
    const Json verification = box.results()["verification"];
    CHECK(verification["level"] == "verified");
    CHECK(verification["data_seed"] == 77);
    CHECK_HAS(verification["data_sets"].dump(), "large magnitudes");
    const Json y = verification["buffers"][0];
    CHECK(y["name"] == "y");
    CHECK(y["relative"] < 1e-5);
    CHECK(y["largest_error"] == 0);
    CHECK_HAS(box.trials_by("MODE")[1]["message"], "allow");
    CHECK_HAS(box.trials_by("MODE")[1]["message"], "give y \"tolerance\": 5e-05");

    box.tune("problem.json");
    const Json seed = box.results()["verification"]["data_seed"];
    box.tune("problem.json --fresh");
    CHECK(box.results()["verification"]["data_seed"] != seed);
  }

  TEST_CASE("wider data finds a clamp, unless a fill states the domain") {
    const Sandbox box;
    write_modes(box, 2, "y[i] = alpha * (MODE == 1 ? fminf(x[i], 2) : x[i]);");
    box.tune("problem.json");
    CHECK_HAS(box.trials_by("MODE")[1]["message"], "state the range of its inputs with 'fill'");
    Json problem = Json::parse(box.read("problem.json"));
    problem["arguments"][2]["fill"] = {{"range", {-1, 1}}};
    box.write("problem.json", problem.dump());
    box.tune("problem.json");
    CHECK(box.trials_by("MODE")[1]["status"] == "ok");
  }

  TEST_CASE("where all fail only on wider data, they keep their verdicts with a warning") {
    const Sandbox box;
    write_modes(box, 3, "y[i] = MODE == 2 ? 0 : alpha * fminf(x[i], 2);");
    box.tune("problem.json");
    CHECK(box.trials_by("MODE")[0]["status"] == "ok");
    CHECK(box.trials_by("MODE")[1]["status"] == "ok");
    CHECK(box.trials_by("MODE")[2]["status"] == "wrong_result");
    CHECK_HAS(warnings_of(box), "'fill'");
  }

  TEST_CASE("data that the reference cannot take is dropped, and the run says so") {
    const Sandbox box;
    box.write("pick.hip", R"(
      __global__ void pick(const int* which, const float* x, float* y) {
        const int i = threadIdx.x;
        y[i] = STRIDE == 0 ? expf(x[i]) : x[which[i] * (STRIDE == 1 ? 1 : which[i] > 15 ? 1LL << 40 : 1)];
      })");
    Json problem = Json::parse(R"({"format": 1, "source": "pick.hip",
      "arguments": [{"name": "which", "type": "int32", "count": 64, "role": "input"},
                    {"name": "x", "type": "float32", "count": 64, "role": "input"},
                    {"name": "y", "type": "float32", "count": 64, "role": "output"}],
      "launch": {"kernel": "pick", "block": 64, "grid": 1},
      "reference": {"kernel": "pick", "block": 64, "grid": 1}})");
    const auto dropped_with = [&](int stride) {
      problem["parameters"]["STRIDE"] = Json::array({stride});
      box.write("pick.json", problem.dump());
      box.tune("pick.json");
      return box.results()["verification"]["dropped"];
    };
    CHECK(dropped_with(0)["large magnitudes"] == "the reference's y is not finite");
    CHECK(dropped_with(1)["integers up to 255"] == "the reference reads out of bounds");
    CHECK_HAS(warnings_of(box), "which");
    CHECK(dropped_with(2).contains("integers up to 255"));
  }

  TEST_CASE("random offsets get a warning") {
    const Sandbox box;
    const Outcome outcome = box.run(
        "cd checking && hiptune init segments.hip --output segments.json >/dev/null && "
        "hiptune tune segments.json --backend cpu --budget 2 --size n=4096 --output ../out.json");
    REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
    CHECK_HAS(warnings_of(box), "offsets");
  }

  TEST_CASE("a time that the stated bytes rule out gets a warning") {
    const Sandbox box;
    box.problem(R"({"bytes": "n * 10**7"})");
    box.tune("problem.json --budget 1");
    CHECK_HAS(warnings_of(box), "skips work");
  }

  TEST_CASE("with no reference, configurations are compared with the baseline") {
    const Sandbox box;
    write_modes(box, 2, "y[i] = alpha * x[i];", R"({"reference": null})");
    CHECK(occurrences(box.tune("problem.json"), "matches the baseline") == 2);
    CHECK(box.results()["verification"]["level"] == "consistent");
    CHECK(box.results()["verified"] == false);

    write_modes(box, 2, R"(y[i] = alpha * x[i] + MODE;
      if (MODE == 0) for (volatile int slow = 0; slow < 1000; ++slow) {})",
                R"({"reference": null})");
    box.tune("problem.json");
    CHECK(box.trials_by("MODE")[1]["status"] == "wrong_result");
    CHECK_HAS(warnings_of(box), "the results of the baseline, MODE=0");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("subtle faults are caught on a GPU") { expect_faults_to_be_caught("auto"); }
  TEST_CASE("other orders of summing pass on a GPU") { expect_other_orders_to_pass("auto"); }
  TEST_CASE("weak checks are named on a GPU") { expect_weak_checks_to_be_named("auto"); }
  TEST_CASE("a result's order can be free on a GPU") { expect_free_order("auto"); }
}

}  // namespace
}  // namespace hiptune::testing
