#pragma once

#include "engine/ledger.hpp"
#include "engine/pipeline.hpp"

namespace hiptune {

/// One search, from its plan to its file.
class Run {
 public:
  /// Without meters, configurations are only compiled.
  Run(const Instance& instance, const RunOptions& options, const Meters& meters,
      Workplace& workplace, Clock::time_point start);

  void resume_from(Journal& journal, Observer& observer);
  /// Takes the data and the right results from another instance of the problem.
  void judge_by(const Instance& judge) { judge_ = &judge; }
  Results execute(const std::optional<Path>& output, Observer& observer);

 private:
  RunInfo describe_run() const;
  void search(Observer& observer);
  void save(const std::optional<Path>& output);

  const Instance& instance_;
  const Instance* judge_ = &instance_;
  const RunOptions& options_;
  bool times_;
  Clock::time_point start_;
  SearchPlan plan_;
  CompilePool pool_;
  Pipeline pipeline_;
  /// Several runs may share a trace.
  SecondsByActivity earlier_seconds_;
  Journal* journal_ = nullptr;
  Results results_;
};

}  // namespace hiptune
