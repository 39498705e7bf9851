// The reference kernels, against OpenBLAS in complex128.
#include <cblas.h>
#include <dlfcn.h>

#include "backends/cpu/cpu_device.hpp"
#include "tests/support/host_run.hpp"
#include "tests/support/problems.hpp"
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
  const ValidatedProblem problem = load_problem(tuner);
  for (const Precision& precision : problem.precisions) {
    INFO(tuner, " ", precision.name);
    const Number alpha(1.5, is_complex(precision.type) ? -0.25 : 0);
    const Number beta(-0.5, is_complex(precision.type) ? 2 : 0);
    Options choices{.precision = precision, .sizes = sizes};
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

  TEST_CASE("xdot's reference") {
    expect_reference("xdot", {{"n", 5000}}, [](Buffers& b, Number, Number) {
      BLAS(zdotu_sub)(5000, b["x"].data(), 1, b["y"].data(), 1, b["result"].data());
    });
  }

  TEST_CASE("xger's reference") {
    expect_reference("xger", {{"m", kM}, {"n", kN}}, [](Buffers& b, Number alpha, Number) {
      BLAS(zgeru)
      (CblasColMajor, kM, kN, &alpha, b["x"].data(), 1, b["y"].data(), 1, b["a"].data(), kM);
    });
  }

  TEST_CASE("xgemv's references") {
    for (const CBLAS_TRANSPOSE operation : {CblasNoTrans, CblasTrans}) {
      expect_reference(operation == CblasTrans ? "xgemv_t" : "xgemv", {{"m", kM}, {"n", kN}},
                       [&](Buffers& b, Number alpha, Number beta) {
                         BLAS(zgemv)
                         (CblasColMajor, operation, kM, kN, &alpha, b["a"].data(), kM,
                          b["x"].data(), 1, &beta, b["y"].data(), 1);
                       });
    }
  }

  TEST_CASE("the references of the copies and transposes") {
    const auto moves = [](int row_step, int column_step) {
      return [=](Buffers& b, Number alpha, Number) {
        std::fill(b["to"].begin(), b["to"].end(), 0);
        for (int i = 0; i < kM * kN; ++i)
          b["to"].at(i % kM * row_step + i / kM * column_step) = alpha * b["from"][i];
      };
    };
    expect_reference("copy_fast", {{"m", kM}, {"n", kN}}, moves(1, kM));
    expect_reference("transpose_fast", {{"m", kM}, {"n", kN}}, moves(kN, 1));
    expect_reference("copy_pad", {{"m", kM}, {"n", kN}, {"multiple", 8}}, moves(1, 24));
    expect_reference("transpose_pad", {{"m", kM}, {"n", kN}, {"multiple", 8}}, moves(16, 1));
  }

  TEST_CASE("xconvgemm's reference") {
    // Two images of 3 x 6 x 7 and four kernels of 3 x 2 x 5 give results of 5 x 3.
    expect_reference("xconvgemm",
                     {{"channels", 3},
                      {"height", 6},
                      {"width", 7},
                      {"kernelh", 2},
                      {"kernelw", 5},
                      {"num_kernels", 4},
                      {"batch_num", 2}},
                     [](Buffers& b, Number, Number) {
                       for (int i = 0; i < 2 * 4 * 15; ++i) {
                         b["results"][i] = 0;
                         for (int w = 0; w < 30; ++w) {
                           b["results"][i] +=
                               b["weights"][i / 15 % 4 * 30 + w] *
                               b["images"][(i / 60 * 3 + w / 10) * 42 +
                                           (i % 15 / 3 + w % 10 / 5) * 7 + i % 3 + w % 5];
                         }
                       }
                     });
  }

  TEST_CASE("invert's reference") {
    expect_reference("invert", {{"n", kK}, {"m", kN}}, [](Buffers& b, Number, Number) {
      const Number one = 1;
      for (int start = 0; start < kK; start += kN) {
        Number* inverse = &b["inverses"][start * kN];
        for (int i = 0; i < kN * kN; ++i) inverse[i] = i % kN == i / kN ? 1 : 0;
        const int size = std::min(kN, kK - start);
        BLAS(ztrsm)
        (CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, size, size, &one,
         &b["a"][start * (kK + 1)], kK, inverse, kN);
      }
    });
  }

  TEST_CASE("routine_xtrsv's reference") {
    expect_reference("routine_xtrsv", {{"n", kK}}, [](Buffers& b, Number, Number) {
      b["x"] = b["b"];
      BLAS(ztrsv)
      (CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, kK, b["a"].data(), kK, b["x"].data(),
       1);
    });
  }

  TEST_CASE("routine_xgemm's reference") {
    expect_reference("routine_xgemm", {{"from", 3}, {"to", 14}, {"step", 5}},
                     [](Buffers& b, Number alpha, Number beta) {
                       Number* c = b["results"].data();
                       for (const int n : {3, 8, 13}) {
                         BLAS(zgemm)
                         (CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, &alpha, b["a"].data(),
                          n, b["b"].data(), n, &beta, c, n);
                         c += n * n;
                       }
                     });
  }

  TEST_CASE("the references for fp64 keep what a sum of doubles would lose") {
    const Sandbox box;
    std::filesystem::copy("kernels", box.path("kernels"), std::filesystem::copy_options::recursive);
    box.problem(R"({"precisions": [64], "parameters": {"BLOCK": [64], "ITEMS": [1]}})",
                R"(#include "kernels/reference/wide.hpp"
      extern "C" __global__ void scale(int, float, const float*, float* y) {
        const Wide a = wide(1 + 0x1p-40);
        *y = rounded(a * a - wide(1 + 0x1p-39)) == 0x1p-80 && rounded(a + wide(1e9) - wide(1e9)) == 1 + 0x1p-40;
      }
      extern "C" __global__ void scale_reference(int, float, const float*, float* y) { *y = 1; })");
    CHECK_HAS(box.tune("problem.json"), "results match");
  }

  TEST_CASE("xgemm's reference with transposes and leading dimensions" * kSlow) {
    for (const CBLAS_TRANSPOSE on_a : {CblasNoTrans, CblasTrans}) {
      const CBLAS_TRANSPOSE on_b = on_a == CblasTrans ? CblasNoTrans : CblasTrans;
      expect_reference("xgemm",
                       {{"m", kM},
                        {"n", kN},
                        {"k", kK},
                        {"transA", +on_a},
                        {"transB", +on_b},
                        {"lda", 41},
                        {"ldb", 43},
                        {"ldc", 23}},
                       [&](Buffers& b, Number alpha, Number beta) {
                         BLAS(zgemm)
                         (CblasColMajor, on_a, on_b, kM, kN, kK, &alpha, b["a"].data(), 41,
                          b["b"].data(), 43, &beta, b["c"].data(), 23);
                       });
    }
  }

  TEST_CASE("the reference of xgemm_fused and xgemm_fp8, with each epilogue" * kSlow) {
    constexpr int kStrideA = 800;
    constexpr int kStrideC = 300;
    const std::array<double (*)(double, double), 4> epilogues{
        [](double x, double /*bias*/) { return x; }, [](double x, double bias) { return x + bias; },
        [](double x, double bias) { return std::max(x + bias, 0.0); },
        [](double x, double bias) {
          return (x + bias) * (1 + std::erf((x + bias) / std::sqrt(2))) / 2;
        }};
    for (const auto& [tuner, number] : {std::pair{"xgemm_fused", 1},
                                        {"xgemm_fused", 2},
                                        {"xgemm_fused", 3},
                                        {"xgemm_fused", 4},
                                        {"xgemm_fp8", 4}}) {
      const auto epilogue = epilogues.at(number - 1);
      const Assignment sizes{{"m", kM},
                             {"n", kN},
                             {"k", kK},
                             {"batch", 2},
                             {"strideA", kStrideA},
                             {"strideC", kStrideC},
                             {"epilogue", number}};
      expect_reference(tuner, sizes, [&](Buffers& b, Number alpha, Number beta) {
        if (b.contains("scales")) alpha *= b["scales"][0] * b["scales"][1];
        for (std::size_t matrix = 0; matrix < 2; ++matrix) {
          Number* const c = &b["c"][matrix * kStrideC];
          BLAS(zgemm)
          (CblasColMajor, CblasTrans, CblasNoTrans, kM, kN, kK, &alpha, &b["a"][matrix * kStrideA],
           kK, &b["b"][matrix * kK * kN], kK, &beta, c, kM);
          for (int i = 0; i < kM * kN; ++i) c[i] = epilogue(c[i].real(), b["bias"][i % kM].real());
        }
      });
    }
  }

  TEST_CASE("xgemm's reference") {
    for (const char* tuner : {"xgemm", "xgemm_direct"}) {
      expect_reference(tuner, {{"m", kM}, {"n", kN}, {"k", kK}},
                       [](Buffers& b, Number alpha, Number beta) {
                         BLAS(zgemm)
                         (CblasColMajor, CblasNoTrans, CblasNoTrans, kM, kN, kK, &alpha,
                          b["a"].data(), kM, b["b"].data(), kK, &beta, b["c"].data(), kM);
                       });
    }
  }
}

}  // namespace
}  // namespace hiptune::testing
