#include "report/table.hpp"

#include <fmt/format.h>

#include "support/figures.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kStatusWidth = 16;

std::string heading(const RunInfo& run) {
  const std::string sizes = run.sizes.empty() ? "" : ", " + describe(run.sizes);
  if (run.kind == RunKind::replay) return "Replaying recorded times";
  if (run.sanitized) {
    return fmt::format("Sanitizing {} with waves of {}: precision {}{}", run.name,
                       run.target.wave_size, run.precision.name, sizes);
  }
  if (run.kind == RunKind::check) {
    return fmt::format("Compiling {} for {}: precision {}{}", run.name, run.target.architecture,
                       run.precision.name, sizes);
  }
  return fmt::format("Tuning {} on {} ({} backend, {}): precision {}{}", run.name, run.target.name,
                     name_of(run.target.backend), run.target.architecture, run.precision.name,
                     sizes);
}

std::string plan(const RunInfo& run) {
  std::string text =
      fmt::format("{}; {} search", counted(run.space_size, "configuration"), run.strategy);
  if (run.planned < run.space_size) text += fmt::format(" of {:.0f}", run.planned);
  if (run.time_limit_s) text += fmt::format(", for at most {} s", *run.time_limit_s);
  return text;
}

std::string compile_cell(const Trial& trial) {
  if (trial.cached) return "OK  cached";
  if (trial.resources) return fmt::format("OK {:4.0f} ms", trial.compile_ms.value_or(0));
  return trial.status == Status::compile_failed ? "failed" : "-";
}

std::string number_cell(const std::optional<int>& number) {
  return number ? std::to_string(*number) : "-";
}

std::string status_text(const Trial& trial, const RunInfo& run) {
  constexpr std::array<std::string_view, 7> kWords{
      "", "pruned", "compilation error", "launch failed", "wrong result", "crashed", "timed out"};
  if (trial.status != Status::ok) {
    return fmt::format("{}: {}", kWords.at(static_cast<std::size_t>(trial.status)),
                       one_line(trial.message));
  }
  if (run.sanitized) return "no fault found";
  if (run.kind != RunKind::tune) return run.kind == RunKind::check ? "compiles" : "recorded";
  std::string remarks = trial.duplicate ? "same code as an earlier row; " : "";
  if (!trial.skipped.empty()) {
    remarks += fmt::format("skipped {}; ", fmt::join(trial.skipped, " and "));
  }
  return remarks + (run.verified ? "results match" : "unverified");
}

}  // namespace

void Table::lay_out(const RunInfo& run) {
  const std::size_t digits = fmt::formatted_size("{:.0f}", run.planned);
  columns_ = {{"ID", std::max<std::size_t>(digits, 4)}, {"total", digits}};
  for (const Parameter& parameter : run.parameters) {
    Column& column = columns_.emplace_back(Column{parameter.name, 0});
    for (const Value& value : parameter.values) {
      column.width = std::max(column.width, value.display().size());
    }
  }
  columns_.push_back({"compiles", 10});
  if (run.kind != RunKind::check) {
    columns_.push_back({"time", 12});
    if (run.throughput) columns_.push_back({run.throughput->unit, 8});
  } else {
    columns_.insert(columns_.end(), {{"registers", 0}, {"spills", 0}, {"shared bytes", 0}});
  }
  for (Column& column : columns_) column.width = std::max(column.width, column.label.size());
}

void Table::on_start(const Results& results) {
  const RunInfo& run = results.run;
  if (!columns_.empty()) close({});
  console_.note(heading(run));
  if (run.kind == RunKind::tune && run.target.backend == Backend::cpu) {
    console_.note(
        "No GPU is in use: the cpu backend proves kernels right, but its times say "
        "nothing about a GPU. `hiptune devices` lists the backends");
  }
  if ((run.kind == RunKind::tune || run.sanitized) && !run.verified) {
    console_.note("The problem has no reference, so the results are unverified");
  }
  console_.note(plan(run));
  lay_out(run);
  std::vector<std::string> labels;
  labels.reserve(columns_.size());
  for (const Column& column : columns_) labels.push_back(column.label);
  console_.line("");
  print_row(labels, "status");
  print_rule();
  start_ = Clock::now();
  resumed_ = results.trials.size();
  for (const Trial& trial : results.trials) note_time(trial);
}

