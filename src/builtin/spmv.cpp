#include <fmt/format.h>

#include <algorithm>

#include "builtin/host_tuners.hpp"
#include "builtin/sparse/spmv_host.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

using sparse::Matrix;
using sparse::SpmvHost;

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (const sparse::Kind& kind : sparse::matrix_kinds()) names.push_back(kind.name);
  return names;
}

std::shared_ptr<SpmvHost> from_file(const std::string& path, Problem& problem) {
  const auto matrix = std::make_shared<Matrix>(sparse::read_matrix_market(path));
  const Assignment sizes{
      {"rows", matrix->rows}, {"columns", matrix->columns}, {"entries", matrix->entries()}};
  for (const auto& [name, size] : sizes) problem.size(name, size.integer());
  if (std::ranges::any_of(matrix->values, [](sparse::Number value) { return value.imag() != 0; }))
    problem.definition().precisions = {find_precision("3232"), find_precision("6464")};
  problem.derive(
      [sizes](const Scope& scope) {
        for (const auto& [name, size] : sizes) {
          if (scope.at(name) != size)
            throw option_error("Options::sizes", "{} is the matrix's own", name);
        }
        return Assignment{};
      },
      {});
  // With its one size, it is asked for only once.
  return std::make_shared<SpmvHost>([matrix](std::int64_t /*rows*/) { return std::move(*matrix); });
}

std::shared_ptr<SpmvHost> generated(const std::string& name, Problem& problem) {
  const auto kind =
      std::ranges::find(sparse::matrix_kinds(), lower_case(name), &sparse::Kind::name);
  if (kind == sparse::matrix_kinds().end())
    throw InputError(fmt::format("--generate: {}", unknown_name("kind", name, kind_names())));
  auto host = std::make_shared<SpmvHost>(kind->generate);
  problem.size("rows", kind->usual_rows).also_check({{"rows", 67}});
  problem.definition().cpu_sizes = {{"rows", 1000}};
  problem.derive(
      [host](const Scope& scope) -> Assignment {
        const Matrix& matrix = host->matrix(scope.at("rows").integer());
        return {{"columns", matrix.columns}, {"entries", matrix.entries()}};
      },
      {"columns", "entries"});
  return host;
}

Problem spmv_problem(const Tuner::Given& given) {
  if (given.contains("matrix") && given.contains("generate"))
    throw InputError("give either --matrix or --generate");
  Problem problem = Problem::load("with_code/spmv");
  const std::shared_ptr<SpmvHost> host =
      given.contains("matrix") ? from_file(given.at("matrix"), problem)
                               : generated(flag_or(given, "generate", "stencil5"), problem);
  return problem.prepare(std::bind_front(&SpmvHost::prepare, host), sparse::kConversionNames)
      .reference(std::bind_front(&SpmvHost::multiply, host))
      .summary(std::bind_front(&SpmvHost::summary, host));
}

}  // namespace

Tuner spmv_tuner() {
  return {"spmv",
          "y = alpha * A * x + beta * y for a sparse A, and A's format",
          {{"matrix", "FILE", "A Matrix Market file"},
           {"generate", "KIND",
            fmt::format("Or one of: {}; default: the first", fmt::join(kind_names(), ", "))}},
          spmv_problem};
}

}  // namespace hiptune
