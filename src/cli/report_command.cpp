// The command `report`.
#include "cli/commands.hpp"
#include "cli/file_arguments.hpp"
#include "support/enum_names.hpp"

namespace hiptune {
namespace {

ReportFormat format_of(const Request& request) {
  const std::optional<Path>& output = request.options.output;
  if (request.format || !output) return request.format.value_or(ReportFormat::md);
  const std::string extension = output->extension();
  return from_name<ReportFormat>(extension.substr(extension.empty() ? 0 : 1), "extension",
                                 output->string() + " needs a --format");
}

}  // namespace

ExitCode run_report_command(const Request& request) {
  const ReportFormat format = format_of(request);
  std::vector<Results> all;
  for (const Path& file : results_files(request.inputs)) {
    if (std::error_code missing;
        std::filesystem::equivalent(file, request.options.output.value_or(""), missing))
      throw InputError(fmt::format("{} is an input, and would be overwritten", file.string()));
    all.push_back(read_results(file));
  }
  write_or_print(request.options.output, FileKind::report, report_text(all, format));
  return kDone;
}

}  // namespace hiptune
