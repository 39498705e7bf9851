#include "report/table.hpp"

#include <fmt/format.h>

#include "support/figures.hpp"
#include "support/text.hpp"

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
  std::string text = fmt::format("{}{}; {} search", counted(run.space_size, "configuration"),
                                 run.space_is_estimated ? ", by an estimate" : "", run.strategy);
  if (run.planned < run.space_size) text += fmt::format(" of {:.0f}", run.planned);
  if (!run.effort.empty()) text += fmt::format(" with {} effort", run.effort);
  if (run.time_limit_s) text += fmt::format(", for at most {} s", *run.time_limit_s);
  return text;
}

std::string compile_cell(const Trial& trial) {
  if (trial.cached) return "OK  cached";
  if (trial.resources) return fmt::format("OK {:4.0f} ms", trial.compile_ms.value_or(0));
  return trial.status == Status::compile_failed ? "failed" : "-";
}

std::string short_compile_cell(const Trial& trial) {
  if (trial.cached) return "cached";
  if (!trial.resources) return trial.status == Status::compile_failed ? "failed" : "-";
  const double ms = trial.compile_ms.value_or(0);
  return ms < 9999 ? fmt::format("{:.0f} ms", ms) : fmt::format("{:.1f} s", ms / 1000);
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
  if (run.verified) return remarks + "results match";
  if (!run.default_configuration) return remarks + "unverified";
  if (trial.message.empty()) return remarks + "matches the baseline";
  // In results from before version 0.3, such a row has not failed.
  return remarks + "differs from the baseline: " + one_line(trial.message);
}

RowStatus row_status(const Trial& trial, const RunInfo& run) {
  RowStatus status{.text = status_text(trial, run)};
  if (trial.status == Status::ok) {
    const bool unverified = run.kind == RunKind::tune && !run.verified;
    status.brief = unverified ? "ran" : "ok";
    status.keep_text = run.kind == RunKind::tune &&
                       (trial.duplicate || !trial.skipped.empty() || !trial.message.empty());
  } else {
    status.brief = trial.status == Status::pruned ? "pruned" : "failed";
  }
  return status;
}

bool has_one_value(const Parameter& parameter) { return parameter.values.size() == 1; }

TableColumn parameter_column(const Parameter& parameter) {
  TableColumn column{.label = parameter.name};
  for (const Value& value : parameter.values) {
    column.width = std::max(column.width, value.display().size());
  }
  return column;
}

/// Appends the time and the rate, or for a check the resources, as far as the trial has them.
void append_metric_cells(const Trial& trial, const RunInfo& run, std::string_view time_suffix,
                         std::vector<std::string>& cells) {
  if (trial.timing) {
    cells.push_back(significant(trial.timing->time).append(time_suffix));
    if (run.throughput) cells.push_back(significant(run.throughput->rate(trial.timing->time)));
  } else if (run.kind == RunKind::check && trial.resources) {
    cells.insert(
        cells.end(),
        {number_cell(trial.resources->registers), number_cell(trial.resources->spills),
         std::to_string(trial.resources->shared_bytes),
         trial.resources->occupancy ? fmt::format("{:.0f}%", 100 * *trial.resources->occupancy)
                                    : "-"});
  }
}

std::vector<std::string> full_cells(const std::string& id, const Trial& trial, const RunInfo& run) {
  std::vector<std::string> cells{id, fmt::format("{:.0f}", run.planned)};
  for (const auto& [name, value] : trial.parameters) cells.push_back(value.display());
  cells.resize(2 + run.parameters.size(), "-");
  cells.push_back(compile_cell(trial));
  append_metric_cells(trial, run, " ms", cells);
  return cells;
}

std::vector<std::string> fitted_cells(const std::string& id, const Trial& trial,
                                      const RunInfo& run) {
  std::vector<std::string> cells{id};
  for (std::size_t i = 0; i < run.parameters.size(); ++i) {
    if (has_one_value(run.parameters[i])) continue;
    cells.push_back(i < trial.parameters.size() ? one_line(trial.parameters[i].second.display())
                                                : "-");
  }
  cells.push_back(short_compile_cell(trial));
  append_metric_cells(trial, run, "", cells);
  return cells;
}

}  // namespace

void Table::print_full_header(const RunInfo& run) {
  const std::size_t digits = fmt::formatted_size("{:.0f}", run.planned);
  columns_ = {{.label = "ID", .width = std::max<std::size_t>(digits, 4)},
              {.label = "total", .width = digits}};
  for (const Parameter& parameter : run.parameters) columns_.push_back(parameter_column(parameter));
  columns_.push_back({.label = "compiles", .width = 10});
  if (run.kind != RunKind::check) {
    columns_.push_back({.label = "time", .width = 12});
    if (run.throughput) columns_.push_back({.label = run.throughput->unit, .width = 8});
  } else {
    columns_.insert(columns_.end(), {{.label = "registers"},
                                     {.label = "spills"},
                                     {.label = "shared bytes"},
                                     {.label = "occupancy"}});
  }
  std::vector<std::string> labels;
  labels.reserve(columns_.size());
  for (TableColumn& column : columns_) {
    column.width = std::max(column.width, column.label.size());
    labels.push_back(column.label);
  }
  layout_.reset();
  console_.line("");
  print_full_row(labels, "status");
}

