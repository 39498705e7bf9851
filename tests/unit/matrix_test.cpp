#include "tuners/sparse/matrix.hpp"
#include "tests/support/sandbox.hpp"
#include "tuners/tensor_geometry.hpp"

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
             {"array real general\n2 2\n1\n2\n0\n4\n", "0,0=1,0 1,0=2,0 1,1=4,0 "},
             {"array real symmetric\n2 2\n0\n2\n4\n", "0,1=2,0 1,0=2,0 1,1=4,0 "}}) {
      CHECK(entries_in("\xEF\xBB\xBF%%matrixMARKET Matrix " + text) == entries);
    }
  }

  TEST_CASE("a bad matrix is refused with its line and the cause") {
    for (const auto& [text, part] : std::map<std::string, std::string>{
             {"general\n2 2 99999999999\n1 1 1\n", "a.mtx: line 3: the file is truncated"},
             {"general\n2 2 1\n3 1 1\n", "line 3: the row is 3, out of the range 1 to 2"},
             {"general\n2 2 1\n1 0 1\n", "the column is 0"},
             {"general\n2 2 1\n1 1", "is the file truncated?"},
             {"general\n2 2 1\n1 1 1,5\n", "got '1,5'"},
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
