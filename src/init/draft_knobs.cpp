#include "init/draft_knobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "record/code_knobs.hpp"
#include "record/launch_log.hpp"

namespace hiptune {

void draft_knobs(const DraftRequest& request, const BuildFlags& flags, Draft& draft) {
  ProblemDefinition& problem = draft.definition;
  record::ProgramText text(std::filesystem::absolute(request.source).parent_path());
  text.add_unit(request.source, flags);
  const std::string name = record::KernelName(problem.launches[0].kernel).function;
  std::set<std::string_view> others;
  for (const record::SourceFunction& kernel : text.functions()) {
    if (kernel.is_kernel && kernel.name != name) others.insert(kernel.name);
    if (!kernel.is_kernel || kernel.name != name || !problem.edits.empty()) continue;
    record::add_unrolling(text, kernel, problem);
    // The host's launches are unknown, so the bound allows any block.
    record::add_launch_bounds(text, kernel, "1024", problem);
  }
  for (SourceEdit& edit : problem.edits)
    edit.file = std::filesystem::relative(
        edit.file, std::filesystem::absolute(problem.origin.file).parent_path());
  if (!others.empty() && request.kernel.empty())
    draft.notes.push_back(fmt::format("The source has other kernels, which --kernel chooses: {}",
                                      fmt::join(others, ", ")));
  std::vector<std::string_view> defaults = text.default_macros();
  std::erase_if(defaults, [&](std::string_view macro) {
    return std::ranges::count(problem.parameters, macro, &ParameterRule::name) > 0;
  });
  if (!defaults.empty())
    draft.notes.push_back(
        fmt::format("These macros keep their defaults, but your build may set them; see -D: {}",
                    fmt::join(defaults, ", ")));
}

}  // namespace hiptune
