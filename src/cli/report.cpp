#include "cli/report.hpp"

#include "cli/files.hpp"
#include "results/results_file.hpp"
#include "results/t4.hpp"

namespace hiptune {
namespace {

std::string t4_report(const std::vector<Results>& all) {
  if (all.size() > 1) throw InputError("--format: T4 holds one run, not {}", all.size());
  return t4_text(all[0].trials, all[0].date);
}

Format format_of(const Request& request) {
  const std::optional<Path>& output = request.options.output;
  if (request.format || !output) return request.format.value_or(Format::md);
  const std::string extension = output->extension();
  return from_name<Format>(extension.substr(extension.empty() ? 0 : 1), "extension",
                           output->string() + " needs a --format");
}

}  // namespace

void write_report(const Request& request) {
  const Format format = format_of(request);
  std::vector<Results> all;
  for (const Path& file : results_files(request.inputs)) {
    if (std::error_code missing;
        std::filesystem::equivalent(file, request.options.output.value_or(""), missing))
      throw InputError("{} is an input, and would be overwritten", file.string());
    all.push_back(read_results(file));
  }
  constexpr std::array kWriters{html_report, csv_report, markdown_report, matlab_report, t4_report};
  write_or_print(request.options.output, kWriters.at(static_cast<std::size_t>(format))(all));
}

}  // namespace hiptune
