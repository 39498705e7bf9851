#include "sweep/portfolio_runs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/numbered_copies.hpp"
#include "sweep/sizes_between.hpp"

namespace hiptune {
namespace {

/// The rows of one series' runs are filled in, so that its configurations can be compared.
class PortfolioRuns {
 public:
  PortfolioRuns(const std::shared_ptr<SessionState>& session, std::span<const Job> jobs,
                std::span<Results> results)
      : session_(session), jobs_(jobs), results_(results) {
    for (const Results& own : results) runs_.push_back(&own);
  }

  /// Returns false where it was interrupted.
  bool run(std::size_t count) {
    const std::vector<Assignment> likely = likely_members(count);
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      std::vector<Assignment> untried = valid_at(i, likely);
      std::erase_if(untried, [&](const Assignment& parameters) {
        return std::ranges::count(results_[i].trials, parameters, &Trial::parameters) > 0;
      });
      if (untried.empty()) continue;
      results_[i] = run_job(session_, jobs_[i], {.only = untried, .extends = results_[i].trials});
      if (results_[i].stop_reason == StopReason::interrupted) return false;
    }
    const Portfolio portfolio = choose_portfolio(runs_, count);
    set_earlier_choice_aside();
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const std::optional<std::size_t> member = portfolio.services[i].configuration;
      if (member && jobs_[i].options.output && !confirm(i, portfolio.configurations[*member]))
        return false;
    }
    if (!jobs_[0].options.output) return true;
    try {
      time_sizes_between(session_, jobs_, results_, portfolio.configurations,
                         jobs_[0].options.output->parent_path() / "kept");
    } catch (const Interrupted&) {
      results_.back().stop_reason = StopReason::interrupted;
      return false;
    }
    return true;
  }

 private:
  /// The portfolios of several sizes, as far as the searches have shown them, and the
  /// shapes' winners.
  std::vector<Assignment> likely_members(std::size_t count) const {
    constexpr std::size_t kMostWinners = 48;
    std::vector<Assignment> likely;
    const auto add = [&](const Assignment& parameters) {
      if (std::ranges::count(likely, parameters) == 0) likely.push_back(parameters);
    };
    for (const std::size_t size : {count, 2 * count, 4 * count})
      std::ranges::for_each(choose_portfolio(runs_, size).configurations, add);
    for (std::size_t i = 0; i < runs_.size(); i += runs_.size() / kMostWinners + 1) {
      if (const std::optional<Trial> winner = runs_[i]->winner()) add(winner->parameters);
    }
    return likely;
  }

  std::vector<Assignment> valid_at(std::size_t shape,
                                   std::vector<Assignment> configurations) const {
    if (!is_complete(results_[shape])) return {};
    return valid_for(jobs_[shape], results_[shape].run.target, std::move(configurations));
  }

  /// `db add` would mix the files that an earlier sweep has kept with this one's.
  void set_earlier_choice_aside() const {
    if (!jobs_[0].options.output) return;
    const RunInfo& own = results_[0].run;
    std::error_code none_yet;
    const std::vector<Path> files(std::filesystem::directory_iterator(
                                      jobs_[0].options.output->parent_path() / "kept", none_yet),
                                  {});
    for (const Path& file : files) {
      const auto is_renewed = [&](const Job& job) {
        return job.options.output->filename() == file.filename();
      };
      if (file.extension() != ".json" || std::ranges::any_of(jobs_, is_renewed) ||
          !is_of_kind(file, FileKind::results))
        continue;
      const RunInfo other = read_results(file).run;
      if (other.name != own.name || other.precision.name != own.precision.name ||
          other.target.name != own.target.name || other.variant != own.variant)
        continue;
      keep_numbered_copy(file, FileKind::results);
      std::filesystem::remove(file);
    }
  }

  /// A row that never led its search has had no audit, and must not reach a database without one.
  bool confirm(std::size_t shape, const Assignment& member) {
    Job job = jobs_[shape];
    Path& file = job.options.output.value();
    file = file.parent_path() / "kept" / file.filename();
    std::filesystem::create_directories(file.parent_path());
    job.options.fresh = true;
    const Results kept = run_job(session_, job, {.only = {member}});
    if (kept.stop_reason == StopReason::interrupted) {
      results_[shape].stop_reason = StopReason::interrupted;
      return false;
    }
    if (!kept.best()) {
      results_[shape].stop_reason = StopReason::failed;
      results_[shape].failure =
          fmt::format("{} was to be kept, but failed its last check", describe(member));
    }
    return true;
  }

  const std::shared_ptr<SessionState>& session_;
  std::span<const Job> jobs_;
  std::span<Results> results_;
  std::vector<const Results*> runs_;
};

}  // namespace

void run_for_portfolios(const std::shared_ptr<SessionState>& session, const std::vector<Job>& jobs,
                        std::size_t count, std::vector<Results>& all) {
  for (const std::span<const Job> series : series_in(jobs)) {
    PortfolioRuns runs(session, series,
                       std::span(all).subspan(series.data() - jobs.data(), series.size()));
    if (!runs.run(count)) return;
  }
}

}  // namespace hiptune
