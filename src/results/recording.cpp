#include "hiptune/results.hpp"

#include <algorithm>
#include <map>

#include "results/csv_recording.hpp"
#include "results/foreign_trials.hpp"
#include "results/results_file.hpp"
#include "support/enum_names.hpp"

namespace hiptune {
namespace {

bool same_names(const Assignment& a, const Assignment& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const auto& x, const auto& y) { return x.first == y.first; });
}

}  // namespace

Recording read_recording(const Path& path) {
  const std::string text = read_gzip_or_text(path, kMaxResultsBytes);
  const std::string file = path.string();
  std::vector<Trial> trials;
  std::vector<std::string> places;
  // JSON may start with a comment.
  if (trimmed(text).find_first_of("{/") == 0) {
    std::optional<std::vector<Trial>> foreign = parse_foreign_trials(text, file);
    trials = foreign ? std::move(*foreign) : parse_results(text, file).trials;
    while (places.size() < trials.size())
      places.push_back(fmt::format("trial {}", places.size() + 1));
  } else if (trimmed(text).starts_with('<')) {
    throw InputError(fmt::format(
        "{}: it is XML or HTML, which cannot be read. Have KTT save its results as JSON or T4",
        file));
  } else {
    CsvTrials read = parse_csv_trials(text, file);
    trials = std::move(read.trials);
    for (const std::size_t line : read.lines) places.push_back(fmt::format("line {}", line));
  }
  if (std::none_of(trials.begin(), trials.end(), [](const Trial& trial) { return trial.timing; })) {
    throw InputError(fmt::format("{}: it records no time", file));
  }
  std::map<std::string, std::size_t> seen;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!same_names(trials[i].parameters, trials[0].parameters)) {
      throw InputError(
          fmt::format("{}: {} has other parameters than {}", file, places[i], places[0]));
    }
    const std::size_t first = seen.try_emplace(describe(trials[i].parameters), i).first->second;
    if (first != i) {
      throw InputError(
          fmt::format("{}: {} repeats the configuration of {}", file, places[i], places[first]));
    }
  }
  return {file, std::move(trials)};
}

}  // namespace hiptune
