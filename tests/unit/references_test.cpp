// The reference kernels, against OpenBLAS in complex128.
#include <cblas.h>
#include <dlfcn.h>

#include "backends/cpu/cpu_device.hpp"
#include "problem/problem_file.hpp"
#include "tests/support/host_run.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

// Loaded only here, so that the GPU tests run on machines without it.
#define BLAS(name)                           \
  reinterpret_cast<decltype(&cblas_##name)>( \
      ::dlsym(::dlopen(OPENBLAS_LIBRARY, RTLD_NOW), "cblas_" #name))

constexpr int kM = 19;
constexpr int kN = 13;
constexpr int kK = 37;

using Buffers = std::map<std::string, Numbers>;
/// Changes the buffers as the routine should.
using Routine = std::function<void(Buffers&, Number alpha, Number beta)>;

void expect_reference(const std::string& tuner, const Assignment& sizes, const Routine& routine) {
  const Problem problem = load_problem(tuner);
  for (const Precision& precision : problem.precisions) {
    INFO(tuner, " ", precision.name);
    const Number alpha(1.5, is_complex(precision.type) ? -0.25 : 0);
    const Number beta(-0.5, is_complex(precision.type) ? 2 : 0);
    Choices choices{precision, sizes, {}, {}};
    for (const Argument& argument : problem.arguments) {
      if (argument.name != "alpha" && argument.name != "beta") continue;
      const Number value = argument.name == "alpha" ? alpha : beta;
      choices.scalars.emplace_back(
          argument.name, is_complex(precision.type) ? Value(Value::List{value.real(), value.imag()})
                                                    : value.real());
    }
    ReferenceRun run = run_reference(Instance(problem, choices, cpu_target()));
    routine(run.before, alpha, beta);
    for (const auto& [name, wanted] : run.before) {
      double worst = 0;
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const double error = std::abs(run.after[name][i] - wanted[i]) / (1 + std::abs(wanted[i]));
        if (!(error <= worst) && !std::isnan(worst)) worst = error;
      }
      CHECK(worst <= 8 * epsilon_of(precision.type));
    }
  }
}

TEST_SUITE("kernels") {
  TEST_CASE("xaxpy's reference") {
    expect_reference("xaxpy", {{"n", 1000}}, [](Buffers& b, Number alpha, Number) {
      BLAS(zaxpy)(1000, &alpha, b["x"].data(), 1, b["y"].data(), 1);
    });
  }

  TEST_CASE("xgemm's reference") {
    expect_reference("xgemm", {{"m", kM}, {"n", kN}, {"k", kK}},
                     [](Buffers& b, Number alpha, Number beta) {
                       BLAS(zgemm)
                       (CblasColMajor, CblasNoTrans, CblasNoTrans, kM, kN, kK, &alpha,
                        b["a"].data(), kM, b["b"].data(), kK, &beta, b["c"].data(), kM);
                     });
  }
}

}  // namespace
}  // namespace hiptune::testing
