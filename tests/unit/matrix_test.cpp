#include "builtin/sparse/matrix.hpp"
#include "builtin/tensor_geometry.hpp"
#include "problem/space/config.hpp"
#include "tests/support/sandbox.hpp"

namespace hiptune::testing {
namespace {

/// Each entry as "row,column=re,im".
std::string entries_in(const std::string& text) {
  const Sandbox box;
  box.write("a.mtx", text);
  const sparse::Matrix matrix = sparse::read_matrix_market(box.path("a.mtx"));
  std::string entries;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at)
      entries += fmt::format("{},{}={},{} ", row, matrix.indices[at], matrix.values[at].real(),
                             matrix.values[at].imag() + 0.0);
  }
  return entries;
}

TEST_SUITE("unit") {
  TEST_CASE("Matrix Market in each field and symmetry") {
    for (const auto& [text, entries] : std::map<std::string, std::string>{
             {"COORDINATE Real General\r\n% note\r\n\r\n3 2 3\r\n3 2 .5\r\n1\t2  +1E1\r\n%\n3 2 -2",
              "0,1=10,0 2,1=-1.5,0 "},
             {"coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n\n", "0,0=1,0 0,1=1,0 1,0=1,0 "},
             {"coordinate real general\r% note\r2 2 1\r2 1 3\r", "1,0=3,0 "},
             {"coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", "0,1=-3,0 1,0=3,0 "},
             {"coordinate complex hermitian\n2 2 1\n2 1 3 4\n", "0,1=3,-4 1,0=3,4 "},
             {"coordinate real general\n1 3 3\n1 1 2.5D+00\n1 2 1e-400\n1 3 -1d-1\n",
              "0,0=2.5,0 0,1=0,0 0,2=-0.1,0 "},
             {"array real general\n2 2\n1\n2\n0\n4\n", "0,0=1,0 1,0=2,0 1,1=4,0 "},
             {"array real symmetric\n2 2\n0\n2\n4\n", "0,1=2,0 1,0=2,0 1,1=4,0 "}}) {
      CHECK(entries_in("\xEF\xBB\xBF%%matrixMARKET Matrix " + text) == entries);
    }
  }

  TEST_CASE("entries in any order come to stand in their rows, and repeats add up") {
    Random random(5);
    for (const std::int64_t rows : {1, 511, 512, 513, 1024, 70'000}) {
      const std::int64_t columns = 1 << random_below(random, 29);
      std::vector<sparse::Nonzero> entries{{rows - 1, columns - 1, 1}};
      for (int i = 0; i < 2000; ++i) {
        const auto any = [&](std::int64_t bound) {
          return static_cast<std::int64_t>(random_below(random, bound));
        };
        entries.push_back(i % 4 == 0 ? entries[any(i + 1)]
                                     : sparse::Nonzero{any(rows), any(columns), i});
      }
      using Place = std::pair<std::int64_t, std::int64_t>;
      std::map<Place, sparse::Number> wanted;
      for (const sparse::Nonzero& entry : entries) wanted[{entry.row, entry.column}] += entry.value;
      const sparse::Matrix matrix(rows, columns, entries);
      std::vector<std::pair<const Place, sparse::Number>> got;
      for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at)
          got.emplace_back(Place{row, matrix.indices[at]}, matrix.values[at]);
      }
      CHECK(std::ranges::equal(got, wanted));
    }
  }

  TEST_CASE("a bad matrix is refused with its line and the cause") {
    for (const auto& [text, part] : std::map<std::string, std::string>{
             {"general\n2 2 99999999999\n1 1 1\n", "a.mtx: line 3: the file is truncated"},
             {"general\n2 2 1\n3 1 1\n", "line 3: the row is 3, out of the range 1 to 2"},
             {"general\n2 2 1\n1 0 1\n", "the column is 0"},
             {"general\n2 2 1\n1 1", "is the file truncated?"},
             {"general\n2 2 1\n1 1 1,5\n", "got '1,5'"},
             {"general\n2 2 1\n1 1 1D400\n", "a finite value"},
             {"general\n2 2 1\n1 1 nan\n", "a finite value"},
             {"general\n2 2 1\n1 1 1\n2 2 1\n", "more entries than the 1"},
             {"general\n99999999999 2 1\n", "out of the range"},
             {"symmetric\n2 3 1\n", "only a square"},
             {"symetric\n", "did you mean 'symmetric'"}}) {
      CHECK_HAS(complaint_of([&input = text] {
                  entries_in("%%MatrixMarket matrix coordinate real " + input);
                }),
                part);
    }
  }

  TEST_CASE("dimensions that stay neighbours are merged") {
    const tensor::Geometry geometry = geometry_of({2, 3, 1, 5, 7}, {3, 4, 0, 2, 1});
    CHECK(geometry.all.rank == 2);
    CHECK(geometry.across.volume == 6);
    CHECK(geometry.down.volume == 35);
  }
}

}  // namespace
}  // namespace hiptune::testing
