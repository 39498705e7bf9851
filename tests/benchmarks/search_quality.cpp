// Optimum time / best time found, over a folder of recorded spaces (CSV files).
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <future>
#include <thread>

#include "hiptune/results.hpp"
#include "strategies/replay.hpp"
#include "support/files.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kFurtherColumns = 3;

struct Settings {
  std::string folder;
  std::string strategy = "auto";
  std::string warm_start = "none";
  std::string effort;
  std::vector<std::size_t> budgets{50, 100, 200};
  std::size_t in_flight = 1;
  std::uint64_t seeds = 50;
  std::uint64_t first_seed = 0;
};

/// The same kernel on the other devices: files are named <kernel>_<device>.csv.
std::vector<Path> siblings_of(const Path& file, const std::vector<Path>& files) {
  const auto kernel = [](const Path& path) {
    return std::string(split(path.stem().string(), '_')[0]);
  };
  const std::size_t own = std::ranges::find(files, file) - files.begin();
  std::vector<Path> siblings;
  for (std::size_t step = 1; step < files.size(); ++step) {
    const Path& other = files[(own + step) % files.size()];
    if (kernel(other) == kernel(file)) siblings.push_back(other);
  }
  return siblings;
}

/// What a run of 200 evaluations on the other device left, or that with its times turned over.
Recording prior_from(const Replay& other, std::uint64_t seed, bool misleading) {
  Observer silent;
  Recording prior{"prior", other.run({.budget = 200, .seed = ~seed}, 1, silent).trials};
  for (Trial& trial : prior.trials) {
    if (misleading && trial.timing) trial.timing->time = 1 / trial.timing->time;
  }
  return prior;
}

/// One mean a budget, then the score at the end, the evaluations, and the milliseconds of a pick.
std::vector<double> score(const Path& file, const std::vector<Path>& siblings,
                          const Settings& settings) {
  const Replay replay(read_recording(file).trials);
  const Replay other(read_recording(siblings.empty() ? file : siblings[0]).trials);
  std::vector<Recording> pooled;
  if (settings.warm_start == "pooled")
    std::ranges::transform(siblings, std::back_inserter(pooled), read_recording);
  std::vector<double> means(settings.budgets.size() + kFurtherColumns);
  const auto seeds = static_cast<double>(settings.seeds);
  for (std::uint64_t seed = settings.first_seed; seed < settings.first_seed + settings.seeds;
       ++seed) {
    SearchOptions options{
        .strategy = from_name<StrategyKind>(settings.strategy, "strategy", "--strategy"),
        .seed = seed,
        .warm_start = pooled};
    if (settings.effort.empty()) {
      options.budget = settings.budgets.back();
    } else {
      options.effort = from_name<Effort>(settings.effort, "effort", "--effort");
    }
    if (settings.warm_start == "sibling" || settings.warm_start == "misleading") {
      options.warm_start = {prior_from(other, seed, settings.warm_start == "misleading")};
    }
    Observer silent;
    const Results results = replay.run(options, settings.in_flight, silent);
    for (std::size_t i = 0; i < settings.budgets.size(); ++i) {
      double best = HUGE_VAL;
      for (std::size_t trial = 0; trial < std::min(settings.budgets[i], results.trials.size());
           ++trial) {
        best = std::min(best, results.trials[trial].time_ms().value_or(HUGE_VAL));
      }
      means[i] += replay.optimum_ms() / best / seeds;
    }
    means.end()[-3] += replay.optimum_ms() / results.best().value().timing.time / seeds;
    means.end()[-2] += static_cast<double>(results.trials.size()) / seeds;
    means.back() += 1e3 * results.wall_s / static_cast<double>(results.trials.size()) / seeds;
  }
  return means;
}

void report(const Settings& settings) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(settings.folder)) {
    if (entry.path().extension() == ".csv") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  std::vector<std::pair<Path, std::future<std::vector<double>>>> jobs;
  for (const Path& file : files) {
    const std::vector<Path> siblings = siblings_of(file, files);
    if (siblings.empty() && settings.warm_start != "none") continue;
    jobs.emplace_back(file, std::async(std::launch::async, score, file, siblings, settings));
  }
  if (jobs.empty()) throw InputError(fmt::format("{} holds no space to search", settings.folder));
  fmt::print("{:28} {:7} the end   tried ms/pick\n", "evaluations",
             fmt::join(settings.budgets, " "));
  std::vector<double> overall(settings.budgets.size() + kFurtherColumns);
  for (auto& [file, job] : jobs) {
    const std::vector<double> means = job.get();
    fmt::print("{:28} {:7.4f}\n", file.stem().string(), fmt::join(means, " "));
    for (std::size_t i = 0; i < means.size(); ++i)
      overall[i] += means[i] / static_cast<double>(jobs.size());
  }
  fmt::print("{:28} {:7.4f}\n", "mean", fmt::join(overall, " "));
}

}  // namespace
}  // namespace hiptune

int main(int argc, char** argv) try {
  hiptune::Settings settings;
  CLI::App app(
      "Scores a search over recorded spaces. All spaces run at once, which stretches the time a "
      "pick.");
  app.add_option("FOLDER", settings.folder)->required();
  app.add_option("--strategy", settings.strategy);
  app.add_option("--budgets", settings.budgets, "In rising order");
  app.add_option("--effort", settings.effort, "Lets the search stop by itself");
  app.add_option("--in-flight", settings.in_flight)->check(CLI::PositiveNumber);
  app.add_option("--seeds", settings.seeds)->check(CLI::PositiveNumber);
  app.add_option("--first-seed", settings.first_seed);
  app.add_option("--warm-start", settings.warm_start,
                 "'cold' runs the spaces that have a sibling, without it")
      ->check(CLI::IsMember({"none", "cold", "sibling", "misleading", "pooled"}));
  CLI11_PARSE(app, argc, argv);
  hiptune::report(settings);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
