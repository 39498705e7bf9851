// The table that shows a run on standard output while it goes on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hiptune/observer.hpp"
#include "report/console.hpp"
#include "report/table_layout.hpp"
#include "support/clock.hpp"

namespace hiptune {

/// Prints what is tuned, and then one row per configuration. A pipe gets every column at its full
/// width, for scripts to read. A terminal gets a layout that fits its width.
class Table : public Observer {
 public:
  explicit Table(Console& console) : console_(console) {}

  void on_start(const Results& results) override;
  void on_note(std::string_view note) override { console_.note(note); }
  void on_reference(const Results& results) override;
  void on_trial(const Results& results) override;
  void on_tick(const Results& results) override;
  /// Ends the table, with the vendor's row if there is one.
  void close(const Results& results);

 private:
  void print_full_header(const RunInfo& run);
  void print_fitted_header(const RunInfo& run, std::size_t width);
  void print_rule();
  void print_full_row(const std::vector<std::string>& cells, const std::string& status);
  void print_trial(const std::string& id, const Trial& trial, const RunInfo& run,
                   const RowStatus& status, Colour colour);
  void print_progress(const Results& results);
  void note_time(const Trial& trial);

  Console& console_;
  std::vector<TableColumn> columns_;
  /// Set if the table is fitted to a terminal.
  std::optional<TableLayout> layout_;
  Clock::time_point start_;
  Clock::time_point progress_at_;
  std::size_t resumed_ = 0;
  std::optional<double> best_ms_;
};

}  // namespace hiptune
