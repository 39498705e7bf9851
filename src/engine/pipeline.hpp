#pragma once

#include "engine/compile_pool.hpp"
#include "engine/meter.hpp"
#include "problem/instance.hpp"

namespace hiptune {

/// A configuration on its way to a verdict. It has one as soon as its status is not `ok`.
struct Entry {
  Config config;
  Trial trial;
  Candidate candidate;
};

/// The workers of one run, and the steps that take a configuration to them.
class Pipeline {
 public:
  /// Without meters, configurations are only compiled.
  Pipeline(const Instance& instance, CompilePool& pool, const Meters& meters, Trace& trace);

  const Instance& instance() const { return instance_; }
  CompilePool& pool() const { return pool_; }
  /// The first times the reference and the finalists.
  const std::vector<Meter*>& meters() const { return meters_; }
  Trace& trace() const { return trace_; }

  /// Starts to compile what the meter needs, and hands that over once it is there.
  /// The data and the right results are those of `judge`, which is mostly the instance itself.
  void prepare(const Instance& judge, const RunOptions& options);
  /// Whether the compiler has proved to work, and the reference has run.
  bool prepared() const;
  /// Once prepared(), the row of the reference.
  std::optional<Trial> reference() const;

  /// Prunes the configuration, or starts to compile it.
  void begin(Config config);
  /// Those that have been begun and not taken.
  std::size_t in_progress() const { return compiling_.size() + compiled_.size(); }
  std::optional<Entry> take();
  /// Forgets all in progress, and leaves the cores idle.
  void clear();

  /// Waits a moment for the workers, and takes in what they said. Throws Interrupted.
  void advance();

 private:
  void advance_setup();
  void finish(Entry entry, Compiled compiled);

  const Instance& instance_;
  CompilePool& pool_;
  std::vector<Meter*> meters_;
  Trace& trace_;
  BenchSetup setup_;
  bool sanitizes_ = false;
  std::optional<CompilePool::Ticket> toolkit_ticket_;
  std::optional<CompilePool::Ticket> reference_ticket_;
  std::optional<Trial> reference_;
  std::map<CompilePool::Ticket, Entry> compiling_;
  std::deque<Entry> compiled_;
};

}  // namespace hiptune
