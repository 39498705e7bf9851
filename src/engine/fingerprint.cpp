#include "engine/fingerprint.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "problem/definition_hash.hpp"
#include "results/trial_json.hpp"
#include "support/hash.hpp"

namespace hiptune {
namespace {

std::string data_text(const BufferSpec& buffer, bool is_stated = false) {
  // A handle is new in each process, and hashing what lies behind it would need the device.
  std::string text = buffer.content_is_on_device ? "on the device" : buffer.content.hash();
  for (const Fill& fill : buffer.fills) text += json_text({fill.low, fill.high, fill.step});
  // To state the usual range rules out the wider data.
  const Fill usual = is_integer(buffer.type) ? Fill{0, 16} : Fill{-1, 1};
  if (is_stated && buffer.fills == std::vector{usual}) text += "stated";
  if (buffer.view) text += json_text({buffer.view->region, buffer.view->offset});
  return text;
}

/// Journals of format 1 condense what a problem says of a tolerance into these three numbers. No
/// check uses the first, but it must stay as it is for those journals to resume.
std::string tolerance_text(const BufferSpec& buffer) {
  const Tolerance& stated = buffer.tolerance;
  if (!is_result(buffer.role)) return json_text({0.0, 0.0, nullptr});
  const double epsilon = epsilon_of(buffer.type);
  const double summing = std::min(epsilon, epsilon_of(stated.accumulator.value_or(buffer.type)));
  const double terms = std::max(stated.terms.value_or(stated.guessed_terms), 1.0);
  return json_text({stated.relative.value_or(
                        std::min(2 * epsilon + 8 * summing * std::sqrt(terms), 0.25)),
                    stated.absolute.value_or(smallest_step_of(buffer.type)), stated.mean_square}) +
         (buffer.any_order ? "any order" : "") + (buffer.is_compared ? "" : "not compared");
}

/// The parameters' first values shape the reference's results only where it is a tuned kernel.
/// Elsewhere, a value that is put at the front of a list must not cost the earlier rows.
std::string text_of_reference(const Instance& instance) {
  const ValidatedProblem& problem = instance.problem();
  const Source& source = problem.source_of_reference();
  const std::vector<LaunchRule>& launches = problem.reference->launches;
  std::string text = source.runtime.library_includes + source.whole_text() + text_of(launches);
  const auto is_tuned = [&](const LaunchRule& launch) {
    return std::ranges::count(problem.launches, launch.kernel, &LaunchRule::kernel) > 0;
  };
  if (std::ranges::any_of(launches, is_tuned)) text += describe(instance.first_values());
  return text;
}

}  // namespace

std::string problem_hash(const Fingerprint& fingerprint, const FileHashes& included_files) {
  std::multiset<std::string> parts;
  for (const auto& [name, text] : fingerprint) {
    if (name != "the compiler" && name != "the device" && name != "the timing method")
      parts.insert(name + text);
  }
  // The files' paths are left out, so that a folder can move.
  for (const auto& [file, hash] : included_files) parts.insert(hash);
  return content_hash(json_text(parts));
}

Fingerprint fingerprint_of(const Instance& instance, const RunInfo& run, EnergyOf energy,
                           std::optional<std::int64_t> flush_bytes) {
  const ValidatedProblem& problem = instance.problem();
  std::string arguments;
  for (const Argument& argument : problem.arguments)
    arguments += text_of(argument, run.precision.type);
  std::vector<std::string> sizes;
  std::string tolerances;
  std::string expected;
  for (const TestCase& test : instance.test_cases()) {
    sizes.push_back(test.label);
    for (const BufferSpec& buffer : test.buffers) {
      tolerances += tolerance_text(buffer);
      arguments +=
          data_text(buffer, !test.reference.is_of_other_call &&
                                !problem.argument(buffer.name).as<BufferArgument>()->fills.empty());
      expected += buffer.expected.hash() + buffer.scales.hash();
    }
  }
  for (const BufferSpec& buffer : instance.varying_inputs()) arguments += data_text(buffer);
  if (problem.reference) expected = text_of_reference(instance);
  if (problem.host.callback) expected = "a callback" + problem.host.reference_identity;
  if (run.default_configuration) expected = "the baseline " + describe(*run.default_configuration);
  const std::string launches = text_of(problem.launches) + text_of(problem.compiler_options) +
                               text_of_edits_and_other_calls(problem);
  const Target& target = run.target;
  // A partition of an AMD chip has the name of the whole.
  const std::string units = target.capabilities().has_partitions
                                ? fmt::format(", {} compute units", target.compute_units)
                                : "";
  // Rows without energy could not win by it, and those after another flush cannot be compared.
  std::string method = json_text(json_of(*run.method));
  if (energy == EnergyOf::all) method += " and energy";
  if (flush_bytes) method += fmt::format(" and a flush of {}", *flush_bytes);
  return {{"the source", problem.adapted_source_hash()},
          {"the reference", expected.empty() ? "none" : content_hash(expected)},
          {"the launches", content_hash(launches)},
          {"the compiler", run.compiler},
          {"the device", fmt::format("{}, {}, waves of {}{}", target.name, target.architecture,
                                     target.wave_size, units)},
          {"the precision", std::string(run.precision.name)},
          {"the sizes", fmt::format("{}", fmt::join(sizes, "; "))},
          {"the data", content_hash(arguments)},
          {"the tolerances", content_hash(tolerances)},
          {"the timing method", method}};
}

}  // namespace hiptune
