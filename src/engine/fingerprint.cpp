#include "engine/fingerprint.hpp"

#include <fmt/format.h>

#include "results/trial_json.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

std::string text_of(const std::vector<Launch>& launches) {
  Json json = Json::array();
  for (const Launch& launch : launches) {
    json.push_back({launch.kernel, launch.arguments, launch.shared_bytes.text(),
                    launch.when ? launch.when->text() : "",
                    launch.repeat ? launch.repeat->text() : "", launch.block.size()});
    for (const auto* dimensions : {&launch.block, &launch.grid}) {
      for (const Expression& dimension : *dimensions) json.back().push_back(dimension.text());
    }
  }
  return json_text(json);
}

}  // namespace

Fingerprint fingerprint_of(const Instance& instance, const RunInfo& run) {
  const ProblemRules& problem = instance.problem();
  std::string arguments;
  for (const Argument& argument : problem.arguments) {
    arguments += fmt::format("{} {} {} {}\n", argument.name,
                             name_of(argument.type.value_or(run.precision.type)),
                             argument.role ? name_of(*argument.role) : "", argument.amount.text());
    arguments += argument.symbol;
    if (const auto& map = argument.map) {
      arguments += map->buffer + ' ' + map->swizzle_bytes.text();
      for (const auto* list : {&map->shape, &map->strides, &map->box}) {
        for (const Expression& item : *list) arguments += '\n' + item.text();
      }
    }
  }
  std::vector<std::string> sizes;
  std::string tolerances;
  std::string expected;
  for (const TestCase& test : instance.test_cases()) {
    sizes.push_back(test.label);
    for (const BufferSpec& buffer : test.buffers) {
      tolerances += json_text(
          {buffer.tolerance.relative, buffer.tolerance.absolute, buffer.tolerance.mean_square});
      arguments += buffer.content.hash();
      expected += buffer.expected.hash() + buffer.scales.hash();
      for (const Fill& fill : buffer.fills)
        arguments += json_text({fill.low, fill.high, fill.step});
    }
  }
  if (problem.reference)
    expected = instance.reference_code().source + text_of(problem.reference->launches);
  std::string launches = text_of(problem.launches);
  for (const OptionRule& option : problem.compiler_options)
    launches += json_text({option.text, option.when ? option.when->text() : ""});
  const Target& target = run.target;
  return {{"the source", run.source_hash},
          {"the reference", expected.empty() ? "none" : content_hash(expected)},
          {"the launches", content_hash(launches)},
          {"the compiler", run.compiler},
          {"the device",
           fmt::format("{}, {}, waves of {}", target.name, target.architecture, target.wave_size)},
          {"the precision", std::string(run.precision.name)},
          {"the sizes", fmt::format("{}", fmt::join(sizes, "; "))},
          {"the data", content_hash(arguments)},
          {"the tolerances", content_hash(tolerances)},
          {"the timing method", json_text(json_of(*run.method))}};
}

}  // namespace hiptune
