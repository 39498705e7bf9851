#include <fmt/format.h>

#include <set>

#include "report/formats.hpp"
#include "report/series_table.hpp"

namespace hiptune {
namespace {

/// MATLAB's names start with a letter, and have at most 63 characters.
std::string matlab_name(const std::string& label, std::set<std::string>& taken) {
  constexpr std::size_t kLongest = 48;
  std::string stem;
  for (const unsigned char c : label.substr(0, kLongest))
    stem += std::isalnum(c) != 0 ? static_cast<char>(c) : '_';
  if (std::isalpha(static_cast<unsigned char>(stem[0])) == 0) stem.insert(0, "x");
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

}  // namespace

std::string matlab_report(const std::vector<Results>& all) {
  std::string text =
      "% Written by hiptune. Each array has one row a size; NaN means that nothing passed.\n";
  std::set<std::string> taken;
  for (const Series& series : series_of(all)) {
    const RunInfo& run = series.runs[0]->run;
    std::vector<std::string> dimensions;
    for (const auto& [name, size] : run.sizes) dimensions.push_back(name);
    std::string sizes;
    std::string times;
    std::string rates;
    for (const Results* results : series.runs) {
      for (const auto& [name, size] : results->run.sizes) sizes += ' ' + size.display();
      sizes += ';';
      const std::optional<Finalist> best = results->best();
      times += best ? fmt::format(" {};", best->timing.time) : " NaN;";
      rates += best_rate(*results) ? fmt::format(" {};", *best_rate(*results)) : " NaN;";
    }
    const std::string remark =
        fmt::format("Series {}: sizes {}; time in ms; perf in {}", series.label,
                    fmt::join(dimensions, ", "), run.throughput ? run.throughput->unit : "no unit");
    text += fmt::format(
        "\n% {1}\n{0}_order = {2};\n{0}_size = [{3} ];\n{0}_time = [{4} ];\n{0}_perf = [{5} ];\n",
        matlab_name(series.label, taken), one_line(remark), dimensions.size(),
        dimensions.empty() ? "" : sizes, times, rates);
  }
  return text;
}

}  // namespace hiptune
