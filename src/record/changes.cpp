#include "record/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/instance.hpp"
#include "problem/source_edits.hpp"
#include "support/file_kinds.hpp"
#include "support/subprocess.hpp"

namespace hiptune {
namespace record {
namespace {

namespace fs = std::filesystem;

Path search_file(const RecordedProgram& program, const RecordedKernel& kernel) {
  return program.folder / fmt::format("hiptune_{}.json", kernel.name);
}

Path parts_file(const RecordedProgram& program, const RecordedKernel& kernel) {
  return program.folder / "parts" / search_file(program, kernel).filename();
}

Assignment changed_values(const Trial& trial, const RunInfo& run) {
  Assignment changed = trial.parameters;
  std::erase_if(changed,
                [&](const auto& value) { return std::ranges::count(run.baseline, value) > 0; });
  return changed;
}

/// Limits a search to the baseline, the winner, and what has some of the winner's changes.
Options with_parts_of_winner(const Results& results, Options options) {
  constexpr std::size_t kMostForAllParts = 5;
  const Assignment won = results.winner().value().parameters;
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < won.size(); ++i) {
    const auto& [name, own] = results.run.baseline.at(i);
    if (own != won[i].second) changed.push_back(i);
    options.parameter_values.emplace_back(
        name, own != won[i].second ? Value::List{own, won[i].second} : Value::List{own});
  }
  std::set<std::vector<std::size_t>> parts{std::vector<std::size_t>(won.size())};
  for (const std::size_t knob : changed) {
    for (std::vector<std::size_t> part : std::set(parts)) {
      part[knob] = 1;
      parts.insert(part);
    }
    // Of many changes, each is tried alone, and left out alone.
    const auto so_far = std::ranges::find(changed, knob) - changed.begin() + 1;
    std::erase_if(parts, [&](const std::vector<std::size_t>& part) {
      const auto kept = std::ranges::count(part, 1);
      return changed.size() > kMostForAllParts && kept > 1 && kept < so_far - 1;
    });
  }
  options.configurations.assign(parts.begin(), parts.end());
  return options;
}

/// Of the trials that are about as fast as the winner, returns the one with the fewest changes.
const Trial& simplest_of(const Results& results) {
  constexpr double kAsFast = 1.01;
  const Trial* simplest = &results.trials[results.best().value().trial];
  const double limit = kAsFast * simplest->timing.value().time;
  for (const std::size_t index : results.ranking()) {
    const Trial& trial = results.trials[index];
    if (trial.timing.value().time <= limit &&
        changed_values(trial, results.run).size() < changed_values(*simplest, results.run).size())
      simplest = &trial;
  }
  return *simplest;
}

std::optional<KernelChange> change_of(const RecordedProgram& program,
                                      const RecordedKernel& kernel) {
  const Problem problem = Problem::load(program.folder / kernel.problem);
  if (problem.definition().parameters.empty()) return std::nullopt;
  if (!fs::exists(search_file(program, kernel)))
    throw InputError(fmt::format("{}: {} has not been tuned; run `hiptune tune` on the folder",
                                 program.folder.string(), kernel.name));
  if (!fs::exists(parts_file(program, kernel))) return std::nullopt;
  const Results results = read_results(parts_file(program, kernel));
  if (!results.best() || results.baseline() == nullptr) return std::nullopt;
  const ValidatedProblem validated = validate(problem.definition());
  if (results.run.source_hash != problem.source_hash())
    throw InputError(fmt::format("{}: the source has changed since it was tuned; record it again",
                                 validated.source.string()));
  const Trial& chosen = simplest_of(results);
  const double gain = results.baseline()->timing.value().time / chosen.timing.value().time;
  if (gain < kLeastGain) return std::nullopt;
  for (const auto& [name, value] : changed_values(chosen, results.run)) {
    if (!validated.edit_parameters.contains(name))
      throw InputError(fmt::format("{}: no edit reads {}, so a patch could not hold its value",
                                   validated.origin.file.string(), name));
  }
  const Instance instance(validated, {}, results.run.target);
  return KernelChange{kernel.name, changed_values(chosen, results.run),
                      edits_for(validated, instance.scope_with(chosen.parameters)), gain,
                      results.run.target.name};
}

std::string diff_of(const Path& file, const std::string& changed, const Path& working_folder) {
  const ScratchFolder scratch;
  replace_file(scratch.path() / "changed", changed, Durability::survives_kill);
  const auto label = [&](const char* side) {
    const std::string name = side / file.lexically_relative(working_folder);
    return name.find_first_of(" \t\n\r\"\\") == name.npos ? name : fmt::format("{:?}", name);
  };
  const CommandResult diff = run_command({"diff", "-au", "--label", label("a"), "--label",
                                          label("b"), file, scratch.path() / "changed"});
  if (!diff.output.starts_with("--- "))
    throw Error(fmt::format("diff {}: {}", describe_exit(diff.status), diff.output));
  return diff.output;
}

}  // namespace

std::vector<KernelChange> changes_of(const RecordedProgram& program,
                                     std::vector<std::string>& notes) {
  std::vector<KernelChange> changes;
  for (const RecordedKernel& kernel : program.kernels) {
    if (kernel.problem.empty()) continue;
    if (std::optional<KernelChange> change = change_of(program, kernel)) {
      changes.push_back(std::move(*change));
    } else {
      notes.push_back(fmt::format("{}: nothing that was tried gains 2%", kernel.name));
    }
  }
  return changes;
}

std::map<Path, std::string> files_with(const std::vector<KernelChange>& changes) {
  std::vector<SourceEdit> edits;
  for (const KernelChange& change : changes)
    std::ranges::copy(change.edits, std::back_inserter(edits));
  return edited_files(edits);
}

Patch patch_of(const std::vector<KernelChange>& changes, const Path& working_folder,
               std::string_view measured, std::vector<std::string> notes) {
  Patch patch{.text = changes.empty() ? "" : std::string(kPatchMark) + '\n',
              .notes = std::move(notes)};
  for (const KernelChange& change : changes) {
    patch.notes.push_back(
        one_line(fmt::format("{}: {:.2f} times as fast {} on {}, with {}", change.kernel,
                             change.gain, measured, change.device, describe(change.values))));
    patch.text += "# " + patch.notes.back() + ".\n";
  }
  for (const auto& [file, text] : files_with(changes))
    patch.text += diff_of(file, text, working_folder);
  return patch;
}

}  // namespace record

