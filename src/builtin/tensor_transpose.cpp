#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "builtin/host_tuners.hpp"
#include "builtin/tensor_geometry.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

using Integers = std::vector<std::int64_t>;

Integers integers_of(const Tuner::Given& given, const std::string& flag, std::int64_t least) {
  Integers numbers;
  if (!given.contains(flag)) return numbers;
  for (const std::string_view part : split(given.at(flag), ',')) {
    const Expression number(std::string(part), "--" + flag);
    if (!number.names().empty()) number.fail("expected a whole number");
    if (numbers.emplace_back(number.integer({}, least)) > INT32_MAX)
      number.fail(fmt::format("the most is {}", INT32_MAX));
  }
  if (numbers.size() > tensor::kMostDimensions)
    throw InputError(
        fmt::format("--{}: there are at most {} dimensions", flag, tensor::kMostDimensions));
  return numbers;
}

bool is_permutation(const Integers& numbers) {
  Integers all(numbers.size());
  std::iota(all.begin(), all.end(), 0);
  return std::is_permutation(all.begin(), all.end(), numbers.begin());
}

/// Reads the shape from the sizes, since the options or a sweep may have changed those.
Preparation prepare_transpose(const Scope& scope) {
  Integers extents;
  Integers permutation;
  for (const char digit : scope.at("order").display()) permutation.push_back(digit - '1');
  while (scope.contains(fmt::format("d{}", extents.size())))
    extents.push_back(scope.at(fmt::format("d{}", extents.size())).integer());
  if (permutation.size() != extents.size() || !is_permutation(permutation) ||
      scope.at("layout").integer() > 2)
    throw option_error("Options::sizes", "order and layout are set by --permutation and --layout");
  if (scope.at("layout").integer() == 2) {
    std::ranges::reverse(extents);
    std::ranges::reverse(permutation);
    for (std::int64_t& source : permutation) source = std::ssize(extents) - 1 - source;
  }
  const tensor::Geometry geometry = geometry_of(extents, permutation);
  return {{},
          {{"across", geometry.across.volume}, {"down", geometry.down.volume}},
          {{"geometry", Data(std::vector{geometry})}}};
}

Problem tensor_problem(const Tuner::Given& given) {
  const Integers shape = integers_of(given, "shape", 1);
  Integers permutation = integers_of(given, "permutation", 0);
  const std::size_t rank = !shape.empty()         ? shape.size()
                           : !permutation.empty() ? permutation.size()
                                                  : 3;
  while (!given.contains("permutation") && permutation.size() < rank)
    permutation.push_back(static_cast<std::int64_t>(rank - 1 - permutation.size()));
  if (permutation.size() != rank || !is_permutation(permutation))
    throw InputError(fmt::format("--permutation: give each of 0 to {} once", rank - 1));
  const std::string layout = lower_case(flag_or(given, "layout", "first"));
  if (layout != "first" && layout != "last")
    throw InputError(
        fmt::format("--layout: {}", unknown_name("layout", layout, {"first", "last"})));

  Problem problem = Problem::load("with_code/tensor_transpose");
  std::vector<std::string> names;
  ProblemDefinition& definition = problem.definition();
  Assignment odd;
  Assignment even;
  std::int64_t order = 0;
  for (std::size_t i = 0; i < rank; ++i) {
    const std::string& name = names.emplace_back(fmt::format("d{}", i));
    problem.size(name, shape.empty() ? std::int64_t{1} << (26 + i) / rank : shape[i]);
    if (shape.empty()) definition.cpu_sizes.emplace_back(name, 1 << (14 + i) / rank);
    odd.emplace_back(name, (1 << 12 / rank) + 1 + 2 * (i % 2) * (rank < 6 ? 1 : 0));
    even.emplace_back(name, i == 0 || i + 1 == rank ? 24 : rank < 5 ? 8 : 2);
    order = 10 * order + permutation[i] + 1;
  }
  definition.definitions.insert(definition.definitions.begin(),
                                {{"volume", fmt::format("{}", fmt::join(names, " * "))},
                                 {"extents", fmt::format("[{}]", fmt::join(names, ", "))}});
  for (std::size_t i = 0; i < tensor::kMostDimensions; ++i)
    problem.scalar(fmt::format("e{}", i), "int64", i < rank ? names[i] : "1");
  definition.choices = {"order", "layout"};
  definition.any_size = true;
  return problem.size("order", order)
      .size("layout", layout == "first" ? 1 : 2)
      .also_check(odd)
      .also_check(even)
      .prepare(prepare_transpose, {"across", "down"});
}

}  // namespace

Tuner tensor_transpose_tuner() {
  return {"tensor_transpose",
          "a permutation of a tensor's dimensions",
          {{"shape", "N,N,...", "Up to 8 extents; they are the sizes d0, d1 and so on"},
           {"permutation", "I,I,...",
            "For each of the output's dimensions, the input's, from 0; default: reversed"},
           {"layout", "first|last", "Which index is the fastest; default first"}},
          tensor_problem};
}

}  // namespace hiptune
