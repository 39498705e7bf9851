// The sparse product and the tensor transpose.
#include <fmt/format.h>

#include <numeric>

#include "problem/space/config.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

const std::vector<std::string> kSparseFormats{
    "csr",        "csr_balanced", "coo", "coo_interleaved", "csc", "ell",
    "sliced_ell", "hyb",          "bsr", "blocked_ell"};

/// With empty rows, repeats, rows of very different scales, and one long row.
std::string random_matrix(Random& random, bool complex, std::size_t length) {
  const std::size_t rows = 1 + random_below(random, 7);
  const std::size_t columns = length + random_below(random, 50);
  const std::size_t long_row = random_below(random, rows);
  std::string text = fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                 complex ? "complex" : "real", rows + 40, columns, columns + 200);
  for (std::size_t i = 0; i < columns + 200; ++i) {
    const std::size_t row =
        i < columns ? long_row : random_below(random, i % 2 == 0 ? 2 : rows + 40);
    text += fmt::format(
        "{} {} {}e{}{}\n", row + 1, (i < columns ? i : random_below(random, columns)) + 1,
        static_cast<int>(random_below(random, 199)) - 99, row % 9, complex ? " 0.5" : "");
  }
  return text;
}

void expect_random_matrices(const std::string& flags, int budget) {
  const Sandbox box;
  Random random(1);
  int seed = 0;
  for (const std::string& format : kSparseFormats) {
    for (const char* precision :
         ++seed % 2 == 0 ? std::array{"32", "6464"} : std::array{"64", "3232"}) {
      box.write("a.mtx",
                random_matrix(random, precision[2] != '\0', format.ends_with("ell") ? 300 : 4100));
      const std::size_t bits = 32 << random_below(random, 2);
      box.expect_right(
          fmt::format("hiptune_spmv --matrix a.mtx --precision {} --set FORMAT={} --set "
                      "INDEX_BITS={} --set BASE={} {}",
                      precision, format, bits, random_below(random, 2), flags),
          budget, seed);
    }
  }
}

void expect_random_tensors(const std::string& flags, int budget) {
  const Sandbox box;
  Random random(2);
  for (int rank = 1; rank <= 8; ++rank) {
    std::vector<std::size_t> shape(rank);
    std::vector<int> permutation(rank);
    std::iota(permutation.begin(), permutation.end(), 0);
    for (int i = 0; i < rank; ++i) {
      shape[i] = 1 + random_below(random, 2 << 12 / rank);
      std::swap(permutation[i], permutation[random_below(random, i + 1)]);
    }
    box.expect_right(fmt::format("hiptune_tensor_transpose --shape {} --permutation {} --layout {} "
                                 "--precision {} --set BLOCKED={} --set WIDE={} {}",
                                 fmt::join(shape, ","), fmt::join(permutation, ","),
                                 rank % 2 == 0 ? "first" : "last",
                                 std::array{"32", "16", "64", "6464"}[rank % 4],
                                 rank % 3 == 0 ? 0 : 1, rank == 5 || rank == 6 ? 1 : 0, flags),
                     budget, rank);
  }
}

void expect_both_compile(const std::string& architecture) {
  const Sandbox box;
  for (const char* problem :
       {"spmv --size rows=99 --set FORMAT=csr,csc,coo_interleaved,hyb,bsr,csr_balanced --set "
        "ITEMS=1,2 --set LANES=1 --set BLOCK=256 --set SIDE=1,3 --set STREAM=1 --precision 6464",
        "tensor_transpose --shape 9,9 --set TILE_ACROSS=8,64 --set TILE_DOWN=8,64 --set BLOCK=256 "
        "--set VECTOR=4 --set ITEMS=1"}) {
    const Outcome outcome =
        box.run(fmt::format("hiptune check {} --arch {}", problem, architecture));
    CHECK_MESSAGE((outcome.code == 0 && occurrences(outcome.output, "error") == 0), outcome.output);
  }
}

