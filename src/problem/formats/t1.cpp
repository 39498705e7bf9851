#include "problem/formats/t1.hpp"

#include <fmt/format.h>

#include "problem/formats/t1_arguments.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

Budget read_budget(const JsonPlace& file) {
  Budget budget;
  for (const JsonPlace& item : file.items("Budget")) {
    const std::vector<std::string> kinds{"TuningDuration", "ConfigurationCount",
                                         "ConfigurationFraction"};
    const std::size_t kind = item.at("Type").one_of(kinds, "budget");
    const Expression amount = item.at("BudgetValue").expression();
    if (amount.number({}) <= 0) amount.fail("a budget is positive");
    if (kind == 0) budget.seconds = amount.number({});
    if (kind == 1) budget.configurations = amount.integer({}, 1);
    if (kind == 2) budget.fraction = 1 / amount.number({});
  }
  return budget;
}

/// Returns the length along each axis. Those that are numbers become sizes, which a run can change.
std::vector<std::string> read_problem_size(const JsonPlace& kernel, Assignment& sizes) {
  std::vector<std::string> lengths;
  for (const JsonPlace& item : kernel.items("ProblemSize")) {
    if (lengths.size() == 3) item.fail("there are at most three dimensions");
    const Expression length = item.expression();
    if (!length.names().empty()) {
      lengths.push_back('(' + length.text() + ')');
      continue;
    }
    lengths.push_back(fmt::format("problem_size_{}", "xyz"[lengths.size()]));
    sizes.emplace_back(lengths.back(), length.integer({}, 1));
  }
  return lengths;
}

void read_geometry(const JsonPlace& kernel, const std::vector<std::string>& lengths,
                   const Definitions& definitions, LaunchRule& launch) {
  const auto along = [&](const JsonPlace& extent, char axis) {
    const std::optional<JsonPlace> own = extent.find({axis});
    return definitions.expand(own ? own->expression() : Expression("1"));
  };
  const std::optional<JsonPlace> kind = kernel.find("GlobalSizeType");
  const bool counts_threads =
      kind && kind->one_of({"OpenCL", "CUDA", "Vulkan", "HIP"}, "type") == 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const char axis = "XYZ"[i];
    launch.block.push_back(along(kernel.at("LocalSize"), axis));
    const std::string block = launch.block.back().text();
    if (lengths.empty()) {
      const Expression global = along(kernel.at("GlobalSize"), axis);
      launch.grid.push_back(
          counts_threads ? Expression(fmt::format("ceil_div(int({}), {})", global.text(), block),
                                      global.where())
                         : global);
    } else if (i < lengths.size()) {
      // Kernel Tuner never reads GlobalSize, so in its files that is often wrong.
      const std::optional<JsonPlace> given = kernel.find(fmt::format("GridDiv{}", axis));
      std::string divisor = given && !given->items().empty() ? "1" : block;
      for (const JsonPlace& item : given ? given->items() : std::vector<JsonPlace>{})
        divisor += fmt::format(" * ({})", item.expression().text());
      launch.grid.emplace_back(fmt::format("ceil_div({}, {})", lengths[i], divisor),
                               given.value_or(kernel).where());
    }
  }
}

void read_t1_kernel(const JsonPlace& file, ProblemDefinition& problem) {
  const JsonPlace kernel = file.at("KernelSpecification");
  const JsonPlace language = kernel.at("Language");
  if (language.one_of({"CUDA", "HIP", "OpenCL", "Vulkan"}, "language") > 1)
    language.fail(
        fmt::format("hiptune runs CUDA and HIP sources, not {}", one_line(language.text())));

  const std::vector<std::string> lengths = read_problem_size(kernel, problem.sizes);
  Definitions definitions;
  if (!lengths.empty())
    definitions.add("ProblemSize",
                    Expression(fmt::format("[{}]", fmt::join(lengths, ", ")), kernel.where()));
  LaunchRule& launch = problem.launches.emplace_back();
  launch.kernel = kernel.at("KernelName").text();
  launch.where = kernel.where();
  read_geometry(kernel, lengths, definitions, launch);
  if (const auto bytes = kernel.find("SharedMemory"))
    launch.shared_bytes = definitions.expand(bytes->expression());
  read_t1_arguments(kernel, definitions, problem);

  // Sources test for this macro to leave out their own values of the parameters.
  problem.compiler_options.push_back({.text = "-Dkernel_tuner"});
  for (const JsonPlace& item : kernel.items("CompilerOptions"))
    problem.compiler_options.push_back({.text = item.text()});
  problem.source = kernel.at("KernelFile").text();
}

}  // namespace

ProblemDefinition read_t1(const JsonPlace& file, const std::filesystem::path& path) {
  ProblemDefinition problem{
      .name = path.stem(),
      .budget = read_budget(file),
      .origin = {.file = path,
                 .source_key = "KernelSpecification.KernelFile",
                 .kernel_key = "KernelName"},
      .leniency = {.parameters_anywhere = true, .partial_results = true, .space_alone = true}};
  const JsonPlace space = file.at("ConfigurationSpace");
  for (const JsonPlace& item : space.at("TuningParameters").items()) {
    problem.parameters.push_back({item.at("Name").text(), item.at("Values").expression()});
    const std::optional<JsonPlace> stated = item.find("Default");
    if (stated && stated->json().is_primitive())
      problem.origin.default_values.emplace_back(item.at("Name").text(), stated->value());
  }
  for (const JsonPlace& item : space.items("Conditions"))
    problem.constraints.push_back(item.at("Expression").expression());
  try {
    read_t1_kernel(file, problem);
  } catch (const InputError& error) {
    problem.origin.kernel_fault = error.what();
  }
  return problem;
}

}  // namespace hiptune
