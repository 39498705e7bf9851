// Prints runs as the command line shows them.
#pragma once

#include "hiptune/report.hpp"
#include "report/table.hpp"

namespace hiptune {

/// Prints a table for each run, and its summary below.
class RunPrinter : public Observer {
 public:
  explicit RunPrinter(Console& console) : console_(console) {}

  void on_note(std::string_view note) override { table().on_note(note); }
  void on_start(const Results& results) override { table().on_start(results); }
  void on_reference(const Results& results) override { table().on_reference(results); }
  void on_trial(const Results& results) override { table().on_trial(results); }
  void on_tick(const Results& results) override { table().on_tick(results); }

  void on_finish(const Results& results) override {
    // The error that ended a run is shown in place of its summary.
    if (results.stop_reason != StopReason::failed) {
      table().close(results);
      for (const std::string& line : summary_of(results)) console_.note(line);
    }
    table_.reset();
    follows_a_run_ = true;
  }

 private:
  Table& table() {
    if (std::exchange(follows_a_run_, false)) console_.line("");
    return table_ ? *table_ : table_.emplace(console_);
  }

  Console& console_;
  std::optional<Table> table_;
  bool follows_a_run_ = false;
};

}  // namespace hiptune
