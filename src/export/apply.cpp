// Puts a winner's values into its source, for the user's own build.
#include <fmt/format.h>

#include <algorithm>

#include "export/stored_winner.hpp"
#include "hiptune/standalone.hpp"
#include "launcher/compiled_choice.hpp"
#include "problem/compiler_options.hpp"
#include "problem/source_edits.hpp"
#include "source/own_values.hpp"
#include "source/source_file.hpp"
#include "support/figures.hpp"
#include "support/file_kinds.hpp"

namespace hiptune {
namespace {

std::string extent_text(const Extent& extent) {
  return fmt::format("dim3({})", fmt::join(extent, ", "));
}

std::vector<std::string> launch_lines(const Problem& problem, const Instance& instance,
                                      const Scope& scope) {
  constexpr std::size_t kMostLaunches = 16;
  const Workload workload =
      instance.tuned_workload(instance.space().assignment(instance.space().after({}).value()));
  std::vector<std::string> lines;
  for (const LaunchSpec& launch : workload.launches) {
    if (!launch.timed || lines.size() == kMostLaunches) continue;
    std::vector<std::string> names;
    std::ranges::transform(launch.arguments, std::back_inserter(names), &ArgumentSpec::name);
    lines.push_back(fmt::format(
        "Launch{}{}: {}<<<{}, {}, {}>>>({})", launch.cooperative ? " cooperatively" : "",
        launch.cluster ? " in clusters of " + extent_text(*launch.cluster) : "", launch.kernel,
        extent_text(launch.grid), extent_text(launch.block), launch.shared_bytes,
        fmt::join(names, ", ")));
  }
  // The validated rules have the problem's definitions written out, and the given ones read better.
  const std::vector<LaunchRule>& rules = problem.definition().launches;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const std::optional<Expression>& when = instance.problem().launches[i].when;
    if (!rules[i].timed || (when && !when->evaluate(scope).truth())) continue;
    std::vector<std::string> formulas;
    std::ranges::transform(rules[i].grid, std::back_inserter(formulas), &Expression::text);
    lines.push_back(fmt::format("At other sizes, the grid of {} is ({})", rules[i].kernel,
                                fmt::join(formulas, ", ")));
  }
  for (const BufferSpec& buffer : workload.own_buffers) {
    lines.push_back(fmt::format("It needs {} of {} in {}",
                                counted(static_cast<double>(buffer.count), "element"),
                                name_of(buffer.type), buffer.name));
  }
  return lines;
}

std::string options_line(const ValidatedProblem& problem, const CompilerOptions& options) {
  std::vector<std::string> flags = options.others;
  for (const std::string& folder : options.include_paths) flags.push_back("-I" + folder);
  for (const std::string& folder : problem.kernel_source.include_paths)
    flags.push_back("-I" + folder);
  flags.insert(flags.begin(), "-std=c++17");
  return fmt::format("Compile it with `{}`", fmt::join(flags, " "));
}

std::string source_with(const ValidatedProblem& problem, const Results& results,
                        const Assignment& winner, const Scope& scope) {
  const CompilerOptions options = options_for(problem, scope);
  const Source source = problem.generated_source(winner, scope).value_or(problem.kernel_source);
  const auto is_used = [&](const std::string& name) {
    return source.whole_text().find(name) != std::string::npos;
  };
  std::vector<MacroText> values;
  if (!problem.precisions.empty())
    values.push_back({"PRECISION", std::to_string(results.run.precision.code)});
  if (is_used("HIPTUNE_WAVE_SIZE"))
    values.push_back({"HIPTUNE_WAVE_SIZE", std::to_string(results.run.target.wave_size)});
  const std::vector<std::string> template_arguments =
      template_argument_macros(problem, source, problem.launches);
  std::string lines;
  for (const auto& [name, value] : winner) {
    if (problem.edit_parameters.contains(name)) continue;
    const bool needs_macro = std::ranges::count(source.template_parameters, name) == 0 &&
                             (std::ranges::count(template_arguments, name) == 0 || is_used(name));
    values.push_back({.name = name, .text = macro_text(value), .is_needed = needs_macro});
  }
  for (const MacroOption& option : options.macros) {
    const auto own = std::ranges::find(values, option.name, &MacroText::name);
    if (own != values.end() && !option.is_computed) continue;
    if (own != values.end()) own->text.reset();
    lines += option.line;
  }
  std::vector<std::string> kernels;
  std::ranges::transform(problem.launches, std::back_inserter(kernels), &LaunchRule::kernel);
  // Only a header that has a value of its own is spliced into the offline form.
  const std::string& text = source.offline.text;
  const bool needs_splicing = problem.origin.is_embedded ||
                              text.find("\n#line 1 ") != std::string::npos ||
                              source.offline.library_includes.find('"') != std::string::npos;
  if (needs_splicing)
    return source.offline.library_includes + with_values(text, values, lines, kernels);
  const SourceFile file{problem.origin.file.parent_path() / problem.source, Storage::disk};
  return with_values(file.read({.edited_files = edited_files(edits_for(problem, scope))}), values,
                     lines, kernels);
}

}  // namespace

AppliedWinner apply_winner(const Problem& problem, const Results& results,
                           const SessionOptions& session) {
  const ValidatedProblem validated = validate(problem.definition());
  const RunInfo& run = results.run;
  const std::string file = results.file.value_or("the results").string();
  const std::optional<Trial> winner = results.winner();
  if (!winner) throw InputError(fmt::format("{}: no configuration passed in it", file));
  if (run.name != validated.name)
    throw InputError(fmt::format("{}: it is of {}, and not of {}", file, run.name, validated.name));
  std::optional<std::string> warning;
  try {
    warning = StoredWinners(session).require_valid(
        validated, {run.evidence, run.source_hash, run.precision, run.sizes, run.target},
        winner->parameters);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}; tune again", file, error.what()));
  }
  const Instance instance = instance_with(
      validated, {.precision = run.precision, .sizes = run.sizes}, run.target, winner->parameters);
  Scope scope = instance.scope_with(winner->parameters);
  scope["repetition"] = 0;
  const CompilerOptions options = options_for(validated, scope);
  AppliedWinner applied{.instructions = launch_lines(problem, instance, scope)};
  applied.instructions.insert(
      applied.instructions.begin(),
      fmt::format("{} won on {} at ({}){}", describe(winner->parameters), run.target.name,
                  describe(run.sizes), run.verified ? "" : ", checked only against the baseline"));
  for (const auto& [name, value] : winner->parameters) {
    const bool is_used = validated.edit_parameters.contains(name) ||
                         validated.kernel_source.own_values.contains(name) ||
                         validated.kernel_source.includes_unknown_headers ||
                         validated.kernel_source.offline.text.find(name) != std::string::npos ||
                         validated.kernel_source.whole_text().find(name) != std::string::npos;
    if (!is_used)
      applied.instructions.push_back(
          fmt::format("The source never reads {}, so no launch in this file was changed. Launch as "
                      "shown, or let `hiptune optimize` change the program",
                      name));
  }
  applied.instructions.push_back(options_line(validated, options));
  if (warning) applied.instructions.push_back(*warning);
  // The full stop keeps a backslash in the user's text from joining the next line to the comment.
  for (const std::string& line : applied.instructions)
    applied.source += fmt::format("// {}.\n", one_line(line));
  applied.source = as_applied_source(applied.source +
                                     source_with(validated, results, winner->parameters, scope));
  return applied;
}

}  // namespace hiptune
