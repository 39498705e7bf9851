#include "engine/supplies.hpp"
#include "hiptune/hiptune.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

Options quiet_options(const Sandbox& box) {
  return {{"--backend", "cpu", "--iters", "1", "--no-cache", "--output", box.path("out.json")},
          false};
}

void scale_on_the_host(const HostCall& call) {
  const auto x = call.buffer<float>("x");
  const auto y = call.buffer<float>("y");
  for (std::size_t i = 0; i < y.size(); ++i)
    y[i] = static_cast<float>(call.value("alpha").number()) * x[i];
}

TEST_SUITE("engine") {
  TEST_CASE("a host function is the reference, and a wrong kernel does not win") {
    const Sandbox box;
    box.write("k.hip", scale_kernel("y[i] = (WRONG && n == 7 ? 1 : alpha) * x[i];"));
    Problem problem("mine", box.path("k.hip"));
    problem.size("n", 100)
        .also_check({{"n", 7}})
        .parameter("WRONG", {1, 0})
        .scalar("n", "int32", "n")
        .scalar("alpha", "float32", 3.0)
        .buffer("x", "float32", "n", "input")
        .buffer("y", "float32", "n", "output")
        .launch({"scale", {64}, {"ceil_div(n, 64)"}})
        .reference(scale_on_the_host);
    const Tuned tuned = tune(problem, quiet_options(box));
    CHECK(tuned.verified);
    CHECK(tuned.best.value()["WRONG"] == Value(0));
    CHECK(std::ranges::count(tuned.trials, "wrong_result", &hiptune::Outcome::status) == 1);
    CHECK_HAS(complaint_of([&] { tune(problem.constraint("WRNG"), quiet_options(box)); }),
              "did you mean 'WRONG'");
  }

  TEST_CASE("each configuration may have data of its own, or be refused") {
    const Sandbox box;
    box.write("k.hip", "__global__ void k(const int* in, int* out, int at) { *out = in[at]; }");
    Problem problem("mine", box.path("k.hip"));
    problem.parameter("PLACE", {1, 2, 3})
        .prepared_input("in", "int32")
        .buffer("out", "int32", 1, "output")
        .scalar("at", "int32", "at")
        .launch({"k", {1}, {1}})
        .reference([](const HostCall& call) { call.buffer<int>("out")[0] = 42; })
        .prepare(
            [](const Scope& scope) -> Preparation {
              const std::int64_t place = scope.at("PLACE").integer();
              if (place == 3) return {"too far"};
              std::vector<int> in(3);
              in[place] = 42;
              return {{}, {{"at", place}}, {{"in", Data(in)}}};
            },
            {"at"});
    CHECK(tune(problem, quiet_options(box)).best);
    std::map<int, Json> trials = box.trials_by("PLACE");
    CHECK(trials[1]["status"] == "ok");
    CHECK(trials[2]["status"] == "ok");
    CHECK(trials[3]["message"] == "too far");
  }
}

TEST_SUITE("unit") {
  TEST_CASE("a worker gets data once, and drops what was used longest ago") {
    Data a("aaaa"), b("bbbb"), c("cccc");
    Supplies supplies(8);
    CHECK(supplies.missing({&a, &b, &a}).size() == 2);
    CHECK(supplies.missing({&a}).empty());
    const std::vector<Supply> third = supplies.missing({&c});
    CHECK(third.at(0).forget == std::vector{b.hash()});
    CHECK(std::get<Supply>(decode(encode({third[0], {}})).body).data.bytes() == "cccc");
  }

  TEST_CASE("texts of any length and content reach a worker as they were") {
    const std::vector<std::string> texts{std::string(300, '\xff'), "", "short",
                                         std::string(70'000, '\0')};
    const CompileRequest sent{{std::string(256, 's'), texts}, std::string(999, 'a')};
    const auto got = std::get<CompileRequest>(decode(encode({sent, {}})).body);
    CHECK(got.code.source == sent.code.source);
    CHECK(got.code.kernels == texts);
    CHECK(got.architecture == sent.architecture);
  }
}

}  // namespace
}  // namespace hiptune::testing
