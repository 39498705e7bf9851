#include "tests/end_to_end/modes.hpp"

namespace hiptune::testing {
namespace {

TEST_SUITE("engine") {
  TEST_CASE("stray writes, infinities and small errors fail, and a tolerance can be set") {
    const Sandbox box;
    const char* body = R"(y[i] = alpha * x[i];
      if (MODE == 1 && i == 0) y[-1] = 0;
      if (MODE == 2 && i == 0) const_cast<float*>(x)[n] += 1;
      if (MODE == 3 && i == 5) y[i] = __int_as_float(0x7f800000);
      if (MODE == 4) y[i] *= 1.001f;)";
    write_modes(box, 5, body);
    box.tune("problem.json");
    std::map<int, Json> trials = box.trials_by("MODE");
    CHECK_HAS(trials[1]["message"], "before the start: y[-1]");
    CHECK_HAS(trials[2]["message"], "past the end: x[4096]");
    CHECK_HAS(trials[3]["message"], "y[5] is inf");
    CHECK(trials[4]["status"] == "wrong_result");

    Json problem = Json::parse(box.read("problem.json"));
    problem["arguments"][3]["tolerance"] = 0.01;
    box.write("problem.json", problem.dump());
    box.tune("problem.json");
    trials = box.trials_by("MODE");
    CHECK(trials[4]["status"] == "ok");
    CHECK(trials[3]["status"] == "wrong_result");

    box.tune("problem.json -max_l2_norm 1e-8");
    CHECK_HAS(box.trials_by("MODE")[4]["message"], "the mean squared error of y is 7.");
    box.tune("problem.json -max_l2_norm 1e30");
    CHECK(box.trials_by("MODE")[4]["status"] == "ok");
    CHECK(box.trials_by("MODE")[3]["status"] == "wrong_result");
  }

  TEST_CASE("workspaces are poisoned, and integer outputs too") {
    const Sandbox box;
    box.write("two.hip", R"(
      extern "C" __global__ void put(float* w, int* y) { if (MODE != 1) *w = -1; }
      extern "C" __global__ void get(float* w, int* y) { if (MODE != 2) *y = *w == -1 ? -1 : 0; })");
    box.write("two.json", R"({"format": 1, "source": "two.hip", "parameters": {"MODE": [0, 1, 2]},
      "arguments": [{"name": "w", "type": "float32", "count": 1, "role": "workspace"},
                    {"name": "y", "type": "int32", "count": 1, "role": "output"}],
      "launch": [{"kernel": "put", "block": 1, "grid": 1}, {"kernel": "get", "block": 1, "grid": 1}],
      "reference": [{"kernel": "put", "block": 1, "grid": 1}, {"kernel": "get", "block": 1, "grid": 1}]})");
    box.tune("two.json --threads 1");
    std::map<int, Json> trials = box.trials_by("MODE");
    CHECK(trials[0]["status"] == "ok");
    CHECK(trials[1]["status"] == "wrong_result");
    CHECK(trials[2]["status"] == "wrong_result");
  }

  TEST_CASE("a kernel that goes wrong only later does not win") {
    const Sandbox box;
    write_modes(box, 2, R"(static int launches = 0;
      if (i == 0) ++launches;
      if (MODE == 0) for (volatile int slow = 0; slow < 100; ++slow) {}
      y[i] = MODE == 1 && launches > 9 ? 0 : alpha * x[i];)");
    CHECK_HAS(box.tune("problem.json --iters 12"), "in a timed launch");
    CHECK(box.results()["best"]["parameters"]["MODE"] == 0);

    // The final round loads the code again, and the folder tells the kernel so.
    write_modes(box, 2, R"(static int loads = 0;
      if (MODE == 1 && i == 0 && loads == 0) loads = mkdir("loaded", 0700) == 0 ? 1 : 2;
      if (MODE == 0) for (volatile int slow = 0; slow < 100; ++slow) {}
      y[i] = loads == 2 ? 0 : alpha * x[i];)");
    box.write("problem.hip",
              "extern \"C\" int mkdir(const char*, unsigned);" + box.read("problem.hip"));
    CHECK_HAS(box.tune("problem.json"), "MODE=1 passed at first and then failed");
    CHECK(box.results()["best"]["parameters"]["MODE"] == 0);
    CHECK(box.trials_by("MODE")[1]["status"] == "wrong_result");
  }

