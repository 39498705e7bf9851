#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "hiptune/observer.hpp"

namespace hiptune {

/// Keeps the events of a search on another thread, until the caller's observers are ready for them.
class EventQueue : public Observer {
 public:
  void on_note(std::string_view note) override;
  void on_start(const Results& results) override { add_whole(&Observer::on_start, results); }
  void on_reference(const Results& results) override {
    add_whole(&Observer::on_reference, results);
  }
  void on_launch(const Trial& trial) override;
  void on_trial(const Results& results) override;
  void on_revision(const Trial& trial) override;
  void on_finish(const Results& results) override;

  bool has_trials();
  /// Passes on the events so far, and then a tick if the search is still running.
  void deliver(Observer& observer);

 private:
  using Event = std::function<void(Observer&)>;

  void add(Event event);
  void add_whole(void (Observer::*method)(const Results&), const Results& results);
  Event take();

  std::mutex mutex_;
  std::deque<Event> events_;
  bool has_trials_ = false;
  /// The results as the delivered events have left them, while the search runs.
  std::optional<Results> delivered_;
};

}  // namespace hiptune
