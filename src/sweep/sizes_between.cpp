#include "sweep/sizes_between.hpp"

#include <algorithm>
#include <cmath>

#include "database/families.hpp"
#include "results/numbered_copies.hpp"
#include "support/figures.hpp"
#include "sweep/boundaries.hpp"

namespace hiptune {
namespace {

/// These runs are many and short, so they show no tables. A tick may still bring an interrupt.
class TicksOnly : public Observer {
 public:
  explicit TicksOnly(const std::vector<Observer*>& observers) : observers_(observers) {}
  void on_tick(const Results& results) override { observers_.on_tick(results); }

 private:
  ObserverList observers_;
};

/// The indices of the shapes that differ only in one size, by their other values.
using ShapesAlong = std::map<std::string, std::vector<std::size_t>>;

ShapesAlong shapes_along(const std::string& size, std::span<const Job> series) {
  ShapesAlong lines;
  for (std::size_t i = 0; i < series.size(); ++i) {
    Assignment others = series[i].point;
    if (std::erase_if(others, [&](const auto& one) { return one.first == size; }) > 0)
      lines[describe(others)].push_back(i);
  }
  return lines;
}

/// Returns the size along which the shapes form the fewest lines, if there are any.
std::optional<std::string> most_varied_size(std::span<const Job> series,
                                            const ValidatedProblem& problem) {
  std::optional<std::string> chosen;
  std::size_t fewest = series.size();
  for (const auto& [size, value] : problem.sizes) {
    const std::size_t lines = shapes_along(size, series).size();
    if (lines == 0 || lines >= fewest || is_choice(size, problem.choices, problem.sizes)) continue;
    chosen = size;
    fewest = lines;
  }
  return chosen;
}

KeptCosts costs_in(const Results& results, const std::vector<Assignment>& kept) {
  KeptCosts costs;
  for (const Assignment& parameters : kept) {
    const auto trial = std::ranges::find(results.trials, parameters, &Trial::parameters);
    costs.push_back(trial != results.trials.end() && is_complete(results)
                        ? results.run.objective.cost(*trial).value_or(HUGE_VAL)
                        : HUGE_VAL);
  }
  return costs;
}

/// Its file's name keeps the ending that sets the sweep apart from others in the folder.
Job job_at(Job job, const std::string& size, std::int64_t value, const Path& folder) {
  Path& file = job.options.output.value();
  const std::string ending =
      file.filename().string().substr(file_name_of(job).stem().string().size());
  for (Assignment* sizes : {&job.point, &job.options.sizes}) {
    for (auto& [name, own] : *sizes) own = name == size ? Value(value) : own;
  }
  file = folder / (file_name_of(job).stem().string() + ending);
  return job;
}

/// The results have no winner where the kernel does not take such a size.
Results time_at(const std::shared_ptr<SessionState>& session, Job job,
                const std::vector<Assignment>& kept) {
  TicksOnly ticks(job.options.observers);
  job.options.observers = {&ticks};
  const Path file = std::exchange(job.options.output, std::nullopt).value();
  std::vector<Assignment> valid;
  try {
    valid = valid_for(job, session->devices(job.options.stop).target, kept);
  } catch (const InputError&) {
    return {};
  }
  if (valid.empty()) return {};
  Results results = run_job(session, job, {.only = valid, .is_follow_up = true});
  if (results.stop_reason == StopReason::interrupted) throw Interrupted();
  if (!is_complete(results)) return {};
  require_kind(file, FileKind::results);
  if (std::filesystem::exists(file)) keep_numbered_copy(file, FileKind::results);
  write_results(file, results);
  return results;
}

}  // namespace

void time_sizes_between(const std::shared_ptr<SessionState>& session, std::span<const Job> series,
                        std::span<const Results> results, const std::vector<Assignment>& kept,
                        const Path& folder) {
  constexpr std::size_t kMostPerShape = 8;
  constexpr std::size_t kMost = 256;
  // A baseline may itself be wrong at a size that no one has vouched for.
  if (kept.size() < 2 || !series[0].problem->is_verified()) return;
  const std::optional<std::string> size = most_varied_size(series, *series[0].problem);
  if (!size) return;
  std::vector<SizeLine> lines;
  std::vector<const Job*> first_jobs;
  for (const auto& [others, shapes] : shapes_along(*size, series)) {
    first_jobs.push_back(&series[shapes[0]]);
    SizeLine& line = lines.emplace_back();
    for (const std::size_t i : shapes)
      line[extended({}, series[i].point).at(*size).integer()] = costs_in(results[i], kept);
  }
  double served = 0;
  refine_boundaries(lines, std::min(kMost, kMostPerShape * series.size()),
                    [&](std::size_t line, std::int64_t value) {
                      const Results timed =
                          time_at(session, job_at(*first_jobs[line], *size, value, folder), kept);
                      served += is_complete(timed) ? 1 : 0;
                      return costs_in(timed, kept);
                    });
  ObserverList(series[0].options.observers)
      .on_note(fmt::format("The kept configurations were also timed at {} of {} in between",
                           counted(served, "value"), *size));
}

}  // namespace hiptune
