// Problem::draft, which is what `hiptune init` does.
#include <fmt/format.h>

#include <algorithm>

#include "hiptune/problem.hpp"
#include "init/draft_arguments.hpp"
#include "init/draft_checks.hpp"
#include "init/draft_knobs.hpp"
#include "init/draft_launch.hpp"
#include "problem/compile_commands.hpp"
#include "problem/indices.hpp"
#include "support/installation.hpp"
#include "support/messages.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

/// Takes the flags that say what the source means. The others are for the vendor's compiler.
ReadRequest read_request(const DraftRequest& request, const BuildFlags& build) {
  ReadRequest read{.source = request.source, .kernel = request.kernel};
  // clang would take such a name for an option.
  if (read.source.starts_with('-')) read.source.insert(0, "./");
  for (const std::string& option : build.options) {
    if (option.starts_with("-D") || option.starts_with("-U")) read.options.push_back(option);
  }
  for (const auto& [flag, paths] : {std::pair{"-I", &build.include_paths},
                                    {"-isystem", &build.system_include_paths},
                                    {"-include", &build.forced_includes}}) {
    for (const Path& path : *paths) read.options.insert(read.options.end(), {flag, path});
  }
  return read;
}

BuildFlags checked_flags(const DraftRequest& request) {
  BuildFlags flags;
  if (!request.compile_commands.empty())
    flags = read_build_flags(request.compile_commands, request.source);
  for (const Path& folder : request.include_paths) {
    std::error_code unreadable;
    if (!std::filesystem::is_directory(folder, unreadable))
      throw InputError(fmt::format("-I {}: there is no such folder", folder.string()));
  }
  flags.include_paths.insert(flags.include_paths.begin(), request.include_paths.begin(),
                             request.include_paths.end());
  for (const std::string& macro : request.macros) {
    if (!is_identifier(macro.substr(0, macro.find_first_of("=("))) || macro != one_line(macro))
      throw InputError(fmt::format("-D {}: expected NAME or NAME=VALUE", one_line(macro)));
    flags.options.push_back("-D" + macro);
  }
  return flags;
}

KernelFacts run_source_reader(const ReadRequest& request) {
  constexpr std::size_t kLargestReply = 256 * kMiB;
  const Path program = installation_folder() / "libexec/hiptune/hiptune-read-source";
  if (!std::filesystem::exists(program)) {
    throw Error(
        "this build cannot read C++, as it found no libclang; install libclang-dev and build "
        "again");
  }
  const ScratchFolder scratch;
  const Path request_file = scratch.path() / "request";
  const Path reply_file = scratch.path() / "reply";
  std::string bytes;
  nlohmann::json::to_cbor(request, bytes);
  replace_file(request_file, bytes, Durability::survives_kill);
  const CommandResult result = run_command({program, request_file, reply_file});
  if (result.status != 0) {
    throw Error(fmt::format("{}: the source reader {}: {}", request.source,
                            describe_exit(result.status), trimmed(result.output)));
  }
  const nlohmann::json reply = nlohmann::json::from_cbor(read_bytes(reply_file, kLargestReply));
  if (reply.contains("error")) throw InputError(reply["error"].get<std::string>());
  return reply;
}

/// Adds what says where the source is and how it is compiled.
void record_source(const DraftRequest& request, const KernelFacts& facts,
                   ProblemDefinition& problem) {
  problem.origin.file =
      request.file.empty() ? request.source.filename().replace_extension(".json") : request.file;
  problem.name = problem.origin.file.stem();
  const Path folder = std::filesystem::absolute(problem.origin.file).parent_path();
  problem.source = std::filesystem::relative(request.source, folder);
  for (const Path& headers : request.include_paths)
    problem.include_paths.push_back(std::filesystem::relative(headers, folder));
  for (const std::string& macro : request.macros)
    problem.compiler_options.push_back({"-D" + macro});
  if (!request.compile_commands.empty())
    problem.compile_commands = std::filesystem::relative(request.compile_commands, folder);
  if (facts.needs_cpp20) problem.compiler_options.push_back({"-std=c++20"});
}

}  // namespace

Draft Problem::draft(const DraftRequest& request) {
  const BuildFlags flags = checked_flags(request);
  const KernelFacts facts = run_source_reader(read_request(request, flags));
  const DraftSizes sizes(facts, dimensions_of(facts.body));
  Draft draft{.definition = {.sizes = sizes.sizes, .cpu_sizes = sizes.cpu_sizes},
              .notes = facts.notes};
  record_source(request, facts, draft.definition);
  if (!sizes.guessed.empty())
    draft.notes.push_back(
        fmt::format("These sizes are guessed: {}", fmt::join(sizes.guessed, ", ")));
  draft_launch(facts, sizes, draft);
  draft_ragged_check(facts, sizes, draft);
  draft_arguments(facts, sizes, draft);
  draft.notes.push_back(fmt::format(
      "Each buffer's count is guessed{}, and its data is random",
      sizes.is_capped ? " and capped at " + sizes.elements + ", which may be too few" : ""));
  for (const Argument& argument : draft.definition.arguments) {
    if (has_random_indices(argument))
      draft.notes.push_back("Warning: " + random_indices_warning(argument.name));
  }
  const auto is_written = [](const Argument& argument) {
    const auto* const buffer = argument.as<BufferArgument>();
    return buffer != nullptr && buffer->role != Role::input;
  };
  if (std::ranges::any_of(draft.definition.arguments, is_written)) {
    draft.definition.reference = {.launches = draft.definition.launches};
    draft.notes.emplace_back(
        "Its reference is the kernel itself, with each parameter's first value. A plain kernel is "
        "a better one");
  } else {
    draft.notes.emplace_back("The kernel gets no buffer to write, so nothing can be verified");
  }
  draft_knobs(request, flags, draft);
  draft.notes.emplace_back(
      "If a program launches this kernel, `hiptune record` takes the real sizes, data and grid "
      "from it");
  return draft;
}

}  // namespace hiptune
