#include "record/kernel_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "record/code_knobs.hpp"
#include "record/launch_knobs.hpp"
#include "record/saved_call.hpp"
#include "support/text.hpp"

namespace hiptune::record {
namespace {

namespace fs = std::filesystem;

std::map<Path, BuildFlags> sources_in(const Path& folder) {
  constexpr int kMostEntries = 20'000;
  std::map<Path, BuildFlags> units;
  int entries = 0;
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) entry.disable_recursion_pending();
    if (is_source_file(*entry)) units.try_emplace(*entry);
    if (++entries > kMostEntries)
      throw InputError(
          fmt::format("{} has over {} files; name the sources with --build or --compile-commands",
                      folder.string(), kMostEntries));
  }
  return units;
}

/// The folder's other files have names that a kernel could have too.
std::string file_name_for(const std::string& function) {
  const bool is_taken =
      function == "recording" || function == "compile_commands" || function.starts_with("hiptune_");
  return function + (is_taken ? ".kernel.json" : ".json");
}

bool has_atomics(const ProgramText& text, const SourceFunction& kernel) {
  return std::ranges::any_of(text.reach_of(kernel), [](const SourceFunction* function) {
    return lower_case(span_of(function->body)).find("atomic") != std::string::npos;
  });
}

std::uint64_t bytes_in(const SavedLaunch& launch) {
  std::uint64_t bytes = 0;
  for (const SavedRegion& region : launch.regions) bytes += region.bytes;
  return bytes;
}

bool changes_memory(const SavedLaunch& launch) {
  return std::ranges::any_of(
      launch.regions, [](const SavedRegion& region) { return region.before != region.after; });
}

}  // namespace

ProgramSources::ProgramSources(const Path& working_folder, const Path& commands)
    : text(working_folder) {
  std::map<Path, BuildFlags> units;
  if (!commands.empty()) units = read_build(commands);
  if (!units.empty()) compile_commands = commands;
  for (const auto& [source, flags] : units.empty() ? sources_in(working_folder) : units) {
    try {
      text.add_unit(source, flags);
    } catch (const InputError& error) {
      faults.emplace_back(error.what());
    }
  }
}

RecorderSettings ProgramSources::recorder_settings(std::uint64_t limit_bytes) const {
  RecorderSettings settings{limit_bytes};
  for (const std::string& name : text.variables()) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(name, ':')) {
      if (!part.empty()) parts.push_back(fmt::format("{}{}", part.size(), part));
    }
    if (parts.empty()) continue;
    const std::string scope = fmt::format("{}", fmt::join(parts.begin(), parts.end() - 1, ""));
    // An L marks a static variable.
    for (const std::string& symbol :
         {name, "_ZL" + parts.back(), fmt::format("_ZN{}{}E", scope, parts.back()),
          fmt::format("_ZN{}L{}E", scope, parts.back())})
      settings.variables.try_emplace(symbol, name);
  }
  return settings;
}

KernelProblem::KernelProblem(Session& session, const ProgramSources& sources, const LaunchLog& log,
                             const std::string& function, const Path& folder,
                             const std::stop_token& stop)
    : sources_(sources) {
  constexpr std::size_t kMostUnits = 3;
  std::map<Path, std::vector<const SourceFunction*>> by_unit;
  std::vector<const SourceFunction*> named;
  for (const SourceFunction& candidate : sources.text.functions()) {
    if (candidate.is_kernel && candidate.name == function) named.push_back(&candidate);
  }
  if (named.empty()) throw Error("none of the sources defines it");
  choose_launches(log, function);
  is_overloaded_ = named.size() > 1;
  const auto has_other_count = [&](const SourceFunction* one) {
    return parameters_of(*one).size() != launches_[0].parameters.size();
  };
  if (!std::ranges::all_of(named, has_other_count)) std::erase_if(named, has_other_count);
  for (const SourceFunction* candidate : named) {
    for (const Path& unit : sources.text.units_with(candidate->name))
      by_unit[unit].push_back(candidate);
  }
  std::size_t tried = 0;
  for (const auto& [unit, definitions] : by_unit) {
    definitions_ = definitions;
    problem_ = {.name = function,
                .source = unit,
                .compile_commands = sources.compile_commands,
                .origin = {folder / file_name_for(function)},
                .excerpt = true};
    check_.emplace(session, problem_, has_atomics(sources.text, *definitions[0]), stop);
    try {
      replay();
      break;
    } catch (const Error&) {
      if (++tried == std::min(by_unit.size(), kMostUnits) || stop.stop_requested()) throw;
    }
  }
  add_knobs();
}