std::vector<Results> tune_program(Session& session, const RecordedProgram& program,
                                  const Options& options) {
  constexpr double kDefaultSeconds = 10;
  double total = 0;
  std::vector<std::pair<const RecordedKernel*, Problem>> problems;
  for (const RecordedKernel& kernel : program.kernels) {
    if (kernel.problem.empty()) continue;
    if (Problem problem = Problem::load(program.folder / kernel.problem);
        !problem.definition().parameters.empty()) {
      problems.emplace_back(&kernel, std::move(problem));
      total += kernel.milliseconds;
    }
  }
  std::vector<Results> all;
  std::filesystem::create_directory(program.folder / "parts");
  for (const auto& [kernel, problem] : problems) {
    Options own = options;
    // Half of the time is shared evenly, since a light kernel has as much to search as a heavy one.
    const double even = 1.0 / static_cast<double>(problems.size());
    if (options.time_limit_s ||
        (!options.budget && !options.fraction && options.effort != Effort::thorough))
      own.time_limit_s =
          std::ceil(kernel->replay_seconds +
                    options.time_limit_s.value_or(kDefaultSeconds) *
                        (even + (total > 0 ? kernel->milliseconds / total : even)) / 2);
    own.output = record::search_file(program, *kernel);
    std::filesystem::remove(record::parts_file(program, *kernel));
    const Results& found = all.emplace_back(session.tune(problem, own));
    if (found.stop_reason == StopReason::interrupted) break;
    if (!found.best() ||
        (found.baseline() != nullptr &&
         found.baseline()->time_ms() <
             record::kLeastGain * found.trials[found.best()->trial].time_ms().value()))
      continue;
    const Options parts =
        record::with_parts_of_winner(found, {.strategy = StrategyKind::exhaustive,
                                             .compiler = own.compiler,
                                             .timing = own.timing,
                                             .output = record::parts_file(program, *kernel),
                                             .fresh = true,
                                             .stop = own.stop});
    if (session.tune(problem, parts).stop_reason != StopReason::interrupted) continue;
    all.back().stop_reason = StopReason::interrupted;
    break;
  }
  return all;
}

Patch patch_for(const RecordedProgram& program) {
  std::vector<std::string> notes;
  const std::vector<record::KernelChange> changes = record::changes_of(program, notes);
  return record::patch_of(changes, program.working_folder, "in its replay", std::move(notes));
}

}  // namespace hiptune
