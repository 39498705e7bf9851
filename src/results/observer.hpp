#pragma once

#include <string_view>

#include "results/results.hpp"

namespace hiptune {

/// Is told of a run as it goes. This one ignores it all.
class Observer {
 public:
  virtual ~Observer() = default;

  /// `results` may already hold trials, from a journal.
  virtual void on_start(const Results& /*results*/) {}
  virtual void on_note(std::string_view /*note*/) {}
  virtual void on_reference(const Results& /*results*/) {}
  /// The new trial is the last.
  virtual void on_trial(const Results& /*results*/) {}
  /// Comes several times a second.
  virtual void on_tick(const Results& /*results*/) {}
};

}  // namespace hiptune