TEST_SUITE("kernels") {
  TEST_CASE("each sparse format on random matrices" * kSlow) {
    expect_random_matrices("--backend cpu", 2);
  }
  TEST_CASE("random shapes and permutations") { expect_random_tensors("--backend cpu", 3); }

  TEST_CASE("the sanitizer passes the sparse formats and the transposes") {
    const Sandbox box;
    for (const char* problem :
         {"spmv --generate band --size rows=300 --set ITEMS=2 --set BLOCK=128,256 --set SIDE=1,3 "
          "--set SLICE=0,32 --set LANES=1",
          "tensor_transpose --shape 20,3,12 --permutation 2,0,1 --budget 3",
          "tensor_transpose --shape 20,3,12 --permutation 0,2,1 --budget 3"}) {
      const Outcome outcome = box.run(std::string("hiptune check --sanitize ") + problem);
      CHECK_MESSAGE(outcome.code == 0, outcome.output);
    }
  }
}

TEST_SUITE("engine") {
  TEST_CASE("padding prunes a format, and the summary weighs the others") {
    const std::string output = Sandbox().tune(
        "spmv --generate band --set FORMAT=csr,ell,hyb --set LANES=1 --set ITEMS=1 --set "
        "BLOCK=256");
    CHECK_HAS(output, "ell: pruned: padding would make 1024000 values of 14926");
    CHECK_HAS(output, " MB, ");
    CHECK_HAS(output, "ms to convert, which ");
  }

  TEST_CASE("a transpose means what NumPy's does") {
    const Sandbox box;
    box.write(
        "order.json",
        fmt::format(
            R"({{"format": 1, "source": "{}/kernels/reference/tensors.hip", "precisions": [32], "parameters": {{}}}})",
            std::filesystem::current_path().string()));
    Json problem = Json::parse(box.read("order.json"));
    // np.arange(24).reshape(2, 3, 4).transpose(2, 0, 1), and the same in Fortran's order.
    for (const auto& [layout, wanted] :
         std::map<int, std::string>{{2, "i // 6 + i % 6 * 4"}, {1, "i % 4 * 6 + i // 4"}}) {
      problem["arguments"] = Json::array();
      for (const int value : {3, 312, layout, 2, 3, 4, 1, 1, 1, 1, 1}) {
        const std::size_t place = problem["arguments"].size();
        problem["arguments"].push_back({{"name", fmt::format("a{}", place)},
                                        {"type", place < 3 ? "int32" : "int64"},
                                        {"value", value}});
      }
      problem["arguments"].push_back({{"name", "from"},
                                      {"type", "real"},
                                      {"count", 24},
                                      {"role", "input"},
                                      {"fill", {{"value", "i"}}}});
      problem["arguments"].push_back({{"name", "to"},
                                      {"type", "real"},
                                      {"count", 24},
                                      {"role", "output"},
                                      {"expected", {{"value", wanted}}}});
      problem["launch"] = {{"kernel", "tensor_reference"}, {"block", 32}, {"grid", 1}};
      box.write("order.json", problem.dump());
      CHECK_HAS(box.tune("order.json"), "results match");
    }
    for (const char* flags : {"--permutation 0,0", "--shape 2,3 --permutation 0",
                              "--shape 1,1,1,1,1,1,1,1,1", "--layout middle", "--size order=11"})
      box.tune(std::string("tensor_transpose ") + flags, 2);
    CHECK_HAS(box.tune("xaxpy --shape 2", 2), "only tensor_transpose takes it");
  }

  TEST_CASE("NVRTC builds the sparse formats and the transposes" *
            doctest::skip(!has_backend("nvidia"))) {
    expect_both_compile("sm_90");
  }
}

TEST_SUITE("amd" * doctest::skip(!has_backend("amd"))) {
  TEST_CASE("hiprtc builds the sparse formats and the transposes") {
    expect_both_compile("gfx90a");
  }
}

TEST_SUITE("gpu" * doctest::skip(!has_gpu())) {
  TEST_CASE("each sparse format on a GPU") { expect_random_matrices("", 2); }
  TEST_CASE("random shapes and permutations on a GPU") { expect_random_tensors("", 4); }
}

}  // namespace
}  // namespace hiptune::testing
