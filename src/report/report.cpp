#include "hiptune/report.hpp"

#include "report/formats.hpp"
#include "results/t4.hpp"
#include "support/messages.hpp"

namespace hiptune {

std::string report_text(const std::vector<Results>& runs, ReportFormat format) {
  switch (format) {
    case ReportFormat::html:
      return html_report(runs);
    case ReportFormat::csv:
      return csv_report(runs);
    case ReportFormat::md:
      return markdown_report(runs);
    case ReportFormat::m:
      return matlab_report(runs);
    case ReportFormat::t4:
      break;
  }
  if (runs.size() != 1) throw InputError(fmt::format("T4 holds one run, not {}", runs.size()));
  return t4_text(runs[0].trials, runs[0].date);
}

}  // namespace hiptune
