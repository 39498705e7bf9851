// The commands whose output works without hiptune: apply, and db export.
#include <fmt/format.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/file_arguments.hpp"

namespace hiptune {

ExitCode run_apply_command(const Request& request, Console& console) {
  if (request.inputs.empty())
    throw InputError(
        "give the problem's results file too, or a folder that `hiptune record` wrote");
  const AppliedWinner applied =
      apply_winner(request.problem(request.input), read_results(request.inputs.at(0)));
  write_or_print(request.options.output, FileKind::applied_source, applied.source);
  if (!request.options.output) return kDone;
  for (const std::string& line : applied.instructions) console.note(line);
  console.note("Wrote " + request.options.output->string());
  return kDone;
}

ExitCode run_export_command(const Request& request) {
  const Database database = Database::read(request.input);
  std::vector<Problem> problems;
  problems.reserve(request.inputs.size());
  for (const std::string& name : request.inputs) problems.push_back(request.problem(name));
  if (request.options.output) require_replaceable(*request.options.output, FileKind::header);
  const HeaderWithCode header =
      problems.empty() ? HeaderWithCode{.text = database.header_text()}
                       : header_with_code(database, problems, request.query.architecture);
  // The header may be going to standard output.
  for (const std::string& warning : header.warnings)
    std::fputs(fmt::format("hiptune: warning: {}\n", warning).c_str(), stderr);
  write_or_print(request.options.output, FileKind::header, header.text);
  return kDone;
}

}  // namespace hiptune
