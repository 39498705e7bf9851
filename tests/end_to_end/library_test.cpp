#include "hiptune/hiptune.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

Results tune(const Problem& problem, const Sandbox& box) {
  return Session({.backend = Backend::cpu, .cache_folder = std::nullopt})
      .tune(problem, {.timing = {.iters = 1}, .output = box.path("out.json")});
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
    const Results results = tune(problem, box);
    CHECK(results.run.verified);
    CHECK(describe(results.winner().value().parameters) == "WRONG=0");
    CHECK(std::ranges::count(results.trials, Status::wrong_result, &Trial::status) == 1);
    CHECK_HAS(complaint_of([&] { tune(problem.constraint("WRNG"), box); }), "did you mean 'WRONG'");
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
    CHECK(tune(problem, box).winner());
    std::map<int, Json> trials = box.trials_by("PLACE");
    CHECK(trials[1]["status"] == "ok");
    CHECK(trials[2]["status"] == "ok");
    CHECK(trials[3]["message"] == "too far");
  }

  TEST_CASE("one session checks, sanitizes and tunes, after a search that hung was cancelled" *
            kSlow) {
    const Sandbox box;
    box.problem(R"({"parameters": {"BLOCK": [64], "ITEMS": [1]}})",
                scale_kernel("for (volatile int spin = 1; spin;) {}"));
    Session session({.backend = Backend::cpu, .cache_folder = std::nullopt});
    struct : Observer {
      void on_launch(const Trial& /*trial*/) override { launched = true; }
      bool launched = false;
    } watcher;
    Search hung = session.start(Problem::load(box.path("problem.json")), {.observers = {&watcher}});
    while (!watcher.launched) REQUIRE(hung.poll(std::chrono::milliseconds(10)));
    hung.cancel();

    const Problem problem = Problem::load(box.path("scale.json"));
    const Options two{.budget = 2};
    CHECK(session.check(problem, two).trials.at(1).resources);
    CHECK(session.sanitize(problem, two).trials.at(1).status == Status::ok);
    CHECK(session.tune(problem, two).ranking().size() == 2);
    CHECK(
        session.tune(Problem::load("spmv"), {.parameter_values = {{"FORMAT", "csr"}}, .budget = 1})
            .winner());
  }

  TEST_CASE("8-bit floats are compared as numbers") {
    const Sandbox box;
    box.write("k.hip",
              "__global__ void k(const unsigned char* x, unsigned char* y) { y[threadIdx.x] = "
              "x[threadIdx.x] ^ FLIP; }");
    Problem problem("mine", box.path("k.hip"));
    problem.size("n", 64)
        .parameter("FLIP", {0, 128})
        .buffer("x", "float8_e4m3", "n", "input")
        .buffer("y", "float8_e4m3", "n", "output")
        .launch({"k", {"n"}, {1}})
        .reference({"k", {"n"}, {1}});
    CHECK(describe(tune(problem, box).winner().value().parameters) == "FLIP=0");
    CHECK(box.trials_by("FLIP")[128]["status"] == "wrong_result");
  }
}

}  // namespace
}  // namespace hiptune::testing
