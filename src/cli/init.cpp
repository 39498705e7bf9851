#include "cli/init.hpp"

#include "problem/file/draft.hpp"
#include "support/installation.hpp"

namespace hiptune {
namespace {

std::string on_one_line(const Json& json) {
  if (!json.is_structured()) return json_text(json);
  std::string text;
  for (const auto& item : json.items())
    text += (text.empty() ? "" : ", ") + (json.is_object() ? json_text(item.key()) + ": " : "") +
            on_one_line(item.value());
  return json.is_object() ? '{' + text + '}' : '[' + text + ']';
}

/// One key or argument a line, as a person would write it.
std::string laid_out(const Json& problem) {
  std::string text;
  for (const auto& member : problem.items()) {
    text += fmt::format("{}\n  {}: ", text.empty() ? "{" : ",", json_text(member.key()));
    if (member.key() != "arguments" || member.value().empty()) {
      text += on_one_line(member.value());
      continue;
    }
    for (const Json& argument : member.value())
      text += (text.ends_with(' ') ? "[\n    " : ",\n    ") + on_one_line(argument);
    text += "\n  ]";
  }
  return text + "\n}\n";
}

}  // namespace

void write_draft(const Request& request, Console& console) {
  const Path output =
      request.options.output.value_or(Path(request.input).filename().replace_extension(".json"));
  require_writable(output);
  Json problem{{"$schema", (installation_folder() / "share/hiptune/problem.schema.json").string()}};
  problem.update(draft_problem(request.input, request.kernel,
                               std::filesystem::absolute(output).parent_path()));
  if (std::filesystem::exists(output))
    throw InputError("{} exists; remove it, or choose another --output", output.string());
  replace_file(output, laid_out(problem));
  console.note(fmt::format("Wrote {} for the kernel {}", output.string(),
                           problem["launch"]["kernel"].get<std::string>()));
  console.note("The sizes, counts, grid and values in it are guesses: look them over");
  console.note(
      "Its reference is the kernel itself, with each parameter's first value. A plain kernel is a "
      "better one");
  console.note("Then run: hiptune tune " + output.string());
}

}  // namespace hiptune
