// A search of scripted kernels, which are numbered by the parameter ID.
#pragma once

#include "engine/session_state.hpp"
#include "problem/formats/problem_file.hpp"
#include "tests/support/fake_workers.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {

struct FakeSearch {
  FakeSearch() {
    box.write("fake.hip", "constexpr int kId = ID; void k(); void other(); void reference();");
    problem.buffer("out", "float32", 1, "output")
        .launch({"k", {1}, {1}})
        .reference({"reference", {1}, {1}});
    gpu.script = [](int id) { return FakeLaunch{1.0 + id}; };
  }

  Search start(int kernels) {
    Value::List ids;
    for (int id = 0; id < kernels; ++id) ids.emplace_back(id);
    return session.start(problem.parameter("ID", ids), options);
  }

  Results run(int kernels) { return start(kernels).finish(); }

  Sandbox box;
  FakeGpu gpu;
  Problem problem{"fake", box.path("fake.hip")};
  // The scripts count on the order of the compiles, so none is made to choose a compiler.
  Options options{.compiler = CompilerKind::runtime};
  Session session{std::make_shared<SessionState>(
      SessionOptions{.compile_workers = 2}, std::make_shared<Cluster>(nullptr, fake_workers(gpu)))};
};

inline int id_of(const Trial& trial) {
  return static_cast<int>(trial.parameters.at(0).second.integer());
}

inline int winner_of(const Results& results) { return id_of(results.winner().value()); }

inline const Trial& trial_of(const Results& results, int id) {
  const auto found = std::ranges::find(results.trials, id, id_of);
  REQUIRE(found != results.trials.end());
  return *found;
}

/// Changes a problem by a JSON merge patch of its file.
inline Problem& patch(Problem& problem, std::string_view changes) {
  Json json = problem_json(problem.definition());
  json.merge_patch(Json::parse(changes));
  read_problem_keys({json, problem.definition().origin.file}, problem.definition());
  return problem;
}

}  // namespace hiptune::testing
