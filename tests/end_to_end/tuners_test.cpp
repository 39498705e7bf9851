#include "problem/problem_file.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

void expect_all_right(const Sandbox& box, const std::string& command, int budget) {
  const Outcome outcome = box.run(fmt::format(
      "{} --strategy random --budget {} --iters 1 --warmup 0 --fresh", command, budget));
  CHECK_MESSAGE(outcome.code == 0, outcome.output);
  CHECK_MESSAGE(outcome.output.find(" ok): ") != std::string::npos, outcome.output);
}

void expect_every_tuner(const std::string& flags, int budget) {
  const Sandbox box;
  int seed = 0;
  for (const std::string& tuner : built_in_tuners()) {
    for (const Precision& precision : load_problem(tuner).precisions) {
      expect_all_right(box,
                       fmt::format("hiptune_{} -precision {} --seed {} {}", tuner, precision.name,
                                   ++seed, flags),
                       budget);
    }
  }
}

TEST_SUITE("kernels") {
  TEST_CASE("every tuner in every precision, with waves of 32") {
    expect_every_tuner("--backend cpu", 3);
  }
  TEST_CASE("every tuner in every precision, with waves of 64") {
    expect_every_tuner("--backend cpu --wave-size 64", 3);
  }

  TEST_CASE("GEMM at awkward sizes and scalars") {
    const Sandbox box;
    expect_all_right(box, "hiptune_xgemm --backend cpu -m 1 -n 2 -k 3 -alpha -1 -beta 0", 6);
    expect_all_right(box, "hiptune_xgemm --backend cpu -m 263 -n 31 -k 67 -alpha 0.1 --seed 1", 20);
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("every tuner in every precision on a GPU") { expect_every_tuner("", 16); }
}

}  // namespace
}  // namespace hiptune::testing