void Table::print_rule() {
  std::string rule;
  for (const Column& column : columns_) rule += "x" + std::string(column.width + 2, '-');
  console_.line(rule + "x" + std::string(kStatusWidth, '-'));
}

void Table::print_row(const std::vector<std::string>& cells, const std::string& status) {
  std::string row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row += fmt::format("| {:>{}} ", cells[i], columns_[i].width);
  }
  console_.line(row + "| " + status);
}

void Table::print_trial(std::string id, const Trial& trial, const RunInfo& run,
                        const std::string& status) {
  std::vector<std::string> cells{std::move(id), fmt::format("{:.0f}", run.planned)};
  for (const auto& [name, value] : trial.parameters) cells.push_back(value.display());
  cells.resize(2 + run.parameters.size(), "-");
  cells.push_back(compile_cell(trial));
  if (trial.timing) {
    cells.push_back(significant(trial.timing->time) + " ms");
    if (run.throughput) cells.push_back(significant(run.throughput->rate(trial.timing->time)));
  } else if (run.kind == RunKind::check && trial.resources) {
    cells.insert(cells.end(),
                 {number_cell(trial.resources->registers), number_cell(trial.resources->spills),
                  std::to_string(trial.resources->shared_bytes)});
  }
  cells.resize(columns_.size(), "-");
  print_row(cells, status);
}

void Table::on_reference(const Results& results) {
  print_trial("ref", *results.reference, results.run, console_.paint("reference OK", Colour::good));
  print_rule();
}

void Table::on_trial(const Results& results) {
  const Trial& trial = results.trials.back();
  const Colour colour = trial.status == Status::ok       ? Colour::good
                        : trial.status == Status::pruned ? Colour::faint
                                                         : Colour::bad;
  print_trial(std::to_string(results.trials.size()), trial, results.run,
              console_.paint(status_text(trial, results.run), colour));
  note_time(trial);
  print_progress(results);
}

void Table::note_time(const Trial& trial) {
  if (trial.timing) best_ms_ = std::min(trial.timing->time, best_ms_.value_or(HUGE_VAL));
}

void Table::on_tick(const Results& results) {
  constexpr double kSecondsBetweenUpdates = 0.5;
  if (seconds_since(progress_at_) > kSecondsBetweenUpdates) print_progress(results);
}

void Table::print_progress(const Results& results) {
  if (!console_.is_terminal()) return;
  progress_at_ = Clock::now();
  const RunInfo& run = results.run;
  const auto done = static_cast<double>(results.trials.size());
  std::string text = fmt::format("{:.0f} of {:.0f} done", done, run.planned);
  if (best_ms_) text += fmt::format(", best so far {} ms", significant(*best_ms_));
  const double elapsed = seconds_since(start_);
  const double fresh = done - static_cast<double>(resumed_);
  const double left = std::min(fresh > 0 ? (run.planned - done) * elapsed / fresh : HUGE_VAL,
                               run.time_limit_s.value_or(HUGE_VAL) - elapsed);
  if (std::isfinite(left)) text += fmt::format(", about {:.0f} s left", std::max(left, 0.0));
  console_.status(text);
}

void Table::close(const Results& results) {
  print_rule();
  if (const std::optional<Trial>& vendor = results.final_round.vendor) {
    print_trial(
        "lib", *vendor, results.run,
        fmt::format("{}: {}", results.final_round.vendor_name, status_text(*vendor, results.run)));
    print_rule();
  }
  console_.line("");
}

}  // namespace hiptune