void Table::print_fitted_header(const RunInfo& run, std::size_t width) {
  const std::size_t digits = fmt::formatted_size("{:.0f}", run.planned);
  columns_ = {{.label = "ID", .width = std::max<std::size_t>(digits, 3)}};
  Assignment fixed;
  for (const Parameter& parameter : run.parameters) {
    if (has_one_value(parameter)) {
      fixed.emplace_back(parameter.name, parameter.values.front());
    } else {
      columns_.push_back(parameter_column(parameter));
    }
  }
  columns_.push_back({.label = "compile", .width = 7, .optional = true});
  if (run.kind != RunKind::check) {
    columns_.push_back({.label = "time (ms)", .width = 9});
    if (run.throughput) columns_.push_back({.label = run.throughput->unit, .width = 8});
  } else {
    columns_.insert(columns_.end(), {{.label = "registers", .width = 3},
                                     {.label = "spills", .width = 6},
                                     {.label = "shared (B)", .width = 10},
                                     {.label = "occupancy", .width = 4, .optional = true}});
  }
  layout_.emplace(columns_, width);
  if (!fixed.empty()) console_.note("Fixed parameters: " + describe(fixed));
  console_.line("");
  for (const std::string& line : layout_->header()) console_.line(line);
}

void Table::on_start(const Results& results) {
  const RunInfo& run = results.run;
  if (!columns_.empty()) close({});
  console_.note(heading(run));
  if (run.kind == RunKind::tune && !run.target.is_gpu()) {
    console_.note(
        "No GPU is in use: the cpu backend proves kernels right, but its times say "
        "nothing about a GPU. `hiptune devices` lists the backends");
  }
  if ((run.kind == RunKind::tune || run.sanitized) && !run.verified) {
    console_.note("The problem has no reference, so " +
                  (run.default_configuration ? "the results must match those of the baseline, " +
                                                   describe(*run.default_configuration)
                                             : "the results are unverified"));
  }
  console_.note(plan(run));
  if (const std::optional<std::size_t> width = console_.width()) {
    print_fitted_header(run, *width);
  } else {
    print_full_header(run);
  }
  print_rule();
  start_ = Clock::now();
  resumed_ = results.trials.size();
  for (const Trial& trial : results.trials) note_time(trial);
}

void Table::print_rule() {
  if (layout_) {
    console_.line(layout_->rule());
    return;
  }
  std::string rule;
  for (const TableColumn& column : columns_) rule += "x" + std::string(column.width + 2, '-');
  console_.line(rule + "x" + std::string(kStatusWidth, '-'));
}

void Table::print_full_row(const std::vector<std::string>& cells, const std::string& status) {
  std::string row;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row += fmt::format("| {:>{}} ", cells[i], columns_[i].width);
  }
  console_.line(row + "| " + status);
}

void Table::print_trial(const std::string& id, const Trial& trial, const RunInfo& run,
                        const RowStatus& status, Colour colour) {
  std::vector<std::string> cells =
      layout_ ? fitted_cells(id, trial, run) : full_cells(id, trial, run);
  cells.resize(columns_.size(), "-");
  if (layout_) {
    for (const TableLine& line : layout_->row(cells, status)) {
      console_.line(line.cells + console_.paint(line.status, colour));
    }
  } else {
    print_full_row(cells, console_.paint(status.text, colour));
  }
}

void Table::on_reference(const Results& results) {
  print_trial("ref", *results.reference, results.run,
              {.text = "reference OK", .brief = "ok", .keep_text = false}, Colour::good);
  print_rule();
}

void Table::on_trial(const Results& results) {
  const Trial& trial = results.trials.back();
  const Colour colour = trial.status == Status::ok       ? Colour::good
                        : trial.status == Status::pruned ? Colour::faint
                                                         : Colour::bad;
  print_trial(std::to_string(results.trials.size()), trial, results.run,
              row_status(trial, results.run), colour);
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
  // A search that stops by itself cannot tell when it will.
  if (std::isfinite(left) && run.effort.empty())
    text += fmt::format(", about {:.0f} s left", std::max(left, 0.0));
  console_.status(text);
}

void Table::close(const Results& results) {
  print_rule();
  if (const std::optional<Trial>& vendor = results.final_round.vendor) {
    RowStatus status = row_status(*vendor, results.run);
    status.text = fmt::format("{}: {}", results.final_round.vendor_name, status.text);
    status.keep_text = true;
    print_trial("lib", *vendor, results.run, status, Colour::plain);
    print_rule();
  }
  console_.line("");
}

}  // namespace hiptune