/// Takes one launch of each way, and then further ones while they are cheap.
void KernelProblem::choose_launches(const LaunchLog& log, const std::string& function) {
  constexpr std::size_t kMostCalls = 8;
  constexpr std::uint64_t kCheapBytes = 128 * kMiB;
  std::vector<LaunchTotal> totals = log.totals;
  std::ranges::stable_sort(totals, std::greater(), &LaunchTotal::milliseconds);
  for (const SavedLaunch& launch : log.launches) totals.push_back({launch.shape});
  std::vector<SavedLaunch> further;
  std::uint64_t bytes = 0;
  for (const LaunchTotal& total : totals) {
    if (KernelName(total.shape.symbol).function != function ||
        std::ranges::count(ways_, total.shape.way(), &LaunchShape::way) > 0)
      continue;
    ways_.push_back(total.shape);
    std::vector<SavedLaunch> saved;
    std::ranges::copy_if(log.launches, std::back_inserter(saved), [&](const SavedLaunch& one) {
      return one.shape.way() == total.shape.way();
    });
    std::ranges::stable_sort(saved, std::greater(), [](const SavedLaunch& one) {
      return std::pair(one.obstacle.empty(), changes_memory(one));
    });
    const std::string obstacle = !saved.empty() ? saved[0].obstacle
                                 : total.is_in_graph
                                     ? "it is launched in a graph, which is not recorded"
                                     : "some of its launches were not saved";
    if (!obstacle.empty() && remark_.empty()) remark_ = obstacle;
    if (!obstacle.empty() ||
        (!launches_.empty() &&
         (launches_.size() == kMostCalls || bytes + bytes_in(saved[0]) > kMostBytesOfOtherCalls)))
      continue;
    if (!launches_.empty()) bytes += bytes_in(saved[0]);
    launches_.push_back(saved[0]);
    std::copy(saved.begin() + 1, saved.end(), std::back_inserter(further));
  }
  if (launches_.empty()) throw Error(remark_);
  for (const SavedLaunch& launch : further) {
    const auto is_same = [&](const SavedLaunch& other) {
      return nlohmann::json(other.regions) == nlohmann::json(launch.regions);
    };
    if (launches_.size() == kMostCalls || !launch.obstacle.empty() || !changes_memory(launch) ||
        std::ranges::any_of(launches_, is_same))
      continue;
    bytes += bytes_in(launch);
    if (bytes <= kCheapBytes) launches_.push_back(launch);
  }
}

OtherCall KernelProblem::call_for(const SavedLaunch& launch) const {
  OtherCall call = call_of(launch, sources_.text, *definitions_[0]);
  if (is_overloaded_) call.launches[0].kernel += KernelName(launch.shape.symbol).parameters;
  return call;
}

void KernelProblem::replay() {
  calls_.clear();
  for (const SavedLaunch& launch : launches_) calls_.push_back(call_for(launch));
  if (check_->settle_exactly(calls_)) return;
  check_->settle(calls_[0]);
  for (std::size_t i = calls_.size() - 1; i > 0; --i) {
    try {
      check_->settle(calls_[i]);
    } catch (const Error& error) {
      remark_ = error.what();
      calls_.erase(calls_.begin() + static_cast<std::ptrdiff_t>(i));
      launches_.erase(launches_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

void KernelProblem::add_knobs() {
  const ProgramText& text = sources_.text;
  const bool covers_all_ways = std::ranges::all_of(ways_, [&](const LaunchShape& way) {
    return std::ranges::any_of(
        launches_, [&](const SavedLaunch& launch) { return launch.shape.way() == way.way(); });
  });
  const bool is_unordered = std::ranges::any_of(calls_[0].arguments, [](const Argument& argument) {
    return argument.as<BufferArgument>() != nullptr && argument.as<BufferArgument>()->any_order;
  });
  LaunchKnobs knobs(text, *definitions_[0], ways_);
  if (covers_all_ways && remark_.empty() && !is_overloaded_ && !is_unordered &&
      sources_.faults.empty()) {
    knobs.add_to(problem_);
    for (std::size_t i = 0; i < calls_.size(); ++i)
      knobs.adapt(launches_[i].shape, calls_[i].launches[0]);
  } else if (!covers_all_ways || !remark_.empty()) {
    remark_ = "its launches stay as they are, since not all are checked" +
              (remark_.empty() ? "" : ": " + remark_);
  }
  for (const SourceFunction* definition : definitions_) {
    add_unrolling(text, *definition, problem_);
    add_launch_bounds(text, *definition, sources_.faults.empty() ? knobs.most_threads() : "1024",
                      problem_);
  }
  if (!text.may_edit(definitions_[0]->name))
    remark_ = "its source lies outside the working folder, and so is not changed";
  problem_ = with_calls(problem_, calls_);
}

std::optional<std::string> KernelProblem::difference_in(const SavedLaunch& changed,
                                                        const SavedLaunch& original) const {
  if (!changed.obstacle.empty()) return changed.obstacle;
  if (nlohmann::json(changed.regions) == nlohmann::json(original.regions)) return std::nullopt;
  SavedLaunch launch = changed;
  launch.shape = original.shape;
  OtherCall call = call_for(launch);
  const auto same_way = std::ranges::find(launches_, original.shape.way(),
                                          [](const SavedLaunch& one) { return one.shape.way(); });
  const OtherCall& like = calls_[same_way != launches_.end() ? same_way - launches_.begin() : 0];
  allow(call, 0);
  for (const Argument& argument : like.arguments) {
    const auto* const buffer = argument.as<BufferArgument>();
    if (buffer != nullptr && (buffer->tolerance.relative || buffer->any_order))
      allow(call, buffer->tolerance.relative.value_or(0).evaluate(Scope()).number(),
            buffer->any_order);
  }
  if (changes_memory(changed)) return check_->difference({call});
  return changes_memory(original) ? std::optional("it changes nothing") : std::nullopt;
}

}  // namespace hiptune::record