  TEST_CASE("where all are wrong, the file is written with no best") {
    const Sandbox box;
    write_modes(box, 2, "y[i] = MODE;");
    CHECK_HAS(box.tune("problem.json", 1), "No configuration passed");
    CHECK(box.results()["best"].is_null());
    CHECK(box.results()["trials"].size() == 2);
  }

  TEST_CASE("a bad reference is blamed") {
    const Sandbox box;
    box.problem(R"({"reference": {"source": "bad.hip"}})");
    const std::string head =
        R"(extern "C" __global__ void scale_reference(int, float, float*, float* y))";
    box.write("bad.hip", head + "{ oops }");
    CHECK_HAS(box.tune("problem.json", 1), "the reference does not compile: bad.hip:1:");
    box.write("bad.hip", head + "{ y[1LL << 44] = 0; }");
    CHECK_HAS(box.tune("problem.json", 1), "the reference failed at n=65536");
    box.write("bad.hip", head + "{}");
    CHECK_HAS(box.tune("problem.json", 1), "any kernel would match it");
  }

  TEST_CASE("a problem with no reference only matches its baseline") {
    const Sandbox box;
    box.problem(R"({"reference": null})");
    const std::string output = box.tune("problem.json");
    CHECK(occurrences(output, "| matches the baseline") == 8);
    CHECK(occurrences(output, "results match") == 0);
    CHECK(box.results()["verified"] == false);
  }

  TEST_CASE("a size that the constraints rule out is reported as skipped") {
    const Sandbox box;
    box.problem(R"({"constraints": ["ITEMS == 1 or n % 2 == 0"]})");
    CHECK_HAS(box.tune("problem.json --set BLOCK=64"), "skipped n=1001");
    CHECK_FALSE(box.trials_by("ITEMS")[1].contains("skipped"));
    CHECK(box.trials_by("ITEMS")[2]["skipped"] == Json{"n=1001"});
  }

  TEST_CASE("what is over the device's limits is pruned before it is compiled") {
    const Sandbox box;
    box.problem(R"({"constraints": null})");
    box.tune("problem.json --set BLOCK=64,2048 --set ITEMS=1");
    const Json pruned = box.trials_by("BLOCK")[2048];
    CHECK(pruned["status"] == "pruned");
    CHECK(pruned["message"] == "2048 threads a block, over the limit of 1024");
    CHECK(pruned["compile_ms"].is_null());
  }

  TEST_CASE("one kernel's static shared memory does not count against another's dynamic") {
    const Sandbox box;
    box.problem(R"json({"definitions": {"blocks": "ceil_div(n, 64)"}, "launch": [
      {"kernel": "scale", "block": [64], "grid": ["blocks"]},
      {"kernel": "scale_reference", "block": [64], "grid": ["blocks"], "shared_bytes": 60000}]})json",
                scale_kernel("__shared__ volatile float s[9000]; s[i % 64] = x[i]; y[i] = s[0];"));
    CHECK_HAS(box.tune("problem.json --budget 1"), "results match");
  }

  TEST_CASE("a definition stands for its expression, and may use earlier ones") {
    const Sandbox box;
    box.problem(R"json({"definitions": {"span": "BLOCK * ITEMS", "fits": "span <= 128"},
      "constraints": ["fits"], "launch": {"grid": ["ceil_div(n, span)"]}})json");
    CHECK(occurrences(box.tune("problem.json"), "results match") == 3);
  }

  TEST_CASE("a launch that is refused costs one row") {
    const Sandbox box;
    box.problem("{}", "__constant__ float table[ITEMS == 2 ? 1 : 9];\n" + box.read("scale.hip"));
    Json problem = Json::parse(box.read("problem.json"));
    problem["arguments"].push_back(
        {{"name", "t"}, {"type", "float32"}, {"count", 9}, {"role", "input"}, {"symbol", "table"}});
    box.write("problem.json", problem.dump());
    box.tune("problem.json --set BLOCK=64");
    CHECK(box.trials_by("ITEMS")[2]["status"] == "launch_failed");
    CHECK(box.trials_by("ITEMS")[4]["status"] == "ok");
  }
}

}  // namespace
}  // namespace hiptune::testing
