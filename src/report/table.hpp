#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/console.hpp"
#include "results/observer.hpp"

namespace hiptune {

/// Prints a run as it goes: what is tuned, then one row a configuration.
class Table : public Observer {
 public:
  explicit Table(Console& console) : console_(console) {}

  void on_start(const Results& results) override;
  void on_note(std::string_view note) override { console_.note(note); }
  void on_reference(const Results& results) override;
  void on_trial(const Results& results) override;
  void on_tick(const Results& results) override;
  /// Ends it, with the vendor's row if there is one.
  void close(const Results& results);

 private:
  struct Column {
    std::string label;
    std::size_t width;
  };

  void lay_out(const RunInfo& run);
  void print_rule();
  void print_row(const std::vector<std::string>& cells, const std::string& status);
  void print_trial(std::string id, const Trial& trial, const RunInfo& run,
                   const std::string& status);
  void print_progress(const Results& results);
  void note_time(const Trial& trial);

  Console& console_;
  std::vector<Column> columns_;
  Clock::time_point start_;
  Clock::time_point progress_at_;
  std::size_t resumed_ = 0;
  std::optional<double> best_ms_;
};

}  // namespace hiptune
